"""Works LinuxCNC on bench.yaml in the place of its GUI, under the system's Python, and notes what happens."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import hal

from cnc_bridge.adapters.linuxcnc.headless import MachineError, Panel
from cnc_bridge.operator import Operator
from cnc_bridge.peer import Peer

panel, seen = Panel(), {}


def plant():
    with Operator() as operator:
        return operator.values()


def error_of(action, *arguments):
    try:
        action(*arguments)
    except MachineError as error:
        return str(error)


def until(condition):
    deadline = time.monotonic() + 60
    while panel.status.poll() or not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def stopped():
    until(lambda: panel.status.estop and not panel.status.enabled)
    time.sleep(0.1)
    return "; ".join(panel.errors())


def resume():
    stopped()
    panel.switch_on()


def under_way():
    start = panel.status.position[0]
    panel.mdi("G21")
    panel.command.mdi(f"G1 X{start + 100} F120")
    until(lambda: panel.status.position[0] > start + 0.2)


def work(first_plant):
    panel.switch_on()
    seen["start"] = plant()
    panel.home()
    seen["homed"] = plant()

    with Peer("127.0.0.1", 9750, name="plc") as plc:
        plc.write({"plc_lamp.on": True})
        panel.mdi("M68 E#<_ini[aout]lift.setpoint> Q90")
        panel.mdi("M66 P#<_ini[din]lift.arrived> L3 Q30")
        seen["lifted"] = hal.get_value("plantsim.lift.position")
        panel.run(Path("pulses.ngc").resolve())
        seen["shared"], seen["owners"] = plant(), plc.poll(0).status.owners

    for line in ("M65 P#<_ini[dout]probe.deploy>", "G0 X185", "G0 X300", "G4 P0.5", "M64 P#<_ini[dout]probe.deploy>"):
        panel.mdi(line)
    panel.mdi("G38.2 X800 F1200")
    seen["probed"] = panel.status.probed_position[0]
    panel.mdi("G0 X100")

    seen["blocked"] = error_of(panel.mdi, "G1 Y300 F6000")
    resume()
    panel.mdi("G0 Y20")
    seen["freed"] = plant()

    with Operator() as operator:
        operator.force({"y.setpoint": 20.0})
        seen["forced"] = error_of(panel.mdi, "G1 Y40 F1200")
        until(lambda: not plant()["y.enable"])
        operator.release()
    panel.switch_on()

    seen["refused"] = error_of(panel.mdi, "M68 E#<_ini[aout]lift.speed> Q-5")
    resume()

    under_way()
    os.kill(first_plant, signal.SIGSTOP)
    seen["frozen"] = stopped()
    os.kill(first_plant, signal.SIGCONT)
    os.kill(first_plant, signal.SIGTERM)
    until(lambda: Path("result.json").read_text().endswith("}\n"))

    until(lambda: not hal.get_value("plantsim.connected"))
    with subprocess.Popen(json.loads(os.environ["SERVE"]), stdout=subprocess.DEVNULL) as second:
        try:
            until(lambda: hal.get_value("plantsim.connected"))
            until(lambda: not panel.status.homed[0])
            seen["again"] = plant() | {"estop": panel.status.estop}
            resume()
            panel.home()
            under_way()
        finally:
            second.kill()
    seen["killed"] = stopped()
    before = panel.status.position[0]
    time.sleep(0.2)
    panel.status.poll()
    seen["moved_on"] = panel.status.position[0] - before


try:
    work(int(os.environ["PLANT"]))
finally:
    Path("seen.json").write_text(json.dumps(seen))
    sys.stdout.flush()
