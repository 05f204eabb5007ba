"""Each mend is applied as it is worded, and must give the scene that was meant."""

import pytest
import trimesh

WRITE = r"write '(.*?)'"


@pytest.mark.parametrize(("scale", "wrong"), [(0.001, ""), (1, "units: m")])
def test_a_whole_file_in_the_wrong_unit(patient, scale, wrong):
    nodes = [
        f"{{name: table, position: [0, 0, {-50 * scale}], shapes: [{{box: {[2000 * scale] * 2 + [100 * scale]}}}]}}",
        f"{{name: block, free: true, position: [0, 0, {50 * scale}], shapes: [{{box: {[100 * scale] * 3}}}]}}",
    ]
    scene = patient(nodes, more="<units>")
    mend = scene.mend("wrong_length", WRITE, units=wrong)
    assert scene.findings(units=mend) == []
    assert scene.start(units=mend).parts[0].mass == pytest.approx(7.85)


def test_an_included_file_that_names_no_unit(patient, tmp_path):
    (tmp_path / "post.yaml").write_text("format: 1\nnodes:\n  - {name: leg, shapes: [{box: [0.1, 0.1, 2]}]}\n")
    finding = patient(["{name: a, include: post.yaml}"], more="units: m").only("wrong_length")
    assert finding["place"] == {"file": str(tmp_path / "post.yaml"), "line": 3}
    assert "'units: m'" in finding["mend"]


@pytest.mark.parametrize(("size", "units"), [(0.3, "mm"), (300, "m")])
def test_a_mesh_in_the_wrong_unit(patient, tmp_path, size, units):
    trimesh.creation.box((size, size, size / 3)).export(tmp_path / "part.stl")
    scene = patient(["{name: a, shapes: [{mesh: part.stl, <more>}]}"], more=f"units: {units}")
    mend = scene.mend("wrong_length", WRITE, more="")
    assert scene.findings(more=mend) == []
    assert scene.start(more=mend).scene.nodes["a"].inertial.mass == pytest.approx(0.009 * 7850)


def test_a_marker_beside_large_meshes_is_no_fault(patient, tmp_path):
    trimesh.creation.box((600, 400, 200)).export(tmp_path / "arm.stl")
    marker = "{name: tool, position: [0, 0, 500], shapes: [{box: [1, 1, 1]}]}"
    assert patient(["{name: arm, shapes: [{mesh: arm.stl}]}", marker]).findings() == []
    assert "look like m" in patient([marker]).only("wrong_length")["message"]


def test_one_node_in_metres(patient):
    nodes = ["{name: a, shapes: [{box: [900, 900, 90]}]}", "{name: b, shapes: [{box: <size>}]}"]
    assert patient(nodes).only("wrong_length", size=[0.2, 0.2, 0.1])["nodes"] == ["b"]
    assert patient(nodes).findings(size=[200, 200, 0.1]) == []


def test_a_ground_of_a_kilometre_is_no_fault(patient):
    nodes = [
        "{name: ground, position: [0, 0, -0.5], shapes: [{box: [1000, 1000, 1]}]}",
        "{name: ball, free: true, position: [0, 0, 0.005], shapes: [{sphere: 0.005}]}",
    ]
    assert patient(nodes, more="units: m").findings() == []


@pytest.mark.parametrize(
    ("units", "sizes", "warns"),
    [
        ("mm", [[20, 10, 0.1], [12, 0.2, 0.2]], True),
        ("m", [[100, 60, 0.2], [80, 0.3, 0.5], [1.6, 1.6, 1]], False),
        ("m", [[2000, 1000, 1]], True),
        ("mm", [[80, 60, 2], [2, 2, 2]], False),
    ],
    ids=["beams in m", "a hall", "a sheet in mm", "small parts on a tray"],
)
def test_long_and_small_things(patient, units, sizes, warns):
    nodes = [f"{{name: n{i}, repeat: {1 + 5 * i}, shapes: [{{box: {size}}}]}}" for i, size in enumerate(sizes)]
    assert [finding["kind"] for finding in patient(nodes, more=f"units: {units}").findings()] == [
        "wrong_length"
    ] * warns


def test_a_sections_length_in_metres(patient):
    scene = patient(
        ["{name: a, shapes: [{section: {code: I, height: 300, width: 150, flange: 11, web: 7, <length>}}]}"]
    )
    assert scene.mend("wrong_length", WRITE, length="length: 12") == "length: 12000"
    assert scene.findings(length="length: 50") == []


def test_a_stroke_or_a_position_in_mm_in_a_file_in_metres(patient):
    nodes = [
        "{name: a, joint: {type: prismatic, axis: [1, 0, 0], <limits>}, shapes: [{box: [2, 2, 0.1]}]}",
        "{name: b, free: true, position: [0, 0, <z>], shapes: [{box: [0.1, 0.1, 0.1]}]}",
    ]
    scene = patient(nodes, ["{name: x, type: axis, joint: a}"], "units: m")
    assert scene.mend("wrong_length", WRITE, limits="limits: [0, 1500]", z=0.1) == "limits: [0, 1.5]"
    assert scene.only("wrong_length", limits="limits: [0, 120]", z=100)["nodes"] == ["b"]
    assert scene.findings(limits="limits: [0, 120]", z=5) == []


