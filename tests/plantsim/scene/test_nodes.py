from functools import partial
from math import pi

import numpy as np
import pytest
import trimesh

from plantsim import InputError, Simulation, load_scene, pose
from plantsim.geometry.convex import Cylinder
from plantsim.scene.model import Material

exactly = partial(pytest.approx, rel=1e-9, abs=1e-12)  # closed forms, so only rounding differs

ARM = """
    nodes:
      - name: base
        position: [1000, 0, 0]
        rotation: [0, 0, 90]
        children:
          - name: arm
            position: [200, 0, 0]
            rotation: [90, 0, 0]
            joint: {type: revolute, axis: [0, 0, 2], limits: [-90, 180], start: 90}
            children:
              - {name: tip, position: [30, 0, 5]}
              - name: fixed_in_world
                frame: world
                position: [1, 2, 3]
                joint: {type: prismatic, axis: [1, 0, 0], start: 10}
"""


@pytest.mark.parametrize(("units", "metres"), [("mm", 0.001), ("m", 1), ("inch", 0.0254), ("MM", 0.001)])
def test_units_scale_lengths_and_nothing_else(load, units, metres):
    scene = load(f"""
        units: {units}
        gravity: [0, 0, -1.6]
        nodes:
          - name: a
            position: [1, 2, 3]
            joint: {{type: prismatic, axis: [3, 4, 0], limits: [-5, 10], start: 5, max_force: 7}}
            shapes: [{{box: [1, 2, 3]}}]
    """)
    node = scene.nodes["a"]
    assert scene.world_pose("a")[:3, 3] == exactly(np.array([4, 6, 3]) * metres)
    assert node.joint.limits == exactly((-5 * metres, 10 * metres))
    assert node.inertial.mass == exactly(6 * metres**3 * 7850)
    assert (node.joint.max_force, scene.gravity) == (7, (0, 0, -1.6))


def test_rotations_and_joints_nest(load):
    scene = load(ARM)
    assert scene.world_pose("tip")[:3, 3] == exactly([1.005, 0.2, 0.03])
    assert scene.nodes["arm"].joint.limits == exactly((-pi / 2, pi))
    assert scene.world_pose("fixed_in_world") == exactly(pose((0.011, 0.002, 0.003)))


def test_a_world_pose_can_be_set_and_carries_the_children(load):
    scene, target = load(ARM), pose((1, 2, 3), (0.1, 0.2, 0.3))
    scene.set_world_pose("arm", target)
    with Simulation(scene, "kinematics") as simulation:
        assert simulation.world_pose("arm") == exactly(target)
        assert simulation.world_pose("tip") == exactly(target @ pose((0.03, 0, 0.005)))


def test_a_pose_typed_to_six_digits_is_made_exact(load):
    scene = load(ARM)
    scene.set_world_pose("tip", pose(rotation=(1, 2, 3)).round(6).tolist())
    rotation = scene.world_pose("tip")[:3, :3]
    assert rotation @ rotation.T == exactly(np.eye(3))


@pytest.mark.parametrize(
    "matrix", [np.eye(3), np.diag([2, 1, 1, 1]), np.diag([-1, 1, 1, 1]), pose((1, 0, 0)).T, np.eye(4) * np.nan, "up"]
)
def test_a_pose_must_be_rigid(load, matrix):
    with pytest.raises(InputError, match="4 x 4"):
        load(ARM).set_world_pose("arm", matrix)


@pytest.mark.parametrize(
    ("shape", "volume", "centre"),
    [
        ("box: [1, 2, 3], position: [1, 0, 0]", 6, (1, 0, 0)),
        ("sphere: 3", 36 * pi, (0, 0, 0)),
        ("cylinder: [2, 5]", 20 * pi, (0, 0, 0)),
        ("cylinder: {length: 5, radius: 2}", 20 * pi, (0, 0, 0)),
        ("capsule: [3, 1]", 45 * pi, (0, 0, 0)),
        ("hull: [[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 12]], rotation: [0, 0, 90]", 32, (-1, 1, 3)),
        ("section: {code: u, height: 6, width: 3, flange: 1, web: 1, length: 2}", 20, (0, 0, -0.4)),
    ],
)
def test_each_kind_of_shape_is_weighed(load, shape, volume, centre):
    inertial = load(f"units: m\nnodes: [{{name: a, shapes: [{{{shape}}}]}}]").nodes["a"].inertial
    assert inertial.mass == exactly(7850 * volume)
    assert inertial.centre == exactly(centre)


