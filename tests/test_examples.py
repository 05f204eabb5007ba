"""No block of YAML, Python or CSV in the README or the manual goes untested.

Each must be counted in `TESTED`, beside the test that uses it. Commands are found and run by the tests in manual/.
"""

import re
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

import plantsim
from plantsim.cli.arguments import build_parser
from plantsim.scene.files import BUNDLED

from .manual.pages import PAGES, ROOT, SHOWN, blocks, example

# For each page: how many blocks it has, and the test file that runs or loads them all.
TESTED = {
    "analysis": (1, "plantsim/analysis/test_sizing.py"),
    "ball-and-plate": (1, "test_docs.py"),
    "calibrate": (1, "plantsim/calibrating/test_calibrate.py"),
    "cnc": (1, "test_examples.py"),
    "collision": (1, "plantsim/fitting/test_in_scenes.py"),
    "commands": (1, "test_examples.py"),
    "connecting": (1, "test_examples.py"),
    "devices": (None, "plantsim/devices/test_reference.py"),  # written from the examples that it runs
    "doctor": (1, "plantsim/doctor/test_examination.py"),
    "dstv": (1, "test_examples.py"),
    "dynamics": (1, "plantsim/dynamics/test_against_others.py"),
    "first-plant": (2, "test_tutorial.py"),
    "hooks": (6, "plantsim/test_hooks.py"),
    "hydraulics": (1, "plantsim/devices/fluid/test_circuits.py"),
    "import": (1, "plantsim/importers/test_import_writing.py"),
    "loop-tuning": (1, "test_examples.py"),
    "mechanisms": (1, "plantsim/linkage/test_loop_scenes.py"),
    "mill": (2, "plantsim/test_mill.py"),
    "modbus": (1, "plantsim/modbus/test_map_file.py"),
    "opcua": (1, "test_examples.py"),
    "parallel-robots": (1, "test_docs.py"),
    "planning": (2, "plantsim/planning/test_running_programs.py"),
    "plugins": (2, "plantsim/test_plugin.py"),
    "protocol": (2, "cnc_bridge/test_protocol_page.py"),  # the first is run by test_client.py
    "python": (3, "test_docs.py"),
    "recording": (1, "plantsim/recording/test_other_tools.py"),
    "robots": (2, "plantsim/chains/test_robots.py"),
    "scenarios": (3, "plantsim/scenarios/test_ways_in.py"),  # the faults are loaded here
    "scenes": (9, "plantsim/scene/test_manual.py"),
    "servo": (1, "plantsim/devices/test_servo.py"),
    "sorting-conveyor": (1, "plantsim/test_sorting_conveyor.py"),
    "sweep": (1, "test_examples.py"),
    "testing": (1, "test_examples.py"),
    "tutorial": (2, "test_tutorial.py"),
}


def test_every_block_has_its_test():
    counts = Counter(page for page in PAGES for language, _ in blocks(page) if language not in SHOWN)
    assert dict(counts) == {page: count or counts[page] for page, (count, _) in TESTED.items()}
    for page, (_, file) in TESTED.items():
        assert re.search(rf'\b{page}\.md|example\("{page}"', (ROOT / "tests" / file).read_text("utf-8")), page


def test_no_code_hides_in_a_block_without_a_language():
    code = re.compile(r"^(import \w|from \w+ import|\w+ = [\w.]+\(|\w+:\n +\S|format: )", re.MULTILINE)
    assert [page for page in PAGES for kind, text in blocks(page) if kind in SHOWN and code.search(text)] == []


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def check(text):
    Path("example.yaml").write_text(text, encoding="utf-8")
    return plantsim.check("example.yaml")


def test_the_machine_data_fits_a_scene(folder):
    scene = """format: 1
nodes:
  - {name: bridge, mass: 50, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 500]}}
  - {name: head, mass: 10, joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 200]}}
  - {name: jaw, mass: 2, joint: {type: prismatic, axis: [0, 1, 0], limits: [0, 50]}}
devices:
  - {name: gantry, type: axis, joint: bridge}
  - {name: ram, type: axis, joint: head}
  - {name: vise, type: clamp, joint: jaw}
  - {name: pump, type: lamp}
  - {name: laser, type: lamp}
  - {name: eye, type: light_barrier, from: [900, 0, 0], to: [900, 100, 0]}
"""
    assert check(scene + example("cnc", "yaml"))["warnings"] == []


def test_the_stations_fit_the_line(folder):
    assert check("format: 1\ninclude: drill-saw-line\n" + example("commands", "yaml"))["warnings"] == []


def test_the_faults_fit_the_pages_scenario(folder):
    shutil.copy(ROOT / "examples" / "slide.yaml", folder)
    assert len(check(example("scenarios", "yaml") + example("scenarios", "yaml", 1))["faults"]) == 2


def test_the_transfer_function_follows_its_setpoint(folder):
    assert check(example("loop-tuning", "yaml"))["warnings"] == []
    with plantsim.Simulation(plantsim.load_scene("example.yaml")) as plant:
        for _ in range(100):
            plant.advance({"x.setpoint": 1.0})
        assert plant.values["x.position"] == pytest.approx(1, abs=0.02)  # seven time constants, and some ringing


def test_the_ci_job_keeps_the_files_that_its_command_writes():
    (job,) = yaml.safe_load(example("testing", "yaml")).values()
    given = build_parser().parse_args(job["script"].split()[1:])
    assert ([given.out], given.junit) == (job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"])


def test_a_dstv_file_is_read(folder, capsys):
    shutil.copy(BUNDLED / "jobs" / "demo" / "B1.nc1", folder)
    exec(example("dstv", "python"), {})
    assert capsys.readouterr().out.count("Hole(") == 13


def test_the_sweep_finds_its_limits(capsys):
    exec(example("sweep", "python"), {})
    assert capsys.readouterr().out == "{'friction': 0.1} upper 300 700\n{'friction': 0.2} upper 300 700\n"


def test_a_plant_is_served_with_modbus(capsys):
    exec(example("connecting", "python"), names := {})
    assert capsys.readouterr().out.startswith("modbus 127.0.0.1:") and names["result"].simulated_s == 0


def test_the_opc_ua_client_runs_the_belt(capsys):
    stop, urls = threading.Event(), []

    def drive():
        try:
            exec(example("opcua", "python").replace("opc.tcp://127.0.0.1:4840", urls[0]).replace("(2)", "(0.5)"), {})
        finally:
            stop.set()

    with ThreadPoolExecutor(1) as pool:
        clients = []
        plantsim.serve(
            "sorting-conveyor",
            port=0,
            mode="kinematics",
            adapters=[plantsim.OpcUa(port=0)],
            adapter_listening=lambda _, url: urls.append(url),
            listening=lambda *_: clients.append(pool.submit(drive)),
            stop=stop,
        )
    clients[0].result()
    assert float(capsys.readouterr().out.removesuffix("mm\n")) > 0
