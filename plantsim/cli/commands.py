"""Hands a command to its module, which alone is imported: a replay needs no engine, and a run no window."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path

import plantsim
from cnc_bridge.errors import InputError

_SHARED_MODULES = {
    "import": "import_scene",
    "modbus-map": "modbus_map",
    "demo": "run",
    "serve": "run",
    "release": "force",
    "test": "suite",
}
_TAKE_SCENARIOS = ("run", "calibrate")  # in place of a scene


def execute(arguments: Namespace) -> int:
    with redirect_stdout(sys.stderr):  # standard output belongs to the result
        for plugin in getattr(arguments, "plugin", ()):
            plantsim.load_plugin(plugin)
    module = import_module(f"plantsim.cli.{_SHARED_MODULES.get(arguments.command, arguments.command)}")
    try:
        status: int = module.execute(arguments)
    except InputError:
        _refuse_scenario(arguments)
        raise
    return status


def _refuse_scenario(arguments: Namespace) -> None:
    """One that is given for a scene fails with a misleading cause. It is looked for only then, to keep starts quick."""
    name, found = getattr(arguments, "file" if arguments.command == "view" else "scene", None), False
    if name and arguments.command not in _TAKE_SCENARIOS and Path(name).suffix.lower() in ("", ".yaml", ".yml"):
        from plantsim.scenarios.finding import is_scenario

        with suppress(InputError):
            found = is_scenario(name)
    if found:
        raise InputError(f"this is a scenario, which is for `run`; `{arguments.command}` takes a scene", name)
