from math import pi, sin

import numpy as np
import pytest

import plantsim
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.distance import extent
from plantsim.geometry.section import Bar, Section
from plantsim.geometry.transform import IDENTITY, translation
from plantsim.machining.gauge import Pocket, stray_cuts
from plantsim.machining.measure import measure
from plantsim.machining.parting import Parting

SECTION = Section("I", 0.3, 0.15, 0.0107, 0.0071, 0.015)
BAR = Bar(SECTION, 1.0)
RADIUS = 0.005
HOLE = solid.CIRCLE_SEGMENTS / 2 * sin(2 * pi / solid.CIRCLE_SEGMENTS) * RADIUS**2 * SECTION.web  # a polygon's prism


@pytest.fixture
def workshop(tmp_path):
    (path := tmp_path / "empty.yaml").write_text("format: 1\nnodes: [{name: floor}]\n")
    with plantsim.Simulation(plantsim.load_scene(path), "kinematics") as plant:
        plant.rig.workshop.lay(BAR, plant.scene.steel, IDENTITY)
        yield plant.rig.workshop


def drill(workshop, places):
    ((part, workpiece),) = workshop.workpieces.items()
    for x, y in places:
        workshop.remove(part, Cylinder(RADIUS, 0.04, pose=translation((x, y, SECTION.width / 2))))
    return workpiece


def test_a_piece_that_has_left_the_plant_keeps_its_shape(workshop):
    workpiece = drill(workshop, [(0.2, 0.1), (0.7, 0.2)])
    workshop.take(workpiece.part, "bay")
    shape = workpiece.solid()
    assert BAR.solid().volume() - shape.volume() == pytest.approx(2 * HOLE, rel=1e-8)  # rounding of the whole bar's
    found = sorted((circle.x, circle.y) for circle in measure(shape, SECTION).circles)
    assert np.array(found) == pytest.approx(np.array([(0.2, 0.1), (0.7, 0.2)]), abs=1e-7)  # a slice rounds to 1e-8


def test_a_piece_with_many_holes_is_measured_and_gauged_like_any_other(workshop):
    places = [(x / 20, y / 100) for x in range(1, 19) for y in range(7, 23, 3)]
    assert solid.tiled(BAR.solid(), len(places)).num_tri() > BAR.solid().num_tri()
    shape = drill(workshop, places).solid()
    assert BAR.solid().volume() - shape.volume() == pytest.approx(len(places) * HOLE, rel=1e-8)
    size = measure(shape, SECTION)
    assert sorted((round(circle.x, 7), round(circle.y, 7)) for circle in size.circles) == places
    assert not size.openings
    nicked = shape - Box((0.002, 0.002, 0.04), pose=translation((0.525, 0.15, 0.075))).solid()
    (stray,) = stray_cuts(nicked, size, [Pocket(circle, 1e-5) for circle in size.circles], 0.001)
    assert stray == pytest.approx((0.525, 0.15, 0.075), abs=1e-6)


def test_a_mitred_piece_that_has_left_the_plant_still_tells_where_its_shapes_lay(workshop):
    kerf = Box((0.002, 1, 1), pose=translation((0.5, 0.15, 0.075)))
    kerf.pose[:3, :3] = [[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]]
    workshop.split(Parting(drill(workshop, []), kerf))
    part, _ = workshop.workpieces
    before = extent(part.frames[0].placed())
    workshop.take(part, "bay")
    assert extent(part.frames[0].placed()) == before
    assert before[1][0] == pytest.approx(0.5 + (0.15 * 0.6 - 0.001) / 0.8)
