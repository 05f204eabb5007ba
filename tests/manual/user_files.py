"""Small files under the names that the manual's commands give to a user's own."""

import runpy
import shutil
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from plantsim import demo_job, run
from plantsim.geometry.mesh_file import stl_bytes
from plantsim.scene.files import BUNDLED

from ..plantsim.importers.simscape.conftest import FACES, Export
from .pages import ROOT, example

# One pass takes the top 0.5 mm off a block of 6 x 6 mm.
PROGRAM = """(T1 10 MM FLAT END MILL)
(STOCK 6x6x10)
G21 G17 G90 G54
T1 M6
S9000 M3
G0 X-6. Y3.
G43 H1 Z5.
Z-0.5
G1 X12. F1200.
G0 Z5.
M30
"""
TARGET = np.array(list(product((0, 6), (0, 6), (-10, -0.5))), float)
GANTRY = """format: 1
nodes:
  - name: bridge
    mass: 50
    joint: {type: prismatic, axis: [1, 0, 0]}
    children:
      - name: saddle
        mass: 20
        joint: {type: prismatic, axis: [0, 1, 0]}
        children: [{name: head, mass: 10, joint: {type: prismatic, axis: [0, 0, 1]}}]
devices:
  - {name: x, type: axis, joint: bridge}
  - {name: y, type: axis, joint: saddle}
  - {name: z, type: axis, joint: head}
"""


def text(content):
    return lambda path: path.write_text(content, encoding="utf-8")


def copy(source):
    return lambda path: (shutil.copytree if source.is_dir() else shutil.copy)(source, path)


def step_block(path):
    writer = SimpleNamespace(**runpy.run_path(ROOT / "tools/step_writer.py"))
    block = writer.Body(writer.Level(writer.rectangle(0, 400, 0, 200), 100))
    path.write_text(writer.step_text(writer.Product("bed", [block])), encoding="utf-8")


def simscape_export(path):
    export = Export(path.parent)
    export.add("finger")
    export.hinge("base", "finger", (0, 0, 0))
    export.write().rename(path)


ARM = copy(ROOT / "tests/plantsim/importers/urdf/picker.urdf")
MAKERS = {
    "PART.nc1": copy(BUNDLED / "jobs/small/S1.nc1"),
    "OTHER.nc1": copy(BUNDLED / "jobs/small/S2.nc1"),
    "part.nc": text(PROGRAM),
    "PART.nc": text(PROGRAM),
    "part.stl": lambda path: path.write_bytes(stl_bytes(TARGET, FACES)),
    "my-scene.yaml": text(GANTRY),
    "seam.csv": text(example("planning", "csv")),
    "cable.py": text(example("hooks", "python")),
    "users.txt": text("operator:a-password-for-a-test\n"),
    "machine.step": step_block,
    "arm.urdf": ARM,
    "arm_description/urdf/arm.urdf": ARM,
    "gripper.xml": simscape_export,
    "commissioning/": copy(ROOT / "examples/first-plant"),
    "examples/calibration": copy(ROOT / "examples/calibration"),
    "run1": lambda path: run("drill-saw-line", job=demo_job(), duration=0.1, out=path),
}


def provide(names):
    """Make those of the files that are a user's and are not in the current folder yet."""
    for name in names:
        if name in MAKERS and not (path := Path(name)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            MAKERS[name](path)
