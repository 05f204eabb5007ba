"""Programs on the bundled mill, from the command to the files."""

import json
import re
from math import pi
from pathlib import Path
from threading import Event, Thread

import pytest
import trimesh

import plantsim
from plantsim.cli import main
from plantsim.scene.files import BUNDLED

SLOT = ["--program", "bundled/mill/slot.nc", "--stock", "40x30x15@0,0,-15", "--grid", "0.5"]
SETUP = {"stock": "40x30x15@0,0,-15", "grid": 0.5}
SLOT_VOLUME = 40 * 8 * 4


@pytest.fixture
def run(capsys, tmp_path):
    """A program's lines are separated by slashes."""

    def run(*flags, program=None, scene="mill"):
        if program:
            (tmp_path / "part.nc").write_text(program.replace(" / ", "\n"))
            flags = (*flags, "--program", tmp_path / "part.nc")
        status = main(["run", scene, "--json", "--in-process", *map(str, flags)])
        return status, json.loads(capsys.readouterr().out)

    return run


def test_the_part_and_its_figures(run, tmp_path):
    status, result = run(*SLOT, "--out", tmp_path)
    part, (tool,) = result["milling"], result["milling"]["tools"]
    assert (status, result["program"]["finished"], result["alarms"]) == (0, True, [])
    assert part["removed_volume"] == pytest.approx(SLOT_VOLUME, rel=0.01)
    assert part["removed_mass"] == pytest.approx(SLOT_VOLUME * 2.7e-6, rel=0.01)
    assert trimesh.load(part["file"]).volume == pytest.approx(40 * 30 * 15 - SLOT_VOLUME, abs=0.01 * SLOT_VOLUME)
    assert (tool["source"], tool["diameter"], tool["loads"]) == ("comment", 8, part["loads"])
    assert part["loads"]["power"]["peak"] == pytest.approx(part["loads"]["torque"]["peak"] * 9000 * pi / 30, rel=0.01)
    assert part["loads"]["force"]["line"] in (9, 10, 11)
    assert 106 / 20 < tool["seconds"] <= result["program"]["cycle_time_s"] <= result["simulated_s"]
    assert json.loads((tmp_path / "result.json").read_text())["milling"]["file"] == "part.stl"


def test_a_part_out_of_tolerance_fails_and_the_terminal_says_why(capsys, tmp_path):
    trimesh.creation.box(bounds=[[0, 0, -15], [40, 30, 0]]).export(tmp_path / "block.stl")
    assert main(["run", "mill", *SLOT, "--mode", "kinematics", "--target", str(tmp_path / "block.stl")]) == 1
    shown = capsys.readouterr().out
    assert re.search(r"OUT OF the tolerance of 0.05 mm; deepest gouge 4\.0", shown)
    assert "--tool T1:flat:8" in shown and "give --out DIR" in shown


@pytest.mark.parametrize(
    ("program", "kind", "line"),
    [
        ("S5000 M3 / G0 X10 Y10 Z5 / Z-3 / G1 X30 F900", "rapid_into_stock", 3),
        ("G0 X10 Y10 Z5 / G1 Z-2 F900 / X30", "spindle_stopped", 2),
        ("S5000 M3 / G0 X0 Y0 Z5 / G1 Z-1 F900 / G0 Z5 / X5000", "overtravel", 5),
        ("S5000 M3 / G0 X0 Y0 Z5 / G1 Z-1 F900 / X5000", "overtravel", 4),
    ],
)
def test_with_no_set_up_an_alarm_names_its_line(run, program, kind, line):
    status, result = run("--mode", "kinematics", program=program)
    assert (status, result["alarms"][0]["kind"], result["alarms"][0]["line"]) == (1, kind, line)


def test_a_drill_under_m4_must_be_a_left_hand_one(run):
    program, flags = "S5000 M4 / G0 X10 Y10 Z2 / G81 Z-3 R1 F600 / G80 M5", ("--mode", "kinematics", "--tool")
    status, result = run(*flags, "drill:5", program=program)
    assert (status, [(alarm["kind"], alarm["line"]) for alarm in result["alarms"]]) == (1, [("wrong_direction", 3)])
    assert run(*flags, "drill:5:hand=left", program=program)[0] == 0


