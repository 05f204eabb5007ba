"""A file can gain detail without harm to the scenes that build on it."""

import pytest

from plantsim import InputError, Simulation, load_scene
from plantsim.scene.files import bundled_scenes

RAIL = """
parameters: {travel: [0, 100]}
nodes:
  - {name: slide, joint: {type: prismatic, axis: [1, 0, 0], limits: $travel}, shapes: [{box: [10, 10, 10]}]}
  - {name: rail, visual: [{box: ["$(travel[1])", 10, 10]}]}
"""


def test_scenery_gives_its_name_to_a_node_of_another_file(load):
    scene = load("""
        include: drill-saw-line
        nodes:
          - {name: guards, position: [0, 9000, 0], shapes: [{box: [10, 10, 10]}]}
          - {name: saw_base, position: [0, 9100, 0], shapes: [{box: [10, 10, 10]}]}
          - {name: cabinets, visual: [{sphere: 5}]}
        must_not_touch: [[guards, saw_base]]
    """)
    assert [side.nodes[0].place.line for side in scene.must_not_touch[-1]] == [4, 5]
    assert [len(scene.nodes[name].visuals) for name in ("guards", "saw_base", "cabinets")] == [1, 1, 1]
    assert all(len(scene.nodes[f"{name}~2"].visuals) > 0 for name in ("guards", "saw_base", "cabinets"))
    assert scene.nodes["saw_base~2"].parent.name == "saw"


def test_scenery_gives_way_to_an_earlier_node_too(load):
    scene = load("nodes: [{name: a_rail, mass: 1}, {name: a, include: rail}]", rail=RAIL)
    assert (scene.nodes["a_rail"].given_mass, scene.nodes["a_rail~2"].parent.name) == (1, "a")


@pytest.mark.parametrize("first", ["visual: []", "mass: 1"])
@pytest.mark.parametrize("second", ["visual: []", "mass: 1"])
def test_a_name_twice_in_one_file_is_refused(load, first, second):
    with pytest.raises(InputError, match="there is a node 'a' already"):
        load(f"nodes: [{{name: a, {first}}}, {{name: a, {second}}}]")


def test_patterns_pass_over_scenery_and_names_find_it_last(load):
    scene = load(
        "nodes: [{name: rail, mass: 1}, {name: a, include: rail}]", rail=RAIL + "devices: [{name: x, type: axis}]"
    )
    scope = scene.devices[0].scope
    assert [node.name for node in scope.matching("*")] == ["a_slide"]
    assert scope.matching("r*") == scope.matching("rail") == [scene.nodes["rail"]]
    assert scope.node("a_rail").scenery


@pytest.mark.parametrize(
    ("part", "parameter", "joint", "plain"),
    [("gripper-carriage", "travel", "a_carriage", "a_track"), ("drill-unit", "feed", "a_head", "a_housing")],
)
def test_a_part_takes_an_axis_without_limits(load, part, parameter, joint, plain):
    scene = load(f"nodes: [{{name: a, include: parts/{part}, with: {{{parameter}: null}}}}]")
    assert scene.nodes[joint].joint.limits is None
    assert scene.nodes[plain].visual is None
    assert f"does not fit the parameters: '$({parameter}[" in scene.warnings[0]
    assert not Simulation(scene, mode="kinematics").advance()


def test_views_that_do_not_fit_the_parameters_are_left_out(load):
    scene = load("include: drill-saw-line\nwith: {gripper_start: null}")
    assert (scene.views, "'views' is left out" in scene.warnings[-1]) == ({}, True)


def test_a_fault_in_a_visual_is_an_error_unless_parameters_were_passed_to_it(load):
    with pytest.raises(InputError, match="travel is not a list"):
        load("nodes: [{name: a, include: rail}]", rail=RAIL.replace("[0, 100]", "7").replace("$travel", "null"))
    with pytest.raises(InputError, match="must be a number"):
        load("nodes: [{name: a, include: rail, with: {travel: [0, 1]}}]", rail=RAIL.replace("$(travel[1])", "x"))


@pytest.mark.parametrize("name", bundled_scenes())
def test_no_visual_of_a_bundled_scene_is_left_out(name):
    assert load_scene(name).warnings == []


def test_copies_are_drawn_by_their_own_parameters(load):
    scene = load(
        """
        nodes:
          - {name: a, repeat: 2, include: rail, with: {travel: [0, $(100 + i)]}}
          - {name: b, repeat: 2, visual: [{box: [$(200 + i), 1, 1]}]}
        """,
        rail=RAIL,
    )
    lengths = [scene.nodes[name].visual[0].shape.size[0] for name in ("a_0_rail", "a_1_rail", "b_0", "b_1")]
    assert lengths == pytest.approx([0.1, 0.101, 0.2, 0.201])


def test_changed_files_are_read_anew(load, tmp_path):
    for size in (1, 2):
        (tmp_path / "m.obj").write_text(f"v 0 0 0\nv {size} 0 0\nv 0 1 0\nf 1 2 3\n")
        node = load(f"nodes: [{{name: a, mass: {size}, visual: [mesh: m.obj]}}]").nodes["a"]
        assert (node.given_mass, node.visual[0].shape.data.vertices.max()) == (size, size / 1000)
