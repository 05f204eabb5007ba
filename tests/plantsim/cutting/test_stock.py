"""The stock against exact volumes, and against manifold3d, which shares no code with it."""

from math import pi, sqrt
from random import Random

import numpy as np
import pytest
from manifold3d import Manifold

from cnc_bridge.errors import InputError
from plantsim.cutting import stock as stock_module
from plantsim.cutting.blank import BoxBlank, CylinderBlank, MeshBlank
from plantsim.cutting.grid import ACROSS
from plantsim.cutting.pieces import loose_pieces
from plantsim.cutting.stock import Stock
from plantsim.cutting.sweep import Sweep
from plantsim.cutting.tool import make_tool
from plantsim.geometry import solid
from plantsim.geometry.transform import along

MM = 1e-3
BOX = BoxBlank((0, 0, -8 * MM), (24 * MM, 16 * MM, 0))
UP = (0, 0, 1)


def cut(stock, tool, start, end, axis=UP, **more):
    """In mm and mm³."""
    removed = stock.cut(Sweep(tool, np.multiply(start, MM), np.multiply(end, MM), axis, **more))
    return removed and removed / MM**3


def swept(tool, start, end, axis):
    angles = np.linspace(0, 2 * pi, 96, endpoint=False)
    rings = [np.column_stack((r * np.cos(angles), r * np.sin(angles), np.full(96, h))) for r, h in tool.outline(14)]
    points = np.vstack(rings) @ along(axis)[:3, :3].T / MM
    return Manifold.hull_points(np.vstack([points + start, points + end]))


def surface(stock, axis):
    """The ends of a family as points in mm, with their normals and cuts."""
    offsets, places = stock.places(axis)
    i, j = np.divmod(np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)), stock.grid.shape(axis)[1])
    points, (one, other) = np.empty((len(places), 3)), ACROSS[axis]
    points[:, axis], points[:, one] = stock.ends[places], stock.grid.centres(one)[i]
    points[:, other] = stock.grid.centres(other)[j]
    return points / MM, stock.unit_normals(places), stock.cuts[places]


def section(tool, depth):
    """Of a slot that is deeper than the point or corner, in mm²."""
    diameter, corner, point = tool.diameter / MM, tool.corner_radius / MM, tool.point_height / MM
    return diameter * depth - (corner**2 * (2 - pi / 2) if corner else diameter * point / 2)


@pytest.mark.parametrize("kind", ["flat", "ball", "bull", "drill", "chamfer"])
@pytest.mark.parametrize("slope", [0, 0.13, 1])
@pytest.mark.parametrize(("diameter", "depth", "y"), [(3.13, 1.71, 8.07), (3, 1.9, 8)])  # rays lie in these faces
def test_a_slot_has_its_exact_volume(kind, slope, diameter, depth, y):
    tool, stock = make_tool(kind, diameter * MM), Stock(BoxBlank((0, 0, -4 * MM), (8 * MM, 16 * MM, 0)), 0.2 * MM)
    removed = cut(stock, tool, (-4, y - 8 * slope, -depth), (12, y + 8 * slope, -depth))
    assert removed == pytest.approx(section(tool, depth) * 8 * sqrt(1 + slope**2), rel=0.005)


MOVES = {
    "ramp": ((4, 5, -0.5), (15, 9, -3), UP),
    "climb": ((4, 5, -3), (15, 9, 1), UP),
    "plunge": ((12, 8, 1), (12, 8, -5), UP),
    "tilted": ((4, 5, -1), (15, 9, -3), (0.36, 0.48, 0.8)),
    "from the side": ((3, 4, -3), (4, 11, -5), (-1, 0, 0)),
    "from behind": ((5, 13, -3), (15, 13, -5), (0, 1, 0)),
    "from below": ((5, 5, -6), (15, 9, -5), (0, 0, -1)),
}


