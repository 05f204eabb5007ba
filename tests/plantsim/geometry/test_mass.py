from math import pi

import numpy as np
import pytest
import trimesh

from plantsim.geometry import solid
from plantsim.geometry.compound import inertial_of
from plantsim.geometry.convex import Box, Capsule, Cylinder, hull_of
from plantsim.geometry.mesh import Mesh, MeshData
from plantsim.geometry.section import Bar, Section
from plantsim.geometry.transform import pose, translation

ROUNDING = 1e-9
SOMEWHERE = pose((30, -2, 1), (0.3, -0.8, 2.0))


def assert_same(inertial, mass, centre, inertia, rel=ROUNDING):
    assert inertial.mass == pytest.approx(mass, rel=rel)
    assert inertial.centre == pytest.approx(centre, abs=rel)
    assert inertial.inertia == pytest.approx(inertia, abs=rel * np.abs(inertia).max())


@pytest.mark.parametrize(
    ("shape", "radius_at"),
    [
        (Cylinder(0.2, 1.4), lambda z: np.full_like(z, 0.2)),
        (Capsule(0.7), lambda z: np.sqrt(0.49 - z**2)),
        (Capsule(0.3, 0.8), lambda z: np.sqrt(0.09 - np.maximum(np.abs(z) - 0.4, 0) ** 2)),
    ],
)
def test_round_shapes_equal_a_stack_of_discs(shape, radius_at):
    thickness = 1.4 / 14_000
    z = np.arange(-0.7 + thickness / 2, 0.7, thickness)
    squares = radius_at(z) ** 2
    discs = pi * squares * thickness
    across, axial = discs @ (squares / 4 + z**2), discs @ squares / 2
    rotation = SOMEWHERE[:3, :3]
    inertia = rotation @ np.diag([across, across, axial]) @ rotation.T
    # The midpoint rule's error falls with the square of the number of discs.
    assert_same(shape.moved(SOMEWHERE).inertial(), discs.sum(), SOMEWHERE[:3, 3], inertia, rel=1e-7)


def test_boxes_hulls_and_meshes_agree_with_another_library():
    points = np.random.default_rng(0).normal(size=(30, 3))
    hull, ring = hull_of(points), trimesh.creation.annulus(0.3, 0.5, 0.2)
    for shape, mesh in [
        (Box((1, 2, 3)), trimesh.creation.box((1, 2, 3))),
        (hull, trimesh.Trimesh(hull.vertices, hull.triangles).apply_transform(hull.pose)),
        (Mesh(MeshData(np.array(ring.vertices), np.array(ring.faces), None)), ring),
    ]:
        mesh.apply_transform(SOMEWHERE)
        assert_same(shape.moved(SOMEWHERE).inertial(), mesh.volume, mesh.center_mass, mesh.moment_inertia)


def test_points_in_a_slanted_plane_have_no_hull():
    points = np.random.default_rng(0).normal(size=(30, 2)) @ SOMEWHERE[:2, :3] * 10
    assert hull_of(points) is None


def test_overlapping_boxes_weigh_as_their_union():
    boxes = [Box((2, 1, 1), pose=translation((x, 0, 0))) for x in (0, 1, 1, 2)]
    assert_same(inertial_of(boxes), 4, (1, 0, 0), np.diag([2, 17, 17]) / 3)


def test_bodies_apart_follow_the_parallel_axis_theorem():
    cubes = [Box((1, 1, 1), pose=translation((x, x, 0))) for x in (0, 2)]
    assert_same(inertial_of(cubes), 2, (1, 1, 0), np.eye(3) / 3 + [[2, -2, 0], [-2, 2, 0], [0, 0, 4]])


@pytest.mark.parametrize("shape", [Capsule(0.4), Capsule(0.2, 0.5), Cylinder(0.4, 0.9)])
def test_a_round_shape_inside_another_adds_no_mass(shape):
    assert inertial_of([Box((1, 1, 1)), shape]).mass == pytest.approx(1, rel=ROUNDING)
    assert inertial_of([shape] * 5).mass == pytest.approx(shape.inertial().mass, rel=ROUNDING)


