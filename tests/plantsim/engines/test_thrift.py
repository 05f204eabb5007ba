"""Work is saved where jaws have parts of their own, and where watches fall due in a stride. No result changes."""

import pytest

from plantsim.engines.bodies import Body
from plantsim.engines.bullet.cruise.strides import Stride

POSTS = "{name: post_$i, repeat: {count: 40, step: [99, 0, 0]}, position: [0, 2000, 0], shapes: [{box: [9, 9, 9]}]}"


@pytest.mark.parametrize(
    ("ends", "shortcuts", "many"),
    [
        ([(-90, 200), (300, 590)], "true", False),
        ([(-90, 200), (300, 590)], "false", True),
        ([(-90, 590)], "true", True),
        ([(-90, 250), (250, 590)], "true", True),  # one bar can push the other
    ],
)
def test_two_jaws_get_more_iterations_only_if_they_can_work_against_each_other(plant, ends, shortcuts, many):
    nodes = [
        """{name: roller_$i, repeat: {count: 4, step: [180, 0, 0]}, position: [-20, 0, -30], mass: 5,
            joint: {type: revolute, axis: [0, 1, 0]}, shapes: [{cylinder: [30, 90], rotation: [90, 0, 0]}]}""",
        "{name: fence, shapes: [{span: [[-99, 599], [-80, -50], [10, 40]]}]}",
        """{name: jaw_$i, repeat: {count: 2, step: [500, 0, 0]}, mass: 5,
            joint: {type: prismatic, axis: [0, -1, 0], limits: [0, 30]},
            shapes: [{span: [[-40, 40], [51, 80], [10, 40]]}]}""",
        *(
            f"{{name: bar_{n}, free: true, shapes: [{{span: [{list(own)}, [-50, 50], [0, 50]]}}]}}"
            for n, own in enumerate(ends)
        ),
    ]
    vises = [f"{{name: vise_{n}, type: clamp, joint: jaw_{n}, force: 2000}}" for n in range(2)]
    bench = plant(nodes, vises, f"shortcuts: {shortcuts}")
    bench.run(0.07, {"vise_0.close": True, "vise_1.close": True})
    assert all(part.holders for part in bench.rig.world.parts)
    assert bench.rig.engine._stepper._solver.iterations == (150 if many else 50)


def test_watches_look_in_the_order_of_single_steps(plant, monkeypatch):
    """Two joints move the first arm, so that it may fall due before or after the second within one step."""
    slide = "mass: 5, joint: {type: prismatic, axis: [1, 0, 0]}"
    arms = [
        f"{{name: arm_{n}, {slide}, position: [0, {300 * n}, 0], shapes: [{{box: [900, 20, 20]}}]}}" for n in range(2)
    ]
    nodes = [f"{{name: slide, {slide}, children: [{', '.join(arms)}]}}", POSTS]
    axis = "{name: %s, type: axis, joint: %s}"
    eye = "{name: eye_%d, type: light_barrier, from: [0, %d, -99], to: [0, %d, 99]}"
    devices = [axis % (name, name) for name in ("slide", "arm_0", "arm_1")]
    devices += [eye % (n, y, y) for n, y in enumerate((12, 313))]
    looks, look, strides, take = [], Body.run_watches, [], Stride.take
    monkeypatch.setattr(Body, "run_watches", lambda body: looks.append((bench.rig.steps, body.name)) or look(body))
    monkeypatch.setattr(Stride, "take", lambda stride, steps: strides.append(stride) or take(stride, steps))
    runs = []
    for observed in (True, False):
        bench = plant(nodes, devices)
        bench.step_observers += [lambda: None] * observed
        looks.clear()
        for cycle in range(50):
            way = 2.0 * cycle**2 / (cycle + 9)
            bench.advance({"slide.setpoint": 2 * way, "arm_0.setpoint": 1.3 * way})
        runs.append(looks.copy())
    assert len(strides) > len(set(strides)) > 20  # some were resumed
    assert runs[0] == runs[1]