@pytest.mark.parametrize("kind", ["flat", "ball", "bull", "drill"])
@pytest.mark.parametrize("move", MOVES)
def test_any_move_at_any_tilt(kind, move):
    tool, stock = make_tool(kind, 4.13 * MM), Stock(BOX, 0.25 * MM)
    start, end, axis = MOVES[move]
    exact = swept(tool, start, end, axis) ^ Manifold.cube((24, 16, 8)).translate((0, 0, -8))
    assert cut(stock, tool, start, end, axis) == pytest.approx(exact.volume(), rel=0.005)
    assert cut(stock, tool, start, end, axis) is None

    # A point of a convex surface is the furthest along its own normal.
    corner, outline = tool.corner_radius / MM, np.array(tool.outline(200)) / MM
    for family in range(3):
        points, normals, cuts = surface(stock, family)
        points, normals = points[cuts > 0], -normals[cuts > 0]
        up = normals @ axis
        out = np.linalg.norm(normals - np.outer(up, axis), axis=1)
        furthest = (np.column_stack((out, up)) @ outline.T).max(axis=1) + np.maximum(normals @ start, normals @ end)
        assert np.abs(furthest - (points * normals).sum(axis=1)).max() < (
            0.005 if corner or move == "tilted" else 0.002
        )


def test_a_wall_and_a_floor_lie_where_the_tool_was():
    stock = Stock(BOX, 0.5 * MM)
    cut(stock, make_tool("flat", 6 * MM), (-4, 8.0123, -2.0456), (30, 8.0123, -2.0456), line=7, number=3)
    assert stock.intervals(1, 20, 14).ravel() / MM == pytest.approx([0, 5.0123, 11.0123, 16], abs=1e-4)
    assert stock.intervals(2, 20, 16).ravel() / MM == pytest.approx([-8, -2.0456], abs=1e-4)
    assert {stock.origins[k] for k in surface(stock, 2)[2]} == {(0, 0), (7, 3)}
    assert np.ravel(stock.take_changed()) / MM == pytest.approx([0, 5.0123, -2.0456, 24, 11.0123, 0])
    assert stock.take_changed() is None


