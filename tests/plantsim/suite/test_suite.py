import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from plantsim.cli import main
from plantsim.cli import suite as command
from plantsim.scenarios import find_scenarios
from plantsim.suite import cases
from plantsim.suite.cases import Case
from plantsim.suite.junit import write_junit
from plantsim.suite.outcome import Outcome
from plantsim.suite.running import _waves
from plantsim.workers.pool import Workers

SLIDE = Path(__file__).resolve().parents[3] / "examples" / "slide.yaml"
NAME = "<script>\"A\" & 'B' ]]> [[ATTACHMENT|x]]"


def write(path, expect="never: x.position > 101", name=None, more="time_limit: 0.3"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"format: 1\nname: {json.dumps(name or path.stem)}\nscene: {json.dumps(str(SLIDE))}\nmode: kinematics\n"
        f"controller: {{script: [{{ramp: x.setpoint, to: 100, in: 0.2}}]}}\nexpect:\n  - {expect}\n{more}\n"
    )


@pytest.fixture(scope="module")
def pool():
    """Shared, since to start a worker costs more than these scenarios."""

    class Kept(Workers):
        def __exit__(self, *_):
            pass

    yield (kept := Kept(2))
    kept.close()


@pytest.fixture
def test(pool, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(command, "Workers", lambda count: pool)

    def run(*flags):
        status = main(["test", str(tmp_path), *map(str, flags)])
        return status, *capsys.readouterr()

    return run


def verdicts(junit):
    root = ElementTree.parse(junit).getroot()
    found = [next((each.tag for each in case if each.tag != "system-out"), "pass") for case in root.iter("testcase")]
    assert [int(root.get(key)) for key in ("tests", "failures", "errors")] == [
        len(found),
        *map(found.count, ("failure", "error")),
    ]
    return found


def test_a_wrong_expectation_fails_the_command_and_shows_in_every_file(test, tmp_path):
    write(tmp_path / "a" / "same.yaml", more="time_limit: 5\nrun_on: 2")
    write(tmp_path / "b" / "same.yaml", "never: x.position > 52", NAME)
    junit, out = tmp_path / "new" / "junit.xml", tmp_path / "out"
    status, printed, _ = test("--junit", junit, "--out", out)
    assert status == 1
    assert [line.split()[0] for line in printed.splitlines()[:2]] == ["passed", "FAILED"]
    assert "same.yaml:7: never x.position > 52" in printed and "0.11 s (x.position = 55)" in printed
    assert verdicts(junit) == ["pass", "failure"]
    assert "x.position = 55" in ElementTree.parse(junit).find(".//failure").get("message")
    page = (out / "index.html").read_text()
    assert "1 of 2 scenarios passed, 1 failed" in page and "&lt;script&gt;" in page and "<script" not in page
    for folder in ("same", "same-2"):
        assert f'href="{folder}/report.html"' in page and (out / folder / "report.html").is_file()


def test_choosing_listing_and_overriding(test, tmp_path):
    write(tmp_path / "one.yaml", "never: x.position > $most", "The Limit", "time_limit: 1\nparameters: {most: 101}")
    write(tmp_path / "two.yaml", "never: x.position > 1")
    status, printed, _ = test("--only", "the lim", "--json")
    found = json.loads(printed)
    assert (status, found["ok"], [each["status"] for each in found["scenarios"]]) == (0, True, ["passed"])
    assert test("--only", "the lim", "--set", "most=50")[0] == 1
    status, printed, _ = test("--skip", "two.yaml")
    assert (status, found["left_out"]) == (0, 1) and "1 left out" in printed
    status, printed, _ = test("--list")
    assert (status, [line.rpartition(": ")[2] for line in printed.splitlines()]) == (0, ["The Limit", "two"])
    for flags in (["--only", "three"], ["--only", "one.y", "--only", "three"], ["--skip", "*"], ["--set", "most=50"]):
        assert test(*flags)[0] == 2


def test_only_loads_no_scenario_that_its_name_rules_out(test, tmp_path):
    write(tmp_path / "a.yaml", name="wanted")
    write(tmp_path / "b.yaml", "never: x.positon > 1", "faulty")
    write(tmp_path / "c.yaml", name="$word", more="time_limit: 1\nparameters: {word: also wanted}")
    status, printed, _ = test("--only", "wanted", "--list")
    assert (status, [line.rpartition(": ")[2] for line in printed.splitlines()]) == (0, ["wanted", "also wanted"])
    assert test("--only", "faulty", "--list")[0] == 2
    (tmp_path / "b.yaml").write_text((tmp_path / "b.yaml").read_text() + "name: [")
    assert test("--only", "wanted", "--list")[0] == 2


def test_all_mistakes_are_listed_before_any_run_and_no_earlier_pass_stays(test, tmp_path):
    write(tmp_path / "a.yaml")
    junit = tmp_path / "junit.xml"
    assert test("--junit", junit)[0] == 0 and verdicts(junit) == ["pass"]
    assert test("--only", "none", "--out", tmp_path / "out")[0] == 2  # leaves a page, which the next run may replace
    write(tmp_path / "b.yaml", "never: x.positon > 1")
    write(tmp_path / "c.yaml", more="")
    status, printed, errors = test(tmp_path / "missing", "--junit", junit, "--json", "--out", tmp_path / "out")
    assert status == 2 and len(json.loads(printed)["errors"]) == len(errors.splitlines()) == 3
    assert "b.yaml:7" in errors and "time_limit" in errors and "no such file" in errors
    assert verdicts(junit) == ["error"] * 4
    assert not list(tmp_path.rglob("result.json"))


@pytest.mark.parametrize(("flag", "name"), [("--junit", "index.html"), ("--out", "")])
def test_a_file_of_the_user_s_is_not_replaced(test, tmp_path, flag, name):
    write(tmp_path / "a.yaml")
    (own := tmp_path / "index.html").write_text("mine")
    status, _, errors = test(flag, tmp_path / name)
    assert (status, own.read_text()) == (2, "mine") and "would replace" in errors


def test_no_scenario_is_an_error(test):
    status, _, errors = test()
    assert status == 2 and "no scenario" in errors


def test_scenes_names_the_bundled_scenarios_where_there_is_no_such_folder(tmp_path, monkeypatch):
    write(tmp_path / "package" / "scenes" / "scenarios" / "shipped.yaml")
    monkeypatch.setattr(cases, "BUNDLED", tmp_path / "package" / "scenes")
    monkeypatch.chdir(tmp_path)
    assert [case.path for case in cases._found("scenes")] == find_scenarios(tmp_path / "package") != []
    write(tmp_path / "scenes" / "own.yaml")
    assert [case.path.name for case in cases._found("scenes")] == ["own.yaml"]


def test_junit_is_valid_whatever_the_names_hold(tmp_path):
    name = NAME + "\x00\x1b\ufffe\udc80\n"
    write_junit(junit := tmp_path / "j.xml", [Outcome(Case(Path("a.b/\x01.yaml"), name, key="k"), error=name)], 1.0)
    case = ElementTree.parse(junit).find(".//testcase")
    assert (case.get("classname"), case.get("name")) == ("a_b.k", NAME.replace("[[", "[ [") + "?????")
    assert verdicts(junit) == ["error"]
    assert set(case.keys()) <= {"name", "classname", "time", "group"}  # all that Jenkins' junit-10.xsd allows


def test_two_scenarios_on_one_port_never_run_together():
    assert _waves([Case(Path(), port=port) for port in (None, 5000, 5000, None, 5001)]) == [[0, 1, 3, 4], [2]]


PLUGIN = """
import os, pathlib, time
from plantsim import Simulation, plugin

class Idle(plugin.Device):
    type = "test.idle"

def advance(plant, changes=None, original=Simulation.advance):
    if plant.scene.seed == 1 and not os.path.exists("crashed"):
        pathlib.Path("crashed").touch()
        os._exit(9)
    if plant.scene.seed == 2:
        pathlib.Path("hanging").touch()
        time.sleep(600)
    return original(plant, changes)

Simulation.advance = advance
"""


def test_a_crashed_or_interrupted_run_is_an_error_and_never_a_pass(tmp_path):
    for seed in range(3):
        write(tmp_path / f"{seed}.yaml", more=f"time_limit: 1\nset: {{seed: {seed}}}")
    (tmp_path / "trouble.py").write_text(PLUGIN)
    flags = ["test", ".", "--plugin", "trouble.py", "--workers", "1", "--junit", "junit.xml", "--json"]
    env = os.environ | {"PYTHONPATH": str(SLIDE.parents[1])}
    with subprocess.Popen([sys.executable, "-m", "plantsim", *flags], cwd=tmp_path, env=env, stdout=-1) as process:
        try:
            deadline = time.monotonic() + 180
            while not (tmp_path / "hanging").exists():
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            assert verdicts(tmp_path / "junit.xml") == ["error"] * 3  # as a killed job would leave it
        finally:
            process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate(timeout=120)[0])
    assert process.returncode == 1
    assert [(each["error"] or {}).get("kind") for each in found["scenarios"]] == [None, "crashed", "interrupted"]
    assert verdicts(tmp_path / "junit.xml") == ["pass", "error", "error"]
