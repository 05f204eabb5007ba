import numpy as np
import pytest

TABLE = "{name: table, position: [0, 0, -50], shapes: [{box: [4000, 1000, 100]}]}"
MASS = r"mass: ([\d.]+)"
LOAD = "{name: load, free: true, position: [20, 10, 200], mass: 1000, shapes: [{box: [1600, 400, 200]}]}"
ROLLERS = (
    "{name: light, repeat: {count: 5, step: [500, 0, 0]}, position: [-600, 0, 50], mass: <mass>, "
    "joint: {type: revolute, axis: [0, 1, 0]}, shapes: [{cylinder: [50, 600], rotation: [90, 0, 0]}]}"
)


def light(more, size=(600, 300, 100)):
    return f"{{name: light, position: [0, 0, 50], mass: <mass>, shapes: [{{box: {list(size)}}}], {more}}}"


# Nodes, devices, too light a mass, the command, and where the load should be after 0.7 s.
CASES = {
    "pile": ([TABLE, light("free: true"), LOAD], [], 0.1, {}, [20, 10, 200]),
    "lift": (
        [light("joint: {type: prismatic, axis: [0, 0, 1]}"), LOAD],
        ["{name: d, type: axis, joint: light, mode: profile}"],
        0.01,
        {"d.setpoint": 50.0},
        [20, 10, 250],
    ),
    "belt": (
        [light("joint: {type: prismatic, axis: [1, 0, 0], endless: true}", (4000, 600, 100)), LOAD],
        ["{name: d, type: belt_conveyor, belt: light}"],
        0.01,
        {"d.run": True},
        [245, 10, 200],
    ),
    "rollers": (
        [ROLLERS, LOAD],
        ["{name: d, type: roller_way, rollers: light_*}"],
        0.01,
        {"d.run": True},
        [245, 10, 200],
    ),
    "chain": (
        [
            "{name: light, joint: {type: prismatic, axis: [1, 0, 0]}, mass: <mass>, children: "
            "[{name: load, joint: {type: prismatic, axis: [1, 0, 0]}, mass: 1000}]}"
        ],
        ["{name: d, type: axis, joint: light, mode: profile}", "{name: e, type: axis, joint: load}"],
        0.001,
        {"d.setpoint": 50.0},
        [50, 0, 0],
    ),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.long
def test_too_light_a_body_is_found_goes_wrong_and_is_mended(patient, case):
    """The doctor's bounds are where the error reaches about 1 mm."""
    nodes, devices, mass, command, goal = CASES[case]
    scene = patient(nodes, devices)
    mended = scene.mend("mass_ratio", MASS, mass=mass)
    assert scene.findings(mass=mended) == []
    for given, right in ((mass, False), (mended, True)):
        plant = scene.start(mass=given)
        plant.run(0.7, command)
        assert (not plant.alarms and np.linalg.norm(plant.at("load") - goal) < 1.5) == right


def test_five_tonnes_on_rollers_of_20_kg_are_fine(patient):
    beam = "{name: beam, free: true, position: [-350, 0, 300], mass: 5000, shapes: [{box: [900, 500, 400]}]}"
    assert patient([ROLLERS, beam], ["{name: d, type: roller_way, rollers: light_*}"]).findings(mass=20) == []


@pytest.mark.parametrize(("axis", "kinds"), [([0, 1, 0], []), ([1, 0, 0], ["mass_ratio"])])
def test_a_link_without_mass_matters_only_between_drives_in_line(patient, axis, kinds):
    nodes = [
        "{name: a, joint: {type: prismatic, axis: [1, 0, 0]}, children: "
        f"[{{name: b, joint: {{type: prismatic, axis: {axis}}}, mass: 1000}}]}}"
    ]
    scene = patient(nodes, ["{name: x, type: axis, joint: a}", "{name: y, type: axis, joint: b}"])
    assert [finding["kind"] for finding in scene.findings()] == kinds


def test_a_joint_without_mass(patient):
    scene = patient(
        ["{name: a, joint: {type: prismatic, axis: [0, 0, 1]}, <more>}"], ["{name: z, type: axis, joint: a}"]
    )
    assert scene.findings(more=scene.mend("no_mass", "'(mass: .*)'", more="")) == []
    unmended = scene.start(more="")
    unmended.run(0.1)
    assert unmended["z.force"] == pytest.approx(0.001 * 9.81, rel=0.01)
