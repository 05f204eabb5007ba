import pytest

SCENE = """\
format: 1
nodes:
  - name: band
    position: [1500, 0, -25]
    joint: {type: prismatic, axis: [1, 0, 0], endless: true, max_force: 2000}
    mass: 40
    shapes: [{box: [3000, 500, 50]}]
  - {name: box, free: true, position: [300, 0, 50], mass: 10, shapes: [{box: [300, 200, 100]}]}
  - {name: ram, joint: {type: prismatic, axis: [1, 0, 0]}, position: [0, 900, 0], shapes: [{box: [100, 100, 100]}]}
devices:
  - {name: belt, type: belt_conveyor, belt: band, speed: 400}
  - {name: eye, type: light_barrier, from: [600, -300, 50], to: [600, 300, 50]}
  - {name: x, type: axis, joint: ram}
aliases:
  Motor: belt.run
  "=A1+K1": eye.blocked
"""


@pytest.fixture(scope="session")
def conveyor(tmp_path_factory):
    """A box lies 150 mm before a light barrier. Beside the belt is an axis."""
    path = tmp_path_factory.mktemp("modbus") / "conveyor.yaml"
    path.write_text(SCENE)
    return path
