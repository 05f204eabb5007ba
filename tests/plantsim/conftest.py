from itertools import count
from math import ceil, cos, pi

import pytest

from plantsim import Simulation, load_scene


class Bench(Simulation):
    """A simulation, with the few moves that a test makes again and again."""

    def __getitem__(self, signal):
        return self.values[signal]

    def run(self, seconds, changes=None):
        self.advance(changes)
        for _ in range(round(seconds / self.cycle) - 1):
            self.advance()

    def trace(self, signal, seconds, changes=None):
        """The signal after each cycle."""
        values = []
        for _ in range(round(seconds / self.cycle)):
            self.advance(changes)
            values.append(self[signal])
        return values

    def until(self, signal, changes=None, seconds=5):
        for _ in range(round(seconds / self.cycle)):
            self.advance(changes)
            if self[signal]:
                return
        raise AssertionError(f"{signal} did not come within {seconds} s")

    def move(self, axis, target, seconds=0.3):
        """From rest to rest along half a cosine, and one cycle more."""
        start, cycles = self[f"{axis}.setpoint"], ceil(seconds / self.cycle)
        for index in range(1, cycles):
            self.advance({f"{axis}.setpoint": start + (target - start) * (1 - cos(pi * index / cycles)) / 2})
        self.run(2 * self.cycle, {f"{axis}.setpoint": target})

    def at(self, name):
        """A node's origin in the world, in mm."""
        return self.world_pose(name)[:3, 3] * 1000

    @property
    def kinds(self):
        return [alarm.kind for alarm in self.alarms]


@pytest.fixture(params=["physics", "kinematics"])
def mode(request):
    return request.param


@pytest.fixture
def fast():
    """Overrides of the line: tools and drives are faster than real ones, and the gripper starts near a short bar."""
    return {
        "gripper_start": 8000,
        "controller.saw_rate": 5000,
        "controller.max_saw_feed": 150,
        "controller.drill_feed": 40,
        "controller.mill_feed": 60,
        "controller.feed_speed": 750,
        "controller.feed_acceleration": 1200,
        "controller.roller_speed": 800,
        "controller.chain_speed": 500,
        "gripper.speed": 1000,
        "vise.speed": 1000,
        "hold_down.speed": 600,
    }


@pytest.fixture
def plant(tmp_path):
    """Makes a Bench from YAML: one string for each node and device, and `more` for the scene's other keys."""
    numbers, benches = count(), []

    def make(nodes=(), devices=(), more="", mode="physics"):
        path = tmp_path / f"scene{next(numbers)}.yaml"
        lists = "".join(
            f"{key}:\n" + "".join(f"  - {entry}\n" for entry in entries)
            for key, entries in (("nodes", nodes), ("devices", devices))
            if entries
        )
        path.write_text(f"format: 1\n{more}\n{lists}")
        benches.append(Bench(load_scene(path), mode))
        return benches[-1]

    yield make
    for bench in benches:
        bench.close()


@pytest.fixture
def pusher(plant):
    """A ram, a block on a table and a light barrier. The ram meets the block at a position of 350 mm."""

    def make(mode="physics"):
        return plant(more=PUSHER, mode=mode)

    return make


PUSHER = """
name: pusher
units: mm
materials:
  steel: {density: 7850, friction: 0.3, restitution: 0}
nodes:
  - name: table
    position: [0, 0, -50]
    rotation: [0, 0, 0]
    material: steel
    shapes: [{box: [4000, 1000, 100]}]
  - name: ram
    position: [-500, 0, 60]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1500], max_force: 5000}
    mass: 50
    material: steel
    shapes: [{box: [100, 300, 100]}]
  - name: block
    free: true
    position: [0, 0, 50]
    material: steel
    shapes: [{box: [200, 200, 100]}]
devices:
  - {name: x, type: axis, joint: ram}
  - {name: eye, type: light_barrier, from: [600, -400, 50], to: [600, 400, 50]}
"""
