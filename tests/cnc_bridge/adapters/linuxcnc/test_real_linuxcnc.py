"""The real LinuxCNC, always in namespaces of its own."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zlib import crc32

import pytest
from pytest import approx

from cnc_bridge.adapters.linuxcnc.isolation import isolated
from plantsim.cli import main

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
PROGRAM = ROOT / "scenes" / "jobs" / "linuxcnc" / "strut.ngc"
LAMP = "Tür, links; $(a) #1.on"
EDGE = 10  # the joint's position at the cam, which homing makes 0


@pytest.fixture(scope="module", autouse=True)
def _linuxcnc():
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if not shutil.which("linuxcnc") or subprocess.run(["/usr/bin/python3", "-c", "import msgpack"]).returncode:
        give_up("no LinuxCNC: apt install --no-install-recommends linuxcnc-uspace python3-msgpack")
    try:
        isolated([])
    except OSError as error:
        give_up(str(error))


def run(command, **more):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, text=True, timeout=700, **pipes, **more)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """One start of LinuxCNC for all that bench_operator.py tries."""
    folder, scene = tmp_path_factory.mktemp("linuxcnc"), str(HERE / "bench.yaml")
    flags = [
        "--axis",
        "X=x",
        "Y=y",
        "--leave",
        "plc_*",
        "--display",
        "operate",
        "--watchdog",
        "2",
        "--out",
        str(folder),
    ]
    assert main(["linuxcnc", scene, *flags]) == 0
    script = folder / "bin" / "operate"
    script.write_text(f"#!/bin/sh\nPYTHONPATH={ROOT} exec /usr/bin/python3 {HERE / 'bench_operator.py'}\n")
    script.chmod(0o755)
    lamp = f"M64 P#<_ini[dout]t_r__links____a___1-{crc32(LAMP.encode()) % 16**6:06x}.on>"
    pulse = "M64 P#<_ini[dout]start.press>\nM65 P#<_ini[dout]start.press>\nG4 P0.1\n"
    (folder / "pulses.ngc").write_text(f"{lamp}\n{pulse * 5}M2\n")
    serve = [sys.executable, "-m", "plantsim", "serve", scene, "--json"]
    both = f"{shlex.join(serve)} >{folder}/result.json & PLANT=$! linuxcnc -r {folder}/machine.ini"
    done = run(isolated(["sh", "-c", both], [folder, ROOT]), env=os.environ | {"SERVE": json.dumps(serve)})
    assert done.returncode == 0, done.stdout
    result = json.loads((folder / "result.json").read_text().splitlines()[-1])
    return json.loads((folder / "seen.json").read_text()) | {"result": result, "log": done.stdout}


def test_nothing_jumps_or_switches_off_at_the_start(seen):
    start = seen["start"]
    assert (start["probe.deploy"], start["lift.speed"], start["plant.alarm"]) == (True, 200, False)
    assert (start["x.position"], start["lift.position"]) == approx((0, 40), abs=0.01)


def test_it_homes_on_a_normally_closed_switch(seen):
    # The encoder counts from the start at 27. The latch creeps at 0.75 mm/s, and may be a cycle or two off.
    assert seen["homed"]["x.position"] == approx(EDGE - 27, abs=0.02)


def test_m_codes_reach_the_plant_however_brief_and_whatever_the_name(seen):
    assert seen["lifted"] == approx(90, abs=0.05)
    assert (seen["shared"][LAMP], seen["shared"]["start.rises"]) == (True, 5)


def test_a_plc_has_the_inputs_that_are_left_to_it(seen):
    assert seen["shared"]["plc_lamp.lit"]
    assert (seen["owners"]["plc_lamp.on"], seen["owners"]["x.setpoint"]) == ("plc", "controller")


def test_probing_finds_a_free_part_where_physics_left_it(seen):
    face = seen["result"]["parts"][0]["position"][0] - 100
    assert face > 300 + EDGE + 30, "it has slid on, beyond where the ram stopped and the probe reaches"
    # At 20 mm/s a cycle is 0.2 mm. Homing and the block's slew add up to 0.1 mm.
    assert seen["probed"] + EDGE + 30 == approx(face, abs=0.3)


def test_a_blocked_axis_trips_linuxcncs_own_following_error_and_can_be_freed(seen):
    assert "joint 1 following error" in seen["blocked"]
    assert seen["freed"]["y.position"] == approx(20, abs=0.01)


def test_a_forced_setpoint_is_a_following_error_too(seen):
    assert "joint 1 following error" in seen["forced"]


def test_a_refused_value_stops_the_machine(seen):
    assert "refused an input" in seen["refused"]
    assert "'lift.speed' must be at least 0" in seen["log"]


def test_a_frozen_plant_stops_the_machine(seen):
    assert "the plant does not answer" in seen["frozen"]


def test_a_new_plant_is_found_and_stands_until_the_machine_is_reset_and_homed(seen):
    again = seen["again"]
    assert (again["estop"], again["x.enable"]) == (1, False)
    assert (again["x.position"], again["lift.position"]) == approx((0, 40), abs=0.01)


def test_a_killed_plant_stops_the_machine(seen):
    assert "the plant is lost" in seen["killed"]
    assert seen["moved_on"] == 0


def test_the_demo_passes_wherever_the_bar_is_laid_and_fails_with_a_wrong_program(tmp_path):
    text, wrong = PROGRAM.read_text(), tmp_path / "wrong program.ngc"
    wrong.write_text(text.replace("call [105]", "call [106]"))
    assert wrong.read_text() != text
    demo = [sys.executable, ROOT / "tools" / "linuxcnc_demo.py"]
    with ThreadPoolExecutor() as pool:
        good, bad = pool.map(run, ([*demo, "--set", "source_x=4437"], [*demo, "--program", wrong]))
    assert (good.returncode, "PASSED" in good.stdout) == (0, True), good.stdout
    # LinuxCNC has nothing to complain of, so only the inspection can tell.
    assert (bad.returncode, "Finished" in bad.stdout) == (1, True), bad.stdout
    assert re.search(r"FAILED: .*hole", bad.stdout), bad.stdout