def test_a_given_mass_scales_the_inertia_and_collision_shapes_weigh_only_alone(load):
    nodes = load("""
        units: m
        nodes:
          - {name: scaled, mass: 12, shapes: [{box: [1, 2, 3]}], collision: [{cylinder: [5, 5]}]}
          - {name: given, mass: 2, centre: [1, 0, 0], inertia: [3, 4, 5]}
          - {name: hidden, collision: [{box: [1, 1, 1]}]}
          - {name: ghost, shapes: [{box: [1, 1, 1]}], collision: []}
    """).nodes
    assert nodes["scaled"].inertial.inertia == exactly(np.diag([13, 10, 5]))
    assert [type(shape) for shape in nodes["scaled"].collision] == [Cylinder]
    assert (nodes["given"].inertial.centre[0], nodes["given"].inertial.inertia[1, 1]) == (1, 4)
    assert (nodes["hidden"].inertial.mass, nodes["ghost"].inertial.mass, nodes["ghost"].collision) == (7850, 7850, ())


def test_materials_are_inherited_and_the_scenes_steel_is_the_default(load):
    scene = load("""
        materials: {steel: {density: 8000, friction: 0.1}, wood: {density: 500}}
        nodes: [{name: a}, {name: b, material: wood, children: [{name: c}, {name: d, material: steel}]}]
    """)
    assert [node.material.density for node in scene.nodes.values()] == [8000, 500, 500, 8000]
    assert scene.steel == Material(8000, 0.1, 0)


@pytest.mark.parametrize(
    ("file", "keys", "metres"),
    [("a b.stl", "", 0.001), ("ä.obj", ", units: inch", 0.0254), ("a.glb", "", 1), ("a.glb", ", scale: 2", 2)],
)
def test_meshes_have_the_units_of_the_scene_or_their_own(load, tmp_path, file, keys, metres):
    (tmp_path / "cad").mkdir()
    trimesh.creation.box((1, 2, 3)).apply_translation((4, 0, 0)).export(tmp_path / "cad" / file)
    scene = load(f"nodes: [{{name: a, shapes: [{{mesh: cad\\{file}{keys}}}]}}]")
    node = scene.nodes["a"]
    assert node.inertial.mass == exactly(7850 * 6 * metres**3)
    assert node.inertial.centre == exactly(np.array([4, 0, 0]) * metres)
    assert node.collision[0].inertial().centre == exactly(node.inertial.centre)
    assert scene.warnings == []


@pytest.mark.parametrize("key", ["shapes", "collision"])
def test_meshes_that_weigh_or_collide_unlike_they_look_warn(load, tmp_path, key):
    box = trimesh.creation.box((100, 100, 100))
    trimesh.Trimesh(box.vertices, box.faces[1:]).export(tmp_path / "open.stl")
    trimesh.creation.annulus(40, 50, 10).export(tmp_path / "ring.stl")
    scene = load(f"nodes:\n- {{name: a, {key}: [mesh: open.stl]}}\n- {{name: b, {key}: [mesh: ring.stl]}}")
    assert scene.nodes["a"].inertial.mass == exactly(7.85)
    assert "main.yaml:3: a mesh is not closed" in scene.warnings[0]
    assert "main.yaml:4: a mesh collides as its convex hull" in scene.warnings[1]


def test_a_vanishing_number_is_zero(load):
    assert load("gravity: [0, 0, 1e-300]").gravity == (0, 0, 0)


def test_a_joint_that_cannot_start_at_zero_says_so(load):
    scene = load(
        "nodes: [{name: a, joint: {type: prismatic, axis: [1, 0, 0], limits: [5, 9]}}, {name: b, joint: fixed}]"
    )
    assert (scene.nodes["a"].joint.start, scene.nodes["b"].joint) == (0.005, None)
    assert "starts at 5" in scene.warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scene_is_read_as_people_save_it(tmp_path, encoding):
    text = """FORMAT: 1
Description: costs 5 $
Nodes:
  - Name: Träger
    Position:\t["1,5", 1e3, 010]
    Joint: {Type: Prismatic, Axis: [0, 0, 1]}
  - &shared {name: 007, mass: 2}
  - {<<: *shared, name: no}
"""
    (tmp_path / "a.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    scene = load_scene(tmp_path / "a.yaml")
    assert list(scene.nodes) == ["Träger", "007", "no"]
    assert scene.world_pose("Träger")[:3, 3] == exactly([0.0015, 1, 0.01])
    assert scene.nodes["no"].inertial.mass == exactly(2)
