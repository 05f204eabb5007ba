"""Inspection gets solids that are built here, right or wrong on purpose, and no word of how they were built."""

from math import radians, tan

import numpy as np
import pytest

from cnc_bridge.emulator.dstv import read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.pieces import plan_piece
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import along, translation
from plantsim.machining.inspection import Candidate, Comparison
from plantsim.machining.measure import measure
from plantsim.machining.packed import Packed
from plantsim.machining.stock import section_of

LINE = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5)
ORIGIN = 7654.321  # mm along the bar, where each piece begins
HOLES = ["v 100 60 18", "o 300 25 14", "u 300 75 14"]
SECTIONS = [("I", 200, 100, 8.5, 5.6, 12), ("U", 200, 100, 11, 6, 13), ("M", 200, 100, 6, 6, 12)]


def drill(face, x, y, diameter, low=None, high=None):
    """A pin through the wall of a 200 x 100 section, or between two levels."""
    default = {"v": (-5, 105), "u": (-5, 14), "o": (186, 205)}[face]
    low, high = default[0] if low is None else low, default[1] if high is None else high
    centre = (ORIGIN + x, y, (low + high) / 2) if face == "v" else (ORIGIN + x, (low + high) / 2, y)
    pose = along((0, 0, 1) if face == "v" else (0, 1, 0), np.array(centre) / 1000)
    return Cylinder(diameter / 2000, (high - low) / 1000, pose=pose).solid()


def right_holes():
    return [drill("v", 100, 60, 18), drill("o", 300, 25, 14), drill("u", 300, 75, 14)]


@pytest.fixture
def inspect(write_part):
    def run(removed, made_length=1000, made_angle=0, **order):
        piece = plan_piece(read_part(write_part(**{"holes": HOLES, **order})), LINE)
        section = section_of(piece.part.profile)
        bar = Bar(section, 5.0, pose=translation((ORIGIN / 1000, 0, 0))).solid()
        slope = tan(radians(made_angle))
        bar = bar.trim_by_plane((-1, -slope, 0), -(ORIGIN + made_length) / 1000 / np.hypot(1, slope))
        shape = solid.subtract(bar, removed)
        return Comparison(
            Candidate("made", section, Packed.of(shape), measure(shape, section), 1.0), piece, LINE
        ).report()

    return run


@pytest.mark.parametrize("section", SECTIONS)
def test_a_right_piece_is_measured_exactly(inspect, section):
    removed = [drill("v", 100, 60, 18, low=90 if section[0] == "M" else None), *right_holes()[1:]]
    report = inspect(removed, made_angle=30, angles=(0, 30), section=section)
    assert report.faults == ()
    assert report.ok
    assert report.length == pytest.approx(1000, abs=1e-6)
    assert report.angles == pytest.approx((0, 30), abs=1e-6)
    assert [hole.face for hole in report.holes] == ["v", "o", "u"]
    found = [(hole.x, hole.y, hole.diameter) for hole in report.holes]
    assert np.array(found) == pytest.approx(np.array([(100, 60, 18), (300, 25, 14), (300, 75, 14)]), abs=1e-5)
    assert report.solid.bounding_box() == pytest.approx((0, 0, 0, 1000, 200, 100), abs=1e-6)


@pytest.mark.parametrize(("shift", "ok"), [(0.49, True), (0.51, False), (250, False)])
def test_a_hole_is_reported_where_it_is(inspect, shift, ok):
    report = inspect([drill("v", 100 + shift, 60, 18), *right_holes()[1:]])
    assert report.ok == ok
    assert (report.holes[0].x, report.holes[0].error) == pytest.approx((100 + shift, shift), abs=1e-5)


@pytest.mark.parametrize(("error", "ok"), [(0.99, True), (-0.99, True), (1.01, False), (-1.01, False)])
def test_length_is_held_to_a_millimetre(inspect, error, ok):
    report = inspect(right_holes(), made_length=1000 + error)
    assert report.ok == ok
    assert report.length == pytest.approx(1000 + error, abs=1e-6)


def test_a_wrong_mitre_fails_though_the_length_is_right(inspect):
    report = inspect(right_holes(), made_angle=29.5, angles=(0, 30))
    assert report.length == pytest.approx(1000, abs=1e-6)
    assert report.faults == ("the cut at the end is off by up to +2.32 mm",)


def box(size, centre):
    return Box(tuple(np.array(size) / 1000), pose=translation(np.add(centre, (ORIGIN, 0, 0)) / 1000)).solid()