@pytest.mark.parametrize(
    ("cycle", "mend"), [(10, "write 'cycle: 0.01'"), (2.5, "write 'cycle: 0.0025' and 'step: 0.0025'")]
)
def test_a_cycle_in_milliseconds(patient, cycle, mend):
    assert patient(["{name: a}"], more=f"cycle: {cycle}").only("wrong_time")["mend"] == mend


def test_a_delay_in_milliseconds(patient):
    scene = patient(["{name: a}"], ["{name: eye, type: light_barrier, from: [0, 0, 0], to: [0, 900, 0], <delay>}"])
    assert scene.mend("wrong_time", WRITE, delay="delay: 5") == "delay: 0.005"
    assert scene.findings(delay="delay: 1") == []


def test_gravity_that_points_up(patient):
    nodes = [
        "{name: a, shapes: [{box: [900, 900, 20]}]}",
        "{name: b, free: true, position: [0, 0, 60], shapes: [{sphere: 50}]}",
    ]
    scene = patient(nodes, more="<gravity>")
    assert scene.findings(gravity=scene.mend("no_support", r"as in '(.*)'", gravity="gravity: [0, 0, 9.81]")) == []


SLIDE = (
    "{name: a, joint: {type: prismatic, axis: [1, 0, 0], <joint>}, shapes: [{box: [100, 100, 100], <shape>}], <node>}"
)
ARM = SLIDE.replace("prismatic", "revolute")
PART = "{name: a, free: true, shapes: [{box: [100, 100, 100]}], <node>}"


@pytest.mark.parametrize(
    ("kind", "node", "blank", "wrong", "meant"),
    [
        ("wrong_length", SLIDE, "joint", "limits: [-0.2, 1.5]", "limits: [-200, 1500]"),
        ("wrong_mass", PART, "material", "density: 7.85", "density: 7850"),
        ("wrong_mass", PART, "material", "density: 2.7e-6", "density: 2700"),
        ("wrong_mass", PART, "material", "density: 7.85e-9", "density: 7850"),
        ("wrong_mass", PART, "node", "mass: 7850", "mass: 7.85"),
        ("wrong_mass", PART, "node", "mass: 0.0006", "mass: 0.6"),
        ("wrong_mass", PART, "node", "inertia: [13000, 13000, 13000]", "inertia: [0.013, 0.013, 0.013]"),
        ("wrong_mass", PART, "node", "inertia: [2e4, 2e4, 2e4, 0, 3e3, 0]", "inertia: [0.02, 0.02, 0.02, 0, 0.003, 0]"),
        ("wrong_angle", SLIDE, "node", "rotation: [0, 0, 1.57]", "rotation: [0, 0, 90]"),
        ("wrong_angle", SLIDE, "shape", "rotation: [-1.5708, 0, 0.785]", "rotation: [-90, 0, 45]"),
        ("wrong_angle", ARM, "joint", "limits: [-3.14, 3.14]", "limits: [-180, 180]"),
        ("wrong_speed", SLIDE, "axis", "max_velocity: 0.5", "max_velocity: 500"),
        ("wrong_speed", SLIDE, "axis", "max_velocity: 60000", "max_velocity: 1000"),
        ("wrong_speed", SLIDE, "axis", "max_acceleration: 2", "max_acceleration: 2000"),
    ],
)
def test_a_value_in_the_wrong_unit(patient, kind, node, blank, wrong, meant):
    devices = [] if node == PART else ["{name: x, type: axis, joint: a, <axis>}"]
    scene = patient([node], devices, "gravity: [0, 0, 0]\nmaterials: {steel: {<material>}}")
    empty = dict.fromkeys(("joint", "shape", "node", "axis", "material"), "")
    assert scene.mend(kind, WRITE, **empty | {blank: wrong}) == meant
    assert scene.findings(**empty | {blank: meant}) == []


def test_a_conveyor_in_mm_per_second_in_a_file_in_metres(patient):
    band = "{name: a, joint: {type: prismatic, axis: [1, 0, 0], endless: true}, shapes: [{box: [3, 0.5, 0.02]}]}"
    scene = patient([band], ["{name: d, type: belt_conveyor, belt: a, <speed>}"], "units: m")
    assert scene.mend("wrong_speed", WRITE, speed="speed: 80") == "speed: 0.08"


@pytest.mark.parametrize("rotation", [[0, 1.5, 0], [0, 3, 0], [0.5, 0, 1], [90, 0, 1.57]])
def test_small_angles_that_people_mean(patient, rotation):
    assert patient([f"{{name: a, rotation: {rotation}, shapes: [{{box: [900, 90, 9]}}]}}"]).findings() == []
