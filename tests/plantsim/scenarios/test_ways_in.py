"""The commands, the pytest fixture, and the manual's examples."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from plantsim.cli import main

ROOT = Path(__file__).resolve().parents[3]


def example(language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs/scenarios.md").read_text("utf-8"), re.DOTALL)[1]


@pytest.fixture
def folder(tmp_path):
    shutil.copy(ROOT / "examples/slide.yaml", tmp_path)
    (tmp_path / "first.yaml").write_text(example("yaml"))
    return tmp_path


def test_check_and_run(folder, capsys):
    path = str(folder / "first.yaml")
    assert main(["check", path]) == 0
    assert "within 0.1 s of x.position > 251: eye.blocked" in capsys.readouterr().out
    assert main(["run", path]) == 0
    assert "PASSED" in capsys.readouterr().out
    assert main(["run", path, "--json", "--mode", "kinematics", "--set", "speed=100"]) == 1
    told = json.loads(capsys.readouterr().out)
    assert (told["ok"], told["result"]["mode"]) == (False, "kinematics")
    assert main(["run", path, "--duration", "0"]) == 2
    assert "time_limit" in capsys.readouterr().err


def test_the_fixture_in_a_real_pytest(folder):
    (folder / "test_cell.py").write_text(f"""
import sys
assert "numpy" not in sys.modules and "plantsim.scenarios" not in sys.modules
{example("python")}
def test_a_file(plantsim_scenario):
    plantsim_scenario("first.yaml", overrides={{"speed": 500}})

def test_wrong(plantsim_scenario):
    plantsim_scenario("first.yaml", controller=lambda io: io.ramp("x.setpoint", 450, 0.9))
""")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "plantsim.pytest_plugin", str(folder / "test_cell.py")]
    alone = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    out = subprocess.run(command, capture_output=True, text=True, timeout=300, env=alone).stdout
    assert "1 failed, 2 passed" in out
    assert "first.yaml:10: never x.position > 401: it holds at 0.81 s (x.position = 405" in out