@pytest.mark.parametrize(
    ("removed", "fault"),
    [
        (right_holes()[1:], "the hole on face v at x 100, y 60 is missing"),
        ([drill("v", 100, 60, 20), *right_holes()[1:]], "measures 20.00 mm, not 18"),
        ([drill("v", 100, 60, 18, low=48), *right_holes()[1:]], "a hole is not through near x 100, y 60"),
        ([*right_holes(), drill("v", 700, 100, 10)], "a stray cut near x 700, y 100, z 50"),
        ([*right_holes(), drill("v", 700, 100, 10, low=52.5)], "a stray cut near x 700, y 100, z 53"),
        ([*right_holes(), box((2.5, 30, 2), (500, 0, 100))], "a stray cut near x 500, y 4, z 99"),
        ([*right_holes(), box((10, 300, 20), (1000, 100, 100))], "a stray cut near x 997"),
    ],
    ids=["missing", "diameter", "blind", "extra", "nick", "saw mark", "step in the end"],
)
def test_each_kind_of_wrong_piece_is_caught(inspect, removed, fault):
    report = inspect(removed)
    assert not report.ok
    assert fault in report.faults[0]


def test_a_drill_that_runs_on_into_a_tubes_far_wall_is_a_stray_cut(inspect):
    report = inspect([drill("v", 100, 60, 18, low=5), *right_holes()[1:]], section=SECTIONS[2])
    assert report.faults == ("a stray cut near x 100, y 60, z 5",)


def test_holes_keep_the_face_they_were_ordered_on(inspect):
    report = inspect([drill("v", 100, 60, 18)], holes=["h 100 60 18", "v 100 60 18"])
    assert report.ok
    assert [hole.face for hole in report.holes] == ["h", "v"]


def test_overlapping_holes_are_each_measured(inspect):
    report = inspect([drill("v", x, 60, 20) for x in (100, 108, 116)], holes=[f"v {x} 60 20" for x in (100, 108, 116)])
    assert report.ok
    assert [hole.x for hole in report.holes] == pytest.approx([100, 108, 116], abs=1e-5)


def web_holes(*holes):
    return [drill("v", *hole) for hole in holes], [f"v {x} {y} {diameter}" for x, y, diameter in holes]


def test_holes_are_paired_so_that_all_are_right_if_they_can_be(inspect):
    report = inspect([drill("v", x, 60, 18) for x in (100.35, 100.75)], holes=["v 100 60 18", "v 100.4 60 18"])
    assert report.faults == ()
    assert [hole.x for hole in report.holes] == pytest.approx([100.35, 100.75], abs=1e-4)


@pytest.mark.parametrize(
    "twin", [(100.01, 60, 22), (100, 60.01, 22), (100, 60, 22.01), (100.01, 60.01, 22), (100.02, 60, 22)]
)
def test_twins_that_differ_by_rounding_are_one_hole(inspect, twin):
    removed, holes = web_holes((100, 60, 22), twin)
    for drilled in (removed, removed[:1]):
        report = inspect(drilled, holes=holes)
        assert (report.faults, report.not_made, len(report.holes)) == ((), (), 2)


@pytest.mark.parametrize("pitch", [1, 2, 3, 5])
def test_a_chain_of_holes_passes_as_the_line_drills_it(inspect, write_part, pitch):
    _, holes = web_holes(*((100 + pitch * index, 60, 22) for index in range(6)))
    planned = [hole.x for hole in plan_piece(read_part(write_part(holes=holes)), LINE).holes]
    report = inspect([drill("v", x, 60, 22) for x in planned], holes=holes)
    assert report.faults == ()
    assert [hole.x for hole in report.holes] == pytest.approx(planned, abs=1e-4)
    assert len(report.not_made) == 6 - len(planned)


@pytest.mark.parametrize(
    ("ordered", "made", "ok"),
    [
        ("h 500 100 18", drill("v", 500.3, 100, 18, high=10), True),
        ("h 500 100 18", drill("v", 501, 100, 18, high=10), False),
        ("h 500 100 18", drill("v", 500, 100, 12, high=10), False),
        ("v 995 100 18", drill("v", 995, 100, 18, low=90), True),
        ("v 500 100 18 4", drill("v", 500, 100, 18, low=96), True),
        ("v 500 100 18 4", drill("v", 500, 100, 18, low=90), False),
        ("v 500 100g 18", drill("v", 500, 100, 18, low=90), False),
    ],
    ids=["lower wall", "misplaced", "too small", "at the end", "blind", "blind made through", "thread"],
)
def test_a_plain_hole_that_the_line_leaves_may_be_made_by_another(inspect, ordered, made, ok):
    report = inspect([made], holes=[ordered], section=SECTIONS[2])
    assert len(report.not_made) == 1
    assert report.ok == ok


@pytest.mark.parametrize(
    ("limits", "error", "ok"),
    [
        ("-0.5 0", 0, True),
        ("-0.5 0", -0.49, True),
        ("-0.5 0", -0.51, False),
        ("-0.5 0", 0.02, False),
        ("-3 3", 1.1, False),
    ],
)
def test_a_files_tolerance_holds_where_it_is_tighter(inspect, limits, error, ok):
    assert inspect(right_holes(), made_length=1000 + error, more=f"TO\n  {limits}\n").ok == ok