def test_a_comb_of_walls_thinner_than_the_grid():
    stock, tool = Stock(BOX, 0.2 * MM), make_tool("flat", 0.45 * MM, flute_length=9 * MM)
    places = [0.5 + 0.5 * k for k in range(46)]
    Random(1).shuffle(places)
    for x in places:
        cut(stock, tool, (x, -1, -7.97), (x, 17, -7.97))
    walls = stock.intervals(0, 40, 20)[1:-1] / MM
    assert walls[:, 0] == pytest.approx(0.725 + 0.5 * np.arange(45), abs=1e-4)
    assert np.diff(walls).ravel() == pytest.approx(0.05, abs=1e-4)
    assert stock.intervals(2, 2, 40).ravel() / MM == pytest.approx([-8, -7.97], abs=1e-4)
    assert (stock.blank_volume - stock.volume) / MM**3 == pytest.approx(46 * 0.45 * 16 * 7.97, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_random_cuts_leave_the_families_in_order_and_in_agreement(seed):
    random, stock, left = Random(seed), Stock(BOX, 0.4 * MM), Manifold.cube((24, 16, 8)).translate((0, 0, -8))
    for _ in range(12):
        tool = make_tool(random.choice(["flat", "ball", "bull", "drill"]), random.choice([1.2, 2, 4.4]) * MM)
        start, end = ([0.2 * random.randrange(*span) for span in ((120,), (80,), (-30, 0))] for _ in range(2))
        end = [random.choice(pair) for pair in zip(start, end, strict=True)]  # many moves lie along rays
        axis = random.choice([UP, UP, (0, 0.6, 0.8), (1, 0, 0)])
        cut(stock, tool, start, end, axis)
        left -= swept(tool, start, end, axis)
    assert stock.blank_volume - stock.volume == pytest.approx(stock.blank_volume - left.volume() * MM**3, rel=0.015)
    filled = []
    for axis in range(3):
        offsets, indices = stock.places(axis)
        ends = stock.ends[indices]
        assert np.isin(np.flatnonzero(np.diff(ends) <= 0) + 1, offsets).all()
        rays = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        crossings = np.zeros((len(offsets) - 1, stock.grid.cells[axis] + 1), int)
        np.add.at(crossings, (rays, np.searchsorted(stock.grid.centres(axis), ends)), 1)
        filled.append(np.moveaxis((crossings.cumsum(axis=1)[:, :-1] % 2).reshape(*stock.grid.shape(axis), -1), 2, axis))
    assert (filled[0] != filled[2]).sum() + (filled[1] != filled[2]).sum() <= 2


@pytest.mark.parametrize("axis", range(3))
def test_a_cylinder_has_its_mass_and_inertia(axis):
    inertial = Stock(CylinderBlank((MM, 2 * MM, 3 * MM), 10 * MM, 7 * MM, axis), 0.2 * MM).inertial(2700)
    mass = 2700 * pi * 25 * 7 * MM**3
    assert inertial.mass == pytest.approx(mass, rel=1e-3)
    assert inertial.centre / MM == pytest.approx((1, 2, 3) + 3.5 * np.eye(3)[axis])
    moments = [12.5 if k == axis else 25 / 4 + 49 / 12 for k in range(3)]
    assert np.diag(inertial.inertia) / mass / MM**2 == pytest.approx(moments, rel=0.01)


def test_the_centre_of_mass_moves_away_from_a_cut():
    stock = Stock(BOX, 0.4 * MM)
    cut(stock, make_tool("flat", 8 * MM), (4, -5, -9), (4, 21, -9))
    assert stock.inertial(1).centre / MM == pytest.approx((16, 8, -4))


@pytest.mark.parametrize("inside_out", [False, True])
def test_a_mesh_as_blank(inside_out):
    body = Manifold.cube((10, 8, 6)) - Manifold.cube((4, 3.2, 9)).translate((2.1, 2.1, 3.1))  # with faces on rays
    body -= Manifold.sphere(3, 32).translate((10, 8, 3))
    vertices, triangles = solid.to_mesh(body)
    stock = Stock(MeshBlank(vertices * MM, triangles[:, :: -1 if inside_out else 1]), 0.2 * MM)
    assert stock.volume / MM**3 == pytest.approx(body.volume(), rel=1e-3)
    assert stock.intervals(0, 18, 25).ravel() / MM == pytest.approx([0, 2.1, 6.1, 10])
    points, normals, _ = surface(stock, 0)
    assert (np.sign(normals[:, 0]) == np.tile((-1, 1), len(points) // 2)).all()
    with pytest.raises(InputError, match="not closed"):
        Stock(MeshBlank(vertices * MM, triangles[::2]), 0.2 * MM)


def test_a_slug_is_found_once_it_is_free():
    stock, tool = Stock(BOX, 0.25 * MM), make_tool("flat", 2 * MM, flute_length=10 * MM)
    corners = [(4, 4), (12, 4), (12, 10), (4, 10), (4, 4)]
    for z, expected in ((-7.98, []), (-8.1, [6 * 4 * 8])):
        for k in range(4):
            cut(stock, tool, (*corners[k], z), (*corners[k + 1], z))
        assert [piece.volume / MM**3 for piece in loose_pieces(stock)] == pytest.approx(expected)
    assert np.divide(loose_pieces(stock)[0].low, MM) == pytest.approx((5, 5, -8))


def test_a_copy_is_cut_apart_from_its_original():
    stock = Stock(BOX, MM)
    cut(stock.copy(), make_tool("flat", 6 * MM), (0, 8, -2), (24, 8, -2))
    assert cut(stock, make_tool("flat", 6 * MM), (0, 8, -2), (24, 8, -2)) == pytest.approx(24 * 12, rel=1e-3)


def test_too_fine_a_grid_is_refused_with_one_that_would_do():
    with pytest.raises(InputError, match=r"500 x 400 x 100 mm at a grid of 0.05 mm .* use a grid of 0.2 mm or more"):
        Stock(BoxBlank((0, 0, 0), (0.5, 0.4, 0.1)), 0.05 * MM)


def test_a_surface_that_outgrows_its_limit_is_refused(monkeypatch):
    stock, tool = Stock(BOX, 0.2 * MM), make_tool("flat", 0.5 * MM, flute_length=9 * MM)
    monkeypatch.setattr(stock_module, "MAX_ENDS", len(stock.ends))
    with pytest.raises(InputError, match="use a coarser grid"):
        for x in range(1, 24):
            cut(stock, tool, (x, -1, -7), (x, 17, -7))


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"kind": "bal"}, "did you mean 'ball'"),
        ({"diameter": 0.0}, "diameter must be from"),
        ({"diameter": float("nan")}, "diameter must be from"),
        ({"corner_radius": 4 * MM}, "corner radius"),
        ({"kind": "drill", "point_angle": 0.0}, "point angle"),
        ({"flutes": 0}, "flutes"),
        ({"flute_length": 30 * MM, "stick_out": 20 * MM}, "stick-out must be at least"),
        ({"stiffness": 0.0}, "stiffness"),
    ],
)
def test_an_impossible_tool_is_refused(more, cause):
    with pytest.raises(InputError, match=cause):
        make_tool(**{"kind": "flat", "diameter": 6 * MM} | more)
