"""Light barriers and limit switches."""

import pytest

from plantsim import InputError

X = "{name: x, type: axis, joint: slide}"
EYE = "{name: eye, type: light_barrier, from: [300, -400, 0], to: [300, 400, 0]}"
WEIGHTLESS = "gravity: [0, 0, 0]"
EDGE = 0.002  # mm on either side of an edge: ten times the position loop's dead band


def slide(shape="box: [100, 100, 100]"):
    return f"{{name: slide, mass: 5, joint: {{type: prismatic, axis: [1, 0, 0]}}, shapes: [{{{shape}}}]}}"


def readings(bench, axis, signal, positions):
    found = []
    for position in positions:
        bench.move(axis, position, 0.2)
        found.append(bench[signal])
    return found


@pytest.mark.parametrize(
    "shape",
    [
        "box: [100, 100, 100]",
        "sphere: 50",
        "cylinder: [50, 80]",
        "hull: [[-50, 0, 0], [50, 0, 0], [0, 40, -30], [0, -40, -30], [0, 0, 30]]",
    ],
)
def test_a_barrier_switches_at_the_true_edges(plant, mode, shape):
    bench = plant([slide(shape)], [X, EYE], mode=mode)
    positions = [250 - EDGE, 250 + EDGE, 350 - EDGE, 350 + EDGE, 2000, 300, 0]
    assert readings(bench, "x", "eye.blocked", positions) == [False, True, True, False, False, True, False]


@pytest.mark.parametrize("size", [[100, 100, 100], [2000, 2000, 2000]], ids=["across", "buried"])
@pytest.mark.parametrize("free", [False, True])
def test_a_barrier_is_blocked_from_the_start(plant, mode, size, free):
    bench = plant([f"{{name: a, free: {free}, position: [300, 0, 0], shapes: [{{box: {size}}}]}}"], [EYE], mode=mode)
    assert bench["eye.blocked"]


def test_a_falling_part_blocks_a_barrier_while_it_passes(plant):
    bench = plant(["{name: a, free: true, position: [300, 0, 1000], shapes: [{box: [100, 100, 200]}]}"], [EYE])
    blocked = bench.trace("eye.blocked", 1)
    assert [index + 1 for index, value in enumerate(blocked) if value] == [43, 44, 45, 46, 47]  # 0.428 to 0.473 s


def test_a_barrier_on_a_slide_ignores_its_own_node(plant, mode):
    post = "{name: post, position: [300, 300, 0], shapes: [{box: [100, 100, 100]}]}"
    eye = "{name: eye, type: light_barrier, node: slide, from: [0, 0, 0], to: [0, 400, 0]}"
    bench = plant([slide(), post], [X, eye], mode=mode)
    assert readings(bench, "x", "eye.blocked", [0, 250 - EDGE, 250 + EDGE, 350 + EDGE]) == [False, False, True, False]


@pytest.mark.parametrize("hub", ["shapes: [{box: [40, 40, 40]}]", "shapes: [{cylinder: [50, 20]}]", "mass: 1"])
def test_a_barrier_that_reaches_far_beyond_its_turning_node(plant, mode, hub):
    nodes = [
        f"{{name: hub, joint: {{type: revolute, axis: [0, 0, 1]}}, {hub}}}",
        "{name: post, position: [0, 2000, 0], shapes: [{box: [100, 100, 100]}]}",
    ]
    eye = "{name: eye, type: light_barrier, node: hub, from: [100, 0, 0], to: [3000, 0, 0]}"
    bench = plant(nodes, ["{name: c, type: axis, joint: hub}", eye], mode=mode)
    # The post's near corners lie at 90 ± 1.4688 degrees.
    assert readings(bench, "c", "eye.blocked", [88.53, 88.54, 91.46, 91.47]) == [False, True, True, False]


def test_a_barrier_that_reaches_far_beyond_its_free_body(plant):
    wheel = """{name: probe, free: true, mass: 1, shapes: [{sphere: 50}], children: [
        {name: wheel, mass: 1, joint: {type: revolute, axis: [0, 0, 1]}, shapes: [{sphere: 50}]}]}"""
    post = "{name: post, position: [0, 2000, 0], shapes: [{box: [100, 100, 100]}]}"
    eye = "{name: eye, type: light_barrier, node: probe, from: [100, 0, 0], to: [3000, 0, 0]}"
    bench = plant([wheel, post], ["{name: c, type: axis, joint: wheel}", eye], WEIGHTLESS)
    # The probe turns back by half of what its wheel turns against it.
    assert readings(bench, "c", "eye.blocked", [-170, -180, -190]) == [False, True, False]


def test_cam_switches(plant, mode):
    cams = [
        f"{{name: {name}, type: limit_switch, joint: slide, {where}}}"
        for name, where in (("home", "below: 0"), ("end", "above: 500"), ("zone", "above: 100, below: 200"))
    ]
    bench = plant([slide()], [*cams, X], mode=mode)
    assert bench["home.pressed"]
    for position, pressed in [(EDGE, []), (150, ["zone"]), (201, []), (500 + EDGE, ["end"]), (-5, ["home"])]:
        bench.run(0.3)
        bench.move("x", position)
        assert [name for name in ("home", "end", "zone") if bench[f"{name}.pressed"]] == pressed


def test_a_cam_on_a_passive_rotary_joint_is_in_degrees(plant):
    arm = """{name: arm, joint: {type: revolute, axis: [0, 1, 0], limits: [0, 60]},
        shapes: [{sphere: 20, position: [200, 0, 0]}]}"""
    bench = plant([arm], ["{name: down, type: limit_switch, joint: arm, above: 59}"])
    bench.run(0.15)
    assert not bench["down.pressed"]
    bench.run(0.15)
    assert bench["down.pressed"]


@pytest.mark.parametrize(("senses", "pressed"), [("", False), ("senses: slide", True)])
def test_a_lever_feels_only_the_nodes_that_it_is_told_of(plant, mode, senses, pressed):
    lever = f"{{name: s, type: limit_switch, from: [300, -400, 0], to: [300, 400, 0], {senses}}}"
    bench = plant([slide()], [X, lever], mode=mode)
    assert readings(bench, "x", "s.pressed", [250 - EDGE, 250 + EDGE]) == [False, pressed]


def test_a_lever_on_a_slide_feels_a_part(plant, mode):
    part = "{name: part, free: true, position: [300, 300, 0], shapes: [{box: [100, 100, 100]}]}"
    lever = "{name: s, type: limit_switch, node: slide, from: [0, 0, 0], to: [0, 400, 0]}"
    bench = plant([slide(), part], [X, lever], WEIGHTLESS, mode)
    assert readings(bench, "x", "s.pressed", [250 - EDGE, 250 + EDGE, 400]) == [False, True, False]


@pytest.mark.parametrize(
    ("device", "message"),
    [
        ("type: limit_switch, joint: slide", "give either"),
        ("type: limit_switch, joint: slide, above: 1, from: [0, 0, 0], to: [1, 0, 0]", "give either"),
        ("type: limit_switch, joint: slide, above: 5, below: 1", "two switches"),
        ("type: light_barrier, from: [1, 0, 0], to: [1, 0, 0]", "ends where it starts"),
        ("type: light_barier", "did you mean 'light_barrier'"),
    ],
)
def test_a_sensor_that_makes_no_sense_is_refused_with_its_line(plant, device, message):
    with pytest.raises(InputError, match=f":6: .*{message}"):
        plant([slide()], [f"{{name: s, {device}}}"])
