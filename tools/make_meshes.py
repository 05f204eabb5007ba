"""Writes the meshes that the bundled scenes draw. Run it after changing a shape here, and commit the result."""

from pathlib import Path

import manifold3d

from plantsim.atomic import write_whole
from plantsim.geometry import solid
from plantsim.geometry.mesh_file import stl_bytes

MESHES = Path(__file__).resolve().parents[1] / "meshes"

# Radius and height in mm, from the chuck's face up: chuck, nose, housing, motor.
SPINDLE = [(0, 0), (22, 0), (28, 45), (45, 50), (52, 110), (70, 120), (70, 300), (58, 310), (58, 400), (0, 400)]

if __name__ == "__main__":
    spindle = manifold3d.CrossSection(SPINDLE).revolve(32)
    write_whole(MESHES / "spindle.stl", stl_bytes(*solid.to_mesh(spindle)))
