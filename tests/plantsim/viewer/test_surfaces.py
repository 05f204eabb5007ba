from math import inf

import numpy as np
import pytest
from pytest import approx

from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.section import Bar, Section
from plantsim.geometry.transform import translation
from plantsim.scene.model import Visual
from plantsim.viewer.surfaces.carving import Blank, Carving
from plantsim.viewer.surfaces.facets import facets, facets_of
from plantsim.viewer.surfaces.surface import HOT_ROLLED, MACHINED, PLAIN, joined, painted

BAR = Bar(Section("I", 0.3, 0.15, 0.0107, 0.0071, 0.015), 3.0)
DOWN = np.array([0.0, 0.0, -1.0])


def holes(count):
    return tuple(Cylinder(0.007, 0.05, pose=translation((0.05 + 0.029 * k, 0.15, 0.075))) for k in range(count))


def drilled(carving, count=100):
    """The numbers of the holes through which one can see."""
    surface = joined(carving.surfaces)
    return [k for k, hole in enumerate(holes(count)) if surface.reached(hole.pose[:3, 3] - DOWN, DOWN) == inf]


def area(surface):
    a, b, c = surface.vertices["point"][surface.triangles].astype(float).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def test_a_cylinder_is_round_and_has_flat_ends():
    shape = facets_of(Cylinder(0.05, 1.0))
    wall = shape.curved > 0
    assert shape.normals[wall] == approx(shape.points[wall] * (20, 20, 0), abs=1e-9)
    assert shape.normals[~wall] == approx(shape.points[~wall] * (0, 0, 2), abs=1e-9)
    assert len(set(shape.leaders)) == 3


def test_a_web_runs_into_its_fillets_with_no_edge_and_stays_flat():
    shape = facets_of(BAR)
    assert len(set(shape.leaders)) == 10  # two ends, two outer faces, four tips and two troughs
    on_web = (np.abs(shape.points[:, 2] - 0.075) < 0.00356) & (shape.curved > 0)
    assert on_web.any()
    assert np.abs(shape.normals[on_web, 2]) == approx(1, abs=1e-4)


@pytest.mark.parametrize("fault", ["inside out", "open"])
def test_a_faulty_mesh_is_seen_from_outside(fault):
    vertices, triangles = solid.to_mesh(Box((1, 1, 1)).solid())
    top = triangles[(vertices[triangles][:, :, 2] > 0).all(axis=1)]
    surface = painted(facets(vertices, (triangles if fault == "inside out" else top)[:, ::-1]), PLAIN)
    assert surface.reached(np.array([0.1, 0.2, 2.0]), DOWN) == approx(1.5)


def test_flush_faces_share_a_number_and_stepped_ones_do_not():
    def top(height, x):
        vertices = painted(facets_of(Box((1, 1, height), pose=translation((x, 0, 0)))), PLAIN).vertices
        return set(vertices["finish"][vertices["normal"][:, 2] > 0.9, 0])

    assert top(1, 0) == top(1, 0.5) != top(1.001, 0.5)


def test_slices_add_up_to_the_whole_part_with_bright_walls_that_face_into_the_holes():
    carving, cuts = Carving(Blank((Visual(BAR),))), holes(100)
    carving.update(cuts, (), inf)
    assert len(carving.surfaces) > 1
    whole = joined(carving.surfaces)
    exact = solid.subtract(BAR.solid(), [cut.solid() for cut in cuts])
    assert area(whole) == approx(exact.surface_area(), rel=1e-4)  # a drawn hole has half as many sides
    offsets = whole.vertices["point"] - cuts[0].pose[:3, 3]
    rim = np.hypot(*offsets[:, :2].T) < 0.0071
    wall = rim & (np.abs(whole.vertices["normal"][:, 2]) < 0.5)
    assert wall.any()
    assert whole.vertices["normal"][wall, :2] == approx(offsets[wall, :2] / -0.007, abs=0.01)
    assert (whole.vertices["color"][wall] == MACHINED.color).all()
    assert (whole.vertices["color"][rim & ~wall] == HOT_ROLLED.color).all()


def test_a_new_hole_leaves_the_other_slices_alone_and_holes_can_be_taken_back():
    carving = Carving(Blank((Visual(BAR),)))
    carving.update(holes(60), (), inf)
    before = carving.surfaces
    carving.update(holes(61), holes(71)[70:], inf)
    assert len(set(carving.surfaces) - set(before)) == 1 < len(before)
    assert drilled(carving) == [*range(61), 70]
    for count in (50, 3):
        carving.update(holes(count), (), inf)
        assert drilled(carving) == list(range(count))


def test_work_that_is_put_off_is_owned_up_to_and_finished_later(monkeypatch):
    ticks = iter(range(10_000))
    monkeypatch.setattr("plantsim.viewer.surfaces.carving.perf_counter", lambda: next(ticks))
    carving, cuts, calls = Carving(Blank((Visual(BAR),))), holes(100), 0
    while not calls or carving.behind:
        assert drilled(carving, 5) == []
        carving.update(cuts, (), next(ticks) + 1.5)
        calls += 1
    assert calls >= 8
    assert drilled(carving) == list(range(100))


def test_a_part_that_is_cut_away_altogether_has_no_surface():
    carving = Carving(Blank((Visual(Box((0.1, 0.1, 0.1))),)))
    carving.update((Box((1, 1, 1)),), (), inf)
    assert carving.surfaces == []
