import pytest

from plantsim import Simulation, load_scene
from plantsim.capture.capture import Capture

CELL = """
format: 1
views: {door: {eye: [0, -3000, 500], target: [0, 0, 500]}}
nodes:
  - {name: floor, position: [0, 0, -50], color: "#b0b0b0", shapes: [{box: [30000, 20000, 100]}]}
  - name: post
    position: [-600, 0, 500]
    color: "#20a040"
    shapes: [{box: [200, 200, 1000]}]
    children: [{name: cap, position: [0, 0, 550], color: "#20a040", shapes: [{box: [100, 100, 100]}]}]
  - name: ram
    position: [0, 0, 500]
    color: "#2040c0"
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1000], max_force: 5000}
    shapes: [{box: [200, 200, 200]}]
  - {name: guard, position: [-600, -400, 300], color: "#ff00ff50", shapes: [{box: [500, 5, 300]}]}
  - {name: block, free: true, position: [800, 0, 100], color: "#c0a020", shapes: [{box: [200, 200, 200]}]}
devices:
  - {name: x, type: axis, joint: ram}
  - {name: eye, type: light_barrier, from: [400, 0, 250], to: [400, 0, 1000]}
"""


@pytest.fixture
def small_cell(tmp_path):
    """A simulation and its capture: a green post behind a pink guard, a blue ram, a light barrier and a block."""
    (tmp_path / "cell.yaml").write_text(CELL)
    with Simulation(load_scene(tmp_path / "cell.yaml"), "kinematics") as simulation:
        yield simulation, Capture(simulation)
