"""The committed meshes are what the script makes, and what the bundled scenes draw."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from plantsim.geometry.mesh_file import read_mesh

ROOT = Path(__file__).parents[2]
COMMITTED = sorted(path.name for path in (ROOT / "meshes").iterdir())


def measures(path):
    """Area, its centre and bounds for each colour. Another release of manifold3d may cut faces into other triangles."""
    mesh, found = read_mesh(path), {}
    for color, used, triangles in mesh.patches:
        corners = mesh.vertices[used][triangles]
        areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
        centre = np.average(corners.mean(axis=1), axis=0, weights=areas)
        found[color] = [np.sqrt(areas.sum()), *centre, *corners.min(axis=(0, 1)), *corners.max(axis=(0, 1))]
    return found


def test_the_script_makes_the_committed_meshes(tmp_path):
    subprocess.run([sys.executable, ROOT / "tools" / "make_meshes.py", tmp_path], check=True, timeout=300)
    assert sorted(path.name for path in tmp_path.iterdir()) == COMMITTED
    for name in COMMITTED:
        made = {color: pytest.approx(each, abs=0.01) for color, each in measures(tmp_path / name).items()}  # mm
        assert measures(ROOT / "meshes" / name) == made, f"{name} is stale: run python tools/make_meshes.py"


def test_every_mesh_is_used():
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "scenes").rglob("*.yaml"))
    assert sorted(set(re.findall(r"bundled/([\w-]+\.stl)", text))) == COMMITTED
