import struct
import time

import pytest

from plantsim.devices import catalogue
from plantsim.devices.plugins import loading

SCENE = """\
format: 1
parameters: {force: 100, trouble: none}
nodes:
  - {name: slide, include: ../parts/slide, with: {force: $force}}
  - {name: rock, position: [0, 2000, 0], shapes: [{mesh: 'MESH'}]}
devices:
  - {name: imp, type: test.imp, trouble: $trouble}
  - {name: store, type: source, at: [0, 5000, 0]}
controller: {type: drill-saw, drill_x: 2900, barrier_x: 3700, source_x: 4300, kerf: 2.5, max_mitre: 65}
"""
SLIDE = """\
format: 1
parameters: {force: 1}
nodes: [{name: ram, mass: 10, joint: {type: prismatic, axis: [1, 0, 0], max_force: $force}}]
devices: [{name: x, type: axis, joint: ram}]
"""
SCENARIO = """\
format: 1
name: The ram keeps up
scene: plant/cell.yaml
time_limit: 0.1
parameters: {goal: 10}
controller: {script: [{set: {slide_x.setpoint: $goal}}]}
expect: [{name: arrives, eventually: slide_x.position > $goal - 1}]
measure: {reach: max(slide_x.position), gain: final(imp.gain)}
"""
PLUGIN = """\
import os, signal, time
from plantsim import plugin

class Imp(plugin.Device):
    type = "test.imp"
    trouble: str = "none"

    def setup(self):
        self.plant.add_output("gain", 7.0)

    def start_cycle(self):
        if self.trouble == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.trouble == "raise":
            raise RuntimeError("a bug")
        while self.trouble == "wait" and os.environ.get("IMP_WAITS"):
            time.sleep(0.05)
"""


@pytest.fixture
def project(tmp_path):
    """A scenario with a scene, an include beside that one's folder, a mesh by its absolute path, and a plug-in.

    In its 0.1 s the ram of 10 kg gets at most force / 2 mm far.
    """
    folder = tmp_path / "project"
    corners = [(0, 0, 0), (90, 0, 0), (0, 90, 0), (0, 0, 90)]
    faces = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
    mesh = b"".join(struct.pack("<12fH", 0, 0, 0, *(x for i in face for x in corners[i]), 0) for face in faces)
    files = {
        "ram.yaml": SCENARIO.encode(),
        "plant/cell.yaml": SCENE.replace("MESH", str(folder / "rock.stl")).encode(),
        "parts/slide.yaml": SLIDE.encode(),
        "rock.stl": bytes(80) + struct.pack("<I", 4) + mesh,
        "imp.py": PLUGIN.encode(),
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture(autouse=True)
def own_plugins():
    """Those of other tests would go to the workers too, and these must not reach later tests."""
    stores = catalogue.PLUGINS, catalogue.PLUGIN_TYPES, loading._loaded
    before = [store.copy() for store in stores]
    for store in stores:
        store.clear()
    yield
    for store, content in zip(stores, before, strict=True):
        store.clear()
        store.extend(content) if isinstance(store, list) else store.update(content)


@pytest.fixture(autouse=True)
def checked_here(monkeypatch):
    """However loaded the machine is."""
    monkeypatch.setattr("plantsim.sweeping.planning._ALONE", 600)


@pytest.fixture
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return found

    return wait