def test_a_router_program_runs_from_the_parts_zero_with_its_spindle_on_by_hand(run):
    status, result = run("--spindle", 12000, "--tool", 4, program="G91 / G1 Z-1 F600 / X10")
    assert status == 0
    assert result["milling"]["removed_volume"] == pytest.approx(4 * 10 + 4 * pi, rel=0.01)
    assert result["program"]["cycle_time_s"] < 4  # a feed from the top of the travel would take 50 s


def test_a_program_that_probes_for_its_zero_finds_the_guessed_stock(run):
    probing = "T1 M6 / G43 H1 / G0 X10 Y10 Z5 / G38.2 Z-10 F600 / G0 Z#5063 / G10 L20 P1 Z0 / G0 Z5"
    milling = "T2 M6 / G43 H2 / S8000 M3 / G0 Z5 / G1 Z-1 / X20"
    status, result = run("--tool", "T2:4", "--mode", "kinematics", program=f"{probing} / {milling}")
    assert (status, result["milling"]["tools"][0]["kind"]) == (0, "probe")
    assert result["milling"]["removed_volume"] == pytest.approx(4 * 10 + 4 * pi, rel=0.02)


def test_a_mistake_touches_no_output(run, tmp_path):
    status, result = run("--out", tmp_path / "out", program="G0 X0 Y0 Z5 / G1 Z-1 F100 / G2 X10 I3")
    assert (status, result["error"]["line"], (tmp_path / "out").exists()) == (2, 3, False)
    assert run(*SLOT, "--tool", "T1:flat:0")[1]["error"]["file"] == "--tool"


def test_a_target_is_not_overwritten_by_the_part(run, tmp_path):
    trimesh.creation.box(bounds=[[0, 0, -15], [40, 30, 0]]).export(target := tmp_path / "part.stl")
    status, result = run(*SLOT, "--target", target, "--out", tmp_path)
    assert (status, result["error"]["file"], list(tmp_path.iterdir())) == (2, str(target), [target])


def test_the_fourth_axis_turns_the_stock(run):
    program = "S9000 M3 / G0 X-10 Y0 Z15 / G1 Z9 F600 / A360 F9000 / G0 Z15"
    flags = ("--stock", "D20x120@-120,0,0", "--tool", "ball:4", "--grid", 0.4, "--mode", "kinematics")
    status, result = run(*flags, program=program, scene="mill-4axis")
    area = 4 * pi / 3 - 3**0.5  # of the ball's segment, whose centroid is 2 sqrt(3) / area from its centre
    assert status == 0
    assert result["milling"]["removed_volume"] == pytest.approx(2 * pi * (11 * area - 2 * 3**0.5), rel=0.02)


def test_a_served_mill_makes_the_same_part_under_an_outside_controller(capsys):
    ports, ready, results = [], Event(), []

    def serve():
        setup = {"program": SLOT[1], "setup": SETUP, "mode": "kinematics"}
        results.append(
            plantsim.serve(
                "mill", port=0, once=True, listening=lambda _, port: (ports.append(port), ready.set()), **setup
            )
        )

    (server := Thread(target=serve, daemon=True)).start()
    assert ready.wait(120)
    assert main(["control", "mill", *SLOT, "--port", str(ports[0])]) == 0
    server.join(120)
    assert results[0].ok and results[0].program is None
    assert results[0].milling.removed_volume == pytest.approx(SLOT_VOLUME, rel=0.01)


def test_a_scenario_judges_the_part_and_knows_its_files(tmp_path):
    trimesh.creation.box(bounds=[[0, 0, -15], [40, 30, 0]]).export(target := tmp_path / "block.stl")
    expect = [{"milled": "removed_volume", "over": 1200}, {"milled": "peak_force", "under": 1}]
    controller = {"program": SLOT[1], "setup": SETUP | {"target": target}}
    scenario = plantsim.load_scenario({"scene": "mill", "time_limit": 20, "controller": controller, "expect": expect})
    verdict = plantsim.run_scenario(scenario)
    assert [check.text for check in verdict.failures] == ["peak_force is under 1", "the part is in tolerance"]
    assert verdict.measures["gouge"] == pytest.approx(4, abs=0.05)
    assert {target, BUNDLED / "jobs" / "mill" / "slot.nc"} <= set(scenario.files)


def test_the_examples_of_the_page_work(tmp_path, capsys):
    page = (Path(__file__).parents[2] / "docs" / "mill.md").read_text(encoding="utf-8")
    (tmp_path / "setup.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert plantsim.check(tmp_path / "setup.yaml")["material"] == "like steel"
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("True")