def test_crossing_round_shapes_match_their_closed_forms():
    cross = [Cylinder(1, 4), Cylinder(1, 4, pose=pose(rotation=(pi / 2, 0, 0)))]
    balls = [Capsule(1), Capsule(1, pose=translation((1, 0, 0)))]
    # The shared volume, a fifth of the whole, comes from facets that are within 0.5% of it.
    assert inertial_of(cross).mass == pytest.approx(8 * pi - 16 / 3, rel=1e-3)
    assert inertial_of(balls).mass == pytest.approx(8 / 3 * pi - 5 / 12 * pi, rel=1e-3)


def cube(size, x, inside_out=False):
    mesh = trimesh.creation.box([size] * 3).apply_translation((x, 0, 0))
    return np.array(mesh.triangles)[:, :: -1 if inside_out else 1]


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize(
    ("cubes", "volume"),
    [
        ([(2, 0)], 8),
        ([(1, 0), (1, 0.5)], 1.5),
        ([(1, 0), (1, 1)], 2),
        ([(1, 0), (1, 0)], 1),
        ([(2, 0), (1, 0)], 8),
        ([(2, 0), (1, 0, True)], 7),
        ([(2, 0), (1, 5, True)], 9),
        ([(1, 0), (1, 5, True)], 2),
        ([(3, 0), (2, 0, True), (1, 0)], 20),
    ],
)
def test_a_mesh_of_several_shells_encloses_their_union_less_the_cavities(cubes, volume, flipped):
    corners = np.concatenate([cube(*each) for each in cubes])[:, :: -1 if flipped else 1]
    vertices, index = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    assert MeshData(vertices, index.reshape(-1, 3), None).enclosed.volume() == pytest.approx(volume, rel=ROUNDING)


def test_the_principal_frame_is_a_rotation_that_makes_the_inertia_diagonal():
    inertial = Box((1, 2, 3), pose=SOMEWHERE).inertial()
    frame, moments = inertial.principal()
    assert moments == pytest.approx([2.5, 5, 6.5], rel=ROUNDING)
    assert np.linalg.det(frame) == pytest.approx(1, rel=ROUNDING)
    assert frame[:3, :3] @ np.diag(moments) @ frame[:3, :3].T == pytest.approx(inertial.inertia, abs=ROUNDING)


@pytest.mark.parametrize(
    ("code", "sizes", "area", "left_out"),
    [
        ("I", (300, 150, 10.7, 7.1, 15), 5381, 0),  # IPE 300
        ("I", (200, 200, 15, 9, 18), 7808, 0),  # HE 200 B
        ("U", (200, 80, 11, 6, 13), 2901, 0),  # UPE 200
        ("L", (100, 100, 10, 10, 12), 1915, (2 - pi / 2) * 6**2),  # L 100 x 10, whose toes are rounded
        ("M", (200, 100, 8, 8, 20), 4324, 0),  # cold-formed 200 x 100 x 8
    ],
)
def test_sections_have_their_catalogue_areas(code, sizes, area, left_out):
    bar = Bar(Section(code, *(size / 1000 for size in sizes)), 6.0)
    assert bar.inertial().mass / 6 * 1e6 == pytest.approx(area + left_out, abs=0.5)  # the tables give whole mm²
    assert np.array(solid.bounds(bar.solid())) == pytest.approx(np.array([[0, 0, 0], [6000, *sizes[:2]]]) / 1000)


@pytest.mark.parametrize("code", "IULM")
def test_a_section_without_fillets_is_exactly_its_collision_walls(code):
    bar = Bar(Section(code, 0.3, 0.15, 0.012, 0.007), 2.0, pose=SOMEWHERE)
    walls = inertial_of(bar.convexes())
    assert_same(bar.inertial(), walls.mass, walls.centre, walls.inertia)
    assert sum(wall.inertial().mass for wall in bar.convexes()) == pytest.approx(walls.mass, rel=ROUNDING)
