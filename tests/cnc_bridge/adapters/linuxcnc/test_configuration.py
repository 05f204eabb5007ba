import json
import random
import re
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest
from pytest import approx

from cnc_bridge.adapters.linuxcnc.names import hal_names
from plantsim.cli import main

BENCH = str(Path(__file__).with_name("bench.yaml"))


@pytest.fixture
def write(tmp_path, capsys):
    def write(*flags, scene=BENCH):
        status = main(["linuxcnc", str(scene), "--out", str(tmp_path / "cnc"), "--json", *flags])
        out, err = capsys.readouterr()
        return json.loads(out) if status == 0 else (status, err)

    return write


def ini(tmp_path):
    parser = ConfigParser(strict=False, interpolation=None)
    parser.read(tmp_path / "cnc" / "machine.ini")
    return parser


def test_any_names_fit_hal_and_differ_in_more_than_case():
    draw = random.Random(5)
    for _ in range(200):
        devices = ["".join(draw.choices("aAb_.- ü#[", k=draw.choice([1, 2, 3, 40]))) for _ in range(30)]
        names = {f"{device}.{draw.choice(['on', 'following_error'])}" for device in devices} | {"x.on"}
        given = hal_names(names)
        assert set(given) == names and given["x.on"] == "x.on"
        assert len({short.lower() for short in given.values()}) == len(names)
        assert all(re.fullmatch(r"\w[\w.-]{0,37}", short, re.ASCII) for short in given.values())


def test_the_whole_line_gets_letters_and_its_clamps_and_barriers_get_numbers(write):
    wiring = write(scene="drill-saw-line")
    assert list(wiring["axes"]) == list("XYZCUVW")
    assert (wiring["axes"]["X"], wiring["axes"]["C"]) == ("gripper_x", "saw_mitre")
    assert {"vise.holding", "entry.blocked", "datum.arrived"} <= set(wiring["din"])
    assert max(len(wiring[kind]) for kind in ("din", "dout", "ain", "aout")) == 64
    wanted = wiring["left_out"][-1]
    wiring = write("--io", wanted, scene="drill-saw-line")
    assert wanted in (wiring["din"][0], wiring["ain"][0])


def test_limits_are_those_after_homing(write, tmp_path):
    write("--set", "x.home_position=500")
    joint = ini(tmp_path)["JOINT_0"]
    # The cam's edge at 10 becomes 500, and the limits lie 0.1 mm inside.
    assert (float(joint["MIN_LIMIT"]), float(joint["MAX_LIMIT"])) == approx((390.1, 1389.9), abs=0.01)
    assert (joint["HOME_OFFSET"], joint["HOME_SEARCH_VEL"], joint["FERROR"]) == ("500", "-50", "2")


@pytest.mark.parametrize(("units", "machines", "mm"), [("inch", "inch", 25.4), ("m", "mm", 1)])
def test_lengths_are_in_the_main_scenes_units_if_linuxcnc_has_them(write, tmp_path, units, machines, mm):
    scene = tmp_path / "other.yaml"
    scene.write_text(f"format: 1\nunits: {units}\nnodes: [{{name: b, include: {BENCH}}}]\n")
    write("--axis", "x=b_x", scene=scene)
    parsed = ini(tmp_path)
    assert parsed["TRAJ"]["LINEAR_UNITS"] == machines
    assert float(parsed["JOINT_0"]["FERROR"]) == approx(2 / mm)
    assert float(parsed["AXIS_X"]["MAX_VELOCITY"]) == approx(900 / mm)


def test_users_names_are_only_in_the_table(write, tmp_path):
    write()
    having = [path.name for path in (tmp_path / "cnc").rglob("*") if path.is_file() and "$(a)" in path.read_text()]
    assert having == ["wiring.txt"]


def test_an_edited_file_is_not_overwritten_unasked(write, tmp_path):
    write()
    assert write("--axis", "W=x")["axes"] == {"W": "x"}
    hal, own = tmp_path / "cnc" / "machine.hal", tmp_path / "cnc" / "custom.hal"
    hal.write_text("mine")
    own.write_text("mine")
    status, error = write()
    assert status == 2 and "machine.hal: has been edited" in error
    assert hal.read_text() == "mine" and ini(tmp_path)["TRAJ"]["COORDINATES"] == "W"
    write("--overwrite")
    assert hal.read_text() != own.read_text() == "mine"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--axis", "X=lfit"], "did you mean 'lift'"),
        (["--axis", "A=x"], "takes one of the letters XYZUVW"),
        (["--axis", "XY=x"], "takes one of the letters XYZUVW"),
        (["--axis", "X=x", "Y=x"], "two letters"),
        (["--axis", "X=x", "x=y"], "to two axes"),
        (["--axis", "x"], "LETTER=AXIS"),
        (["--spindle", "x"], "no spindle or saw"),
        (["--probe", "x.ready"], "no probing signal"),
        (["--leave", "x.position"], "no input"),
        (["--io", "x.setpoint"], "no free signal"),
        (["--host", "a b"], "cannot be at"),
        (["--display", "axis;ls"], "a display is"),
        (["--watchdog", "0.01"], "the watchdog takes"),
        (["--set", "cycle=0.5"], "needs a cycle"),
        (["--set", "x.home_direction=positive"], "was not found"),
    ],
)
def test_bad_choices_are_refused_and_nothing_is_written(write, tmp_path, flags, cause):
    status, error = write(*flags)
    assert status == 2 and cause in error
    assert not (tmp_path / "cnc").exists()


def test_the_component_imports_only_the_standard_library_and_msgpack():
    code = """
import sys
from unittest.mock import Mock
sys.modules.update(hal=Mock(), linuxcnc=Mock())
before = set(sys.modules)
import cnc_bridge.adapters.linuxcnc.component, cnc_bridge.adapters.linuxcnc.headless
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name for name in loaded if "cython" not in name} == {"cnc_bridge", "msgpack"}
