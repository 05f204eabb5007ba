from math import pi

import numpy as np
import pytest

from plantsim.geometry.convex import Box, Capsule, Cylinder, hull_of, segment
from plantsim.geometry.distance import Placed, extent, gap, place
from plantsim.geometry.transform import IDENTITY, apply, inverse, pose, translation

ROUNDING = 1e-10  # m, on coordinates of up to 50 m


def any_shape(rng):
    sizes = 10 ** rng.uniform(-2.5, 1.2, 3)
    return [
        lambda: Box((18, 0.003, 0.4)),
        lambda: Box((18, 0.003, 0.003)),
        lambda: Box(tuple(sizes)),
        lambda: Cylinder(sizes[0] / 5, sizes[1]),
        lambda: Capsule(sizes[0] / 5, sizes[1]),
        lambda: Capsule(0.0, sizes[0]),
        lambda: hull_of(rng.normal(size=(12, 3)) * sizes),
    ][rng.integers(7)]()


def any_rotation(rng):
    """Random, square, or a hair off square, where faces and edges are almost parallel."""
    square = rng.integers(4, size=3) * pi / 2
    return pose(rotation=[rng.uniform(-3, 3, 3), square, square + 10 ** rng.uniform(-9, -2, 3)][rng.integers(3)])


def resting(rng, side):
    """A shape that lies wholly on one side of z = 0, and touches the origin with a corner, an edge or a face."""
    shape, rotation = any_shape(rng), any_rotation(rng)
    direction = -side * rotation[2, :3]
    corners = [shape.support(*(direction + 1e-13 * rng.normal(size=3))) for _ in range(3)]
    return shape.moved(rotation @ translation(-apply(shape.pose, rng.dirichlet([1, 1, 1]) @ corners)))


@pytest.mark.parametrize("distance", [0, 1e-6, 1e-4, 0.005])
def test_a_constructed_gap_is_bounded_from_below_within_a_tenth(distance):
    rng = np.random.default_rng(0)
    for trial in range(400):
        to_world = pose(rng.uniform(-30, 30, 3), rng.uniform(-3, 3, 3)) if trial % 2 else IDENTITY
        below = Placed(resting(rng, -1), to_world)
        above = Placed(resting(rng, 1), to_world @ translation((0, 0, distance)))
        assert 0.9 * distance - ROUNDING <= gap([below], [above]) <= distance + ROUNDING


def nearest_in_box(box, point):
    return apply(box.pose, np.clip(apply(inverse(box.pose), point), -np.array(box.half), box.half))


def test_random_boxes_agree_with_alternating_projections():
    rng = np.random.default_rng(1)
    touching = 0
    for _ in range(60):
        one, other = (
            Box(tuple(rng.uniform(0.002, 0.006, 3)), pose=pose(rng.uniform(0, 0.007, 3), rng.uniform(-3, 3, 3)))
            for _ in range(2)
        )
        point = one.pose[:3, 3]
        for _ in range(200):
            point = nearest_in_box(one, nearest_in_box(other, point))
        upper_bound = np.linalg.norm(point - nearest_in_box(other, point))
        found = gap(place([one], IDENTITY), place([other], IDENTITY))
        # After 200 rounds the projections are within 10 µm of the true distance.
        assert 0.9 * upper_bound - 1e-5 <= found <= upper_bound + ROUNDING
        touching += upper_bound < 1e-7
    assert 10 < touching < 50


def test_shapes_that_share_a_point_touch():
    rng = np.random.default_rng(2)
    for _ in range(500):
        shapes = []
        for shape in (any_shape(rng), any_shape(rng)):
            inside = rng.dirichlet([0.3] * 4) @ [shape.support(*rng.normal(size=3)) for _ in range(4)]
            shapes.append([Placed(shape, any_rotation(rng) @ translation(-apply(shape.pose, inside)))])
        assert gap(*shapes) == 0


def test_a_line_in_a_channel_does_not_touch_its_walls():
    walls = place([Box((18, 0.003, 1), pose=translation((0, y, 0))) for y in (-0.0035, 0.0025)], IDENTITY)
    line = place([segment(np.array([-20.0, 0, -0.2]), np.array([20.0, 0, 0.3]))], IDENTITY)
    assert gap(line, walls) == pytest.approx(0.001, abs=ROUNDING)


def test_far_shapes_and_empty_groups():
    ball = place([Capsule(1.0)], IDENTITY)
    assert 0 < gap(ball, place([Capsule(1.0)], translation((3, 4, 0)))) <= 3
    assert gap(ball, []) == np.inf


def test_the_extent_of_a_tilted_cylinder_is_exact():
    low, high = extent(place([Cylinder(1, 4)], pose((5, 0, 0), (0, pi / 6, 0))))
    reach = np.array([1 + 3**0.5 / 2, 1, 3**0.5 + 0.5])
    assert high == pytest.approx(reach + np.array([5, 0, 0]), abs=ROUNDING)
    assert low == pytest.approx(-reach + np.array([5, 0, 0]), abs=ROUNDING)


def test_the_closed_forms_for_square_shapes_agree_with_the_iteration():
    rng = np.random.default_rng(2)
    askew, touching = pose(rotation=(1e-9, 2e-9, 3e-9)), 0
    for _ in range(300):
        sizes = rng.uniform(0.002, 0.008, 3)
        other = [Box(tuple(sizes)), Cylinder(sizes[0] / 2, sizes[1]), Capsule(0.0, sizes[0])][rng.integers(3)]
        placed = pose(rng.uniform(-0.005, 0.005, 3), rng.integers(4, size=3) * pi / 2)
        box, other = Box((0.003, 0.004, 0.005)), other.moved(placed)
        exact, iterated = (gap([Placed(other, each)], [Placed(box, each)]) for each in (IDENTITY, askew))
        assert 0.9 * exact - ROUNDING <= iterated <= exact + ROUNDING
        touching += exact == 0
    assert 30 < touching < 270
