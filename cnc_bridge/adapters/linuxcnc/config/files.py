"""All the files of a configuration, by their paths in its folder."""

from pathlib import Path

import cnc_bridge
from cnc_bridge.adapters.linuxcnc.config.hal_file import hal_text
from cnc_bridge.adapters.linuxcnc.config.ini_file import ini_text
from cnc_bridge.adapters.linuxcnc.config.plan import Plan
from cnc_bridge.adapters.linuxcnc.config.table import table_text

INI = "machine.ini"
TABLE = "wiring.txt"
USERS_FILES = {  # written only where they are missing
    "custom.hal": "# Your own HAL commands. They are run after machine.hal, and this file is never written again.\n",
    "machine.var": "",  # where LinuxCNC keeps its offsets
    "tool.tbl": "T1 P1 D0 Z0 ;no offsets\n",
}

# The system's Python gets this one package, and none of its neighbours, which may be built for another Python.
_LAUNCHER = """\
#!/usr/bin/python3
# Written by `plantsim linuxcnc`. Run that again if plantsim has moved.
import importlib.util
import os
import sys

package = {package!a}
if not os.path.exists(package):
    sys.exit(f"plantsim: {{package}} is gone; run `plantsim linuxcnc` again")
if not importlib.util.find_spec("msgpack"):
    sys.exit("plantsim: the system's Python needs msgpack: sudo apt install python3-msgpack")
spec = importlib.util.spec_from_file_location("cnc_bridge", package)
sys.modules["cnc_bridge"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["cnc_bridge"])
sys.exit(importlib.import_module("cnc_bridge.adapters.linuxcnc.{module}").main())
"""

# Each of LinuxCNC's message buffers: bytes, number, shared memory key, and options.
_BUFFERS = {
    "emcCommand": (8192, 1, 1001, "xdr queue confirm_write serial"),
    "emcStatus": (20480, 2, 1002, "xdr"),
    "emcError": (8192, 3, 1003, "xdr queue"),
    "toolCmd": (2048, 4, 1004, "xdr"),
    "toolSts": (131072, 5, 1005, "xdr"),
}
# Each of its processes: number, time-out in s, and what it does with the buffers, in the order above.
_PROCESSES = {
    "emc": (0, 1, "RW W W W R"),
    "emcsvr": (2, 1, "W R R W R"),
    "tool": (3, 1, "- - W RW W"),
    "xemc": (10, 10, "W R R - -"),
}


def configuration(plan: Plan) -> dict[str, str]:
    package = str(Path(cnc_bridge.__file__).resolve())
    return {
        INI: ini_text(plan),
        "machine.hal": hal_text(plan),
        "machine.nml": _nml_text(),
        TABLE: table_text(plan),
        "bin/plantsim-hal": _LAUNCHER.format(package=package, module="component"),
        "bin/plantsim-headless": _LAUNCHER.format(package=package, module="headless"),
    }


def _nml_text() -> str:
    lines = ["# LinuxCNC's channels, with no TCP port: its own file lets anyone on the network command the machine."]
    for name, (size, number, key, options) in _BUFFERS.items():
        lines.append(f"B {name} SHMEM localhost {size} 0 0 {number} 16 {key} {options}")
    for process, (number, timeout, uses) in _PROCESSES.items():
        serves = int(process == "emcsvr")
        for name, use in zip(_BUFFERS, uses.split(), strict=True):
            if use != "-":
                lines.append(f"P {process} {name} LOCAL localhost {use} {serves} {timeout}.0 {serves} {number}")
    return "\n".join([*lines, ""])
