import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from threading import Event

import pytest

import plantsim
from plantsim.cli import main
from plantsim.sweeping import folder
from plantsim.sweeping.execution import carry_out, checked
from plantsim.sweeping.identity import identity
from plantsim.sweeping.trial import Trial


@pytest.fixture
def scenario(project):
    plantsim.load_plugin(project / "imp.py")
    return project / "ram.yaml"


def stopped():
    (stop := Event()).set()
    return stop


def test_the_feed_limit_is_that_of_friction_and_grip(tmp_path, capsys, monkeypatch):
    """v = 2 mu F t / m, less up to 10% for the jaw's force that the rollers bear."""
    flags = ["--vary", "friction=0.1,0.4", "--vary", "speed=325,361,1300,1440", "--workers", "1", "--must-pass"]
    assert main(["sweep", "bundled/feed-slip", *flags, "--out", str(tmp_path)]) == 1
    found = json.loads((tmp_path / "sweep.json").read_text())
    assert found["ok"] and found["counts"] == {"passed": 4, "failed": 4, "crashed": 0, "not_run": 0}
    for limit in found["limits"]:
        closed_form = 2 * limit["where"]["friction"] * 5000 * 0.25 / 694.6 * 1000
        assert 0.9 * closed_form < limit["passes"] < closed_form < limit["fails"] < 1.01 * closed_form
    assert "passes up to 1300, fails from 1440" in capsys.readouterr().out
    assert all((tmp_path / f"{name}.png").read_bytes()[1:4] == b"PNG" for name in ("map", "limits", "measures"))

    (tmp_path / "journal.jsonl").unlink()  # to start afresh; the old answer must not stand beside the new one
    monkeypatch.setattr(folder, "write", lambda _, found, __: found)
    plantsim.sweep("bundled/feed-slip", {"speed": [300]}, out=tmp_path, stop=stopped(), workers=1)
    assert [path.name for path in tmp_path.iterdir()] == ["journal.jsonl"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--vary", "forse=1,2"], "did you mean 'force'"),
        (["--vary", "force=100,-1"], "(with force=-1)"),
        (["--vary", "slide_x.max_velocity=100,fast"], "(with slide_x.max_velocity=fast)"),
        (["--vary", "force=normal:1:50", "--draws", "9"], "(with force=-"),
        (["--vary", "force=1,2", "--set", "force=3"], "both set and varied"),
        (["--vary", "force=1,2", "--vary", "force=3"], "varied twice"),
        (["--vary", "controller.kerf=1,2", "--vary", "controller.Kerf=3,4"], "varied twice"),
        (["--vary", "controller.kerf=1,2", "--set", "controller.KERF=3"], "both set and varied"),
        (["--vary", "force=1,2,3", "--max-runs", "2"], "3 runs"),
        (["--vary", "force=1,2", "--wall-limit", "nan"], "wall limit"),
    ],
)
def test_a_mistake_is_found_before_any_run(scenario, tmp_path, capsys, flags, cause):
    assert main(["sweep", str(scenario), *flags, "--out", str(tmp_path / "out")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["sweep.json", "sweep.csv", "map.png"])
def test_a_file_that_no_sweep_wrote_is_left_alone(scenario, tmp_path, name):
    (out := tmp_path / "out").mkdir()
    (out / name).write_text("{}")
    with pytest.raises(plantsim.InputError, match=f"{name}: .*no sweep"):
        plantsim.sweep(scenario, {"force": [50]}, out=out, workers=1)
    assert {path.name: path.read_text() for path in out.iterdir()} == {name: "{}"}


def test_a_run_without_a_verdict_is_neither_a_pass_nor_a_fail(scenario, monkeypatch):
    monkeypatch.setattr("plantsim.sweeping.planning._ALONE", 0)  # the workers check the settings, as in a large sweep
    found = plantsim.sweep(scenario, {"trouble": "raise,none,die"}, workers=1)
    assert [run.status for run in found.runs] == ["crashed", "passed", "crashed"] and not found.ok
    assert "a bug" in found.runs[0].reasons[0] and "signal 9" in found.runs[2].reasons[0]


def test_a_killed_sweep_goes_on_where_it_was(scenario, tmp_path, wait_for, monkeypatch):
    out, vary = tmp_path / "out", {"trouble": "none,wait", "force": "10,100"}
    command = [sys.executable, "-m", "plantsim", "sweep", scenario, "--plugin", scenario.with_name("imp.py")]
    command += ["--out", out, "--workers", "1", *(f"--vary={name}={text}" for name, text in vary.items())]
    journal = out / "journal.jsonl"
    with subprocess.Popen(command, env={**os.environ, "IMP_WAITS": "1"}) as process:
        try:
            wait_for(lambda: process.poll() or (journal.exists() and journal.read_bytes().count(b"\n") == 3))
        finally:
            process.send_signal(signal.SIGKILL)
    monkeypatch.setattr(folder, "write", lambda _, found, __: found)  # the plots cost more than the runs
    kept = plantsim.sweep(scenario, vary, out=out, stop=stopped(), workers=1)
    assert [run.status for run in kept.runs] == ["failed", "passed", "not_run", "not_run"]
    assert kept.interrupted and not kept.ok
    resumed = plantsim.sweep(scenario, vary, out=out, workers=1)
    assert resumed.ok and resumed.reused == 2 and journal.read_bytes().count(b"\n") == 5
    assert [replace(run, settings={}) for run in resumed.runs[:2]] == [
        replace(r, settings={}) for r in resumed.runs[2:]
    ]
    scenario.write_text(scenario.read_text().replace("goal: 10", "goal: 11"))
    assert plantsim.sweep(scenario, vary, out=out, stop=stopped(), workers=1).reused == 0


@pytest.mark.parametrize("name", ["ram.yaml", "plant/cell.yaml", "parts/slide.yaml", "rock.stl", "imp.py"])
def test_a_changed_file_voids_kept_runs_and_stops_a_sweep_under_way(scenario, name):
    trial = checked(Trial(str(scenario), {}, {"force": 50}, identity(), {}, 0))
    path = scenario.parent / name
    path.write_bytes(b"#" + path.read_bytes()[1:] if name == "rock.stl" else path.read_bytes() + b"# new\n")
    assert checked(trial).key != trial.key
    assert carry_out(trial).cause == f"{path.name} has changed since the sweep began"


def test_other_code_or_another_override_voids_kept_runs(scenario):
    trial = checked(Trial(str(scenario), {}, {"force": 50}, identity(), {}, 0))
    older = replace(trial, identity={**trial.identity, "plantsim": "older"})
    assert len({trial.key, older.key, replace(trial, overrides={"seed": 1}).key}) == 3
    assert "in place of older" in carry_out(older).cause


@pytest.fixture
def out(tmp_path, monkeypatch):
    """For the journal alone, as the plots take seconds."""
    monkeypatch.setattr(folder, "write", lambda _, found, __: found)
    return str(tmp_path / "out")


def test_hooks_take_part_and_a_changed_file_is_run_again(scenario, tmp_path, out):
    """The ram has 100 N, and cannot advance against 300."""
    hooks = tmp_path / "pull.py"
    hooks.write_text("def before_step(plant):\n    plant.push('slide_ram', (-300, 0, 0))\n")
    flags = ["--vary", "goal=10", "--hooks", str(hooks), "--workers", "1", "--out", out, "--must-pass"]
    assert main(["sweep", str(scenario), *flags]) == 1
    for failed in (1, 0):
        again = plantsim.sweep(scenario, {"goal": [10]}, hooks=hooks, workers=1, out=out, stop=stopped())
        assert again.reused == again.counts["failed"] == failed
        hooks.write_text("def before_step(plant):\n    pass\n")


def test_a_scenarios_command_needs_leave_and_its_runs_are_not_reused(scenario, out):
    (scenario.parent / "plc.py").write_text(
        "import sys, cnc_bridge\nwith cnc_bridge.Client(port=int(sys.argv[1])) as link:\n"
        "    for _ in range(9):\n        link.cycle({'slide_x.setpoint': 5})\n"
    )
    command = f"{{tcp: {{command: [{sys.executable}, plc.py, '{{port}}']}}}}"
    scenario.write_text(scenario.read_text().replace("{script: [{set: {slide_x.setpoint: $goal}}]}", command))
    with pytest.raises(plantsim.InputError, match="--allow-commands"):
        plantsim.sweep(scenario, {"goal": [5, 10]}, workers=1)
    for stop, statuses in ((None, ["passed", "failed"]), (stopped(), ["not_run"] * 2)):
        found = plantsim.sweep(scenario, {"goal": [5, 10]}, allow_commands=True, workers=1, out=out, stop=stop)
        assert [run.status for run in found.runs] == statuses
