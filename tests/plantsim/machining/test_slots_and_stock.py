"""Pieces are built here from off-size stock, with holes and slots, and inspection gets only their solids."""

from dataclasses import replace
from itertools import pairwise
from math import atan2, dist, hypot, radians, tan
from random import Random

import numpy as np
import pytest
from pytest import approx

from cnc_bridge.emulator.dstv import Slot, read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.pieces import plan_piece, wall_of
from cnc_bridge.emulator.rolling import limits_of
from cnc_bridge.emulator.slots import mill_path
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import pose, translation
from plantsim.machining.inspection import Candidate, Comparison
from plantsim.machining.measure import measure
from plantsim.machining.packed import Packed
from plantsim.machining.stock import section_of

LINE = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5, reach=(-100, 100))
ORIGIN = 7654.321  # mm along the bar, where each piece begins
BEAM, TUBE = ("I", 300, 150, 10.7, 7.1, 15), ("M", 300, 150, 8, 8, 16)
SECTIONS = [BEAM, ("U", 300, 150, 16, 10, 16), ("L", 300, 150, 15, 15, 18), TUBE]
FACET = 0.03  # mm; the ends of a slot of up to 24 mm are polygons, whose sides lie 0.12% inside


class Blank:
    """A piece in the making, in mm."""

    def __init__(self, piece, height=0.0, web=0.0):
        self.piece, self.height, self.web, self.removed = piece, height, web, []
        self.nominal = section_of(piece.part.profile)
        self.section = replace(self.nominal, height=self.nominal.height + height / 1000, web_offset=web / 1000)

    def shift(self, hole):
        """Written out apart from the product's rule."""
        if hole.face in "vh":
            return {"u": 0, "s": self.height / 2, "o": self.height}[hole.reference]
        return self.web if hole.reference == "s" else 0

    def cut(self, face, diameter, path, depth=None):
        wall = self.section.walls()[wall_of(self.piece.part.profile, face)]
        inward = np.sign(wall.inner - wall.outer)
        ends = (wall.outer - inward / 1000, wall.outer + inward * depth / 1000 if depth else wall.inner + inward / 1000)
        # The tool's z runs through the wall, and its y across the face.
        to_bar = np.eye(4)[:, [0, 1, 2, 3] if wall.axis == 2 else [0, 2, 1, 3]] @ translation((0, 0, sum(ends) / 2))
        path, length = [((ORIGIN + x) / 1000, y / 1000) for x, y in path], abs(ends[1] - ends[0])
        shapes = [Cylinder(diameter / 2000, length, pose=translation((x, y, 0))) for x, y in path]
        for (x0, y0), (x1, y1) in pairwise(path):
            middle = pose(((x0 + x1) / 2, (y0 + y1) / 2, 0), (0, 0, atan2(y1 - y0, x1 - x0)))
            shapes.append(Box((hypot(x1 - x0, y1 - y0), diameter / 1000, length), pose=middle))
        self.removed += [solid.moved(shape.solid(), to_bar) for shape in shapes]
        return self

    def make(self, holes, probed=True):
        for hole in holes:
            self.cut(hole.face, hole.diameter, [(x, y + probed * self.shift(hole)) for x, y in mill_path(hole)])
        return self

    def report(self, longer=0.0):
        bar = Bar(self.section, 5.0, pose=translation((ORIGIN / 1000 - 2, 0, 0))).solid()
        for cut, inward, more in ((self.piece.blank.start, 1, 0), (self.piece.blank.end, -1, longer)):
            slope = tan(radians(cut.angle))
            at = (ORIGIN + cut.x + more) / 1000
            bar = bar.trim_by_plane((inward, inward * slope, 0), inward * at / hypot(1, slope))
        shape = solid.subtract(bar, self.removed)
        candidate = Candidate("made", self.nominal, Packed.of(shape), measure(shape, self.nominal), 1.0)
        return Comparison(candidate, self.piece, LINE).report()


@pytest.fixture
def order(write_part):
    return lambda *holes, section=BEAM, **more: plan_piece(
        read_part(write_part(holes=holes, section=section, **{"length": 2000, **more})), LINE
    )


def round_first(holes):
    return sorted(holes, key=lambda hole: bool(hole.slot))


def random_blank(order, seed):
    """Mitred at both ends, with a hole, a slot and a rectangle in the web and a hole and a slot in the flanges."""
    rng = Random(seed)
    section = SECTIONS[seed % 4]

    def line(face, x, y, slot=""):
        return f"{face} {x + rng.uniform(0, 20):.2f}{rng.choice('uso')} {y:.2f} {rng.uniform(8, 24):.2f} {slot}"

    def slot(width, height, most_angle):
        return (
            f"0l {rng.uniform(1, width):.2f} {rng.uniform(0.1, 1) * height:.2f} {rng.uniform(-1, 1) * most_angle:.2f}"
        )

    piece = order(
        line("v", 700, rng.uniform(60, 240)),
        line("v", 900, rng.uniform(130, 170), slot(70, 0, 360)),
        line("v", 1150, rng.uniform(140, 160), slot(60, 60, 180)),
        line("u", 800, rng.uniform(108, 125)),
        line("u" if section[0] == "L" else "o", 1000, 113, slot(50, 0, 5)),
        section=section,
        angles=(round(rng.uniform(-60, 60), 2), round(rng.uniform(-60, 60), 2)),
    )
    assert (len(piece.holes), piece.not_made) == (5, ())
    limits = limits_of(piece.part.profile)
    return Blank(piece, rng.uniform(-limits.under, limits.over), rng.uniform(-limits.web, limits.web)), rng


@pytest.mark.parametrize("seed", range(24))
def test_a_right_piece_on_any_stock_passes_and_is_measured(order, seed):
    blank, _ = random_blank(order, seed)
    report = blank.make(blank.piece.holes).report()
    assert report.faults == ()
    assert (report.length, report.height, report.web_offset) == approx((2000, 300 + blank.height, blank.web), abs=1e-3)
    assert (len(report.holes), report.ordered_holes, len(report.slots), report.ordered_slots) == (2, 2, 3, 3)
    assert report.angles == approx(report.ordered_angles, abs=1e-4)
    for hole, found in zip(round_first(blank.piece.holes), report.holes_and_slots, strict=True):
        ordered = [(x, y + blank.shift(hole)) for x, y in hole.centres()]
        centres = replace(hole, x=found.x, y=found.y, slot=found.slot).centres()
        # A rectangle's corner radius comes from its diagonals, which magnifies the facets by 3.4.
        coarse = 3.4 * FACET if len(ordered) == 4 else FACET
        assert max(min(dist(a, b) for b in centres) for a in ordered) < coarse
        assert dist(centres[0], ordered[0]) < coarse
        assert (found.face, found.diameter) == (hole.face, approx(hole.diameter, abs=coarse))
        assert found.error < FACET


@pytest.mark.parametrize("seed", range(12))
def test_without_probing_each_hole_is_off_by_what_its_reference_edge_is(order, seed):
    blank, _ = random_blank(order, seed)
    report = blank.make(blank.piece.holes, probed=False).report()
    shifts = [abs(blank.shift(hole)) for hole in round_first(blank.piece.holes)]
    assert [hole.error for hole in report.holes_and_slots] == approx(shifts, abs=FACET)
    assert len(report.faults) == sum(shift > 0.5 for shift in shifts)
    assert all("mm off" in fault for fault in report.faults)


SPOILERS = {
    "moved": (lambda hole: replace(hole, x=hole.x + 0.6), "mm off"),
    "short": (lambda hole: replace(hole, slot=replace(hole.slot, width=hole.slot.width - 0.6)), "measures"),
    "long": (lambda hole: replace(hole, slot=replace(hole.slot, width=hole.slot.width + 0.6)), "measures"),
    "wide": (lambda hole: replace(hole, diameter=hole.diameter + 0.6), "measures"),
    "turned": (
        lambda hole: replace(hole, slot=replace(hole.slot, angle=hole.slot.angle + 40 / hole.slot.width)),
        "mm off",
    ),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_one_spoiled_slot_fails_the_piece(order, seed, spoiler):
    blank, rng = random_blank(order, 100 + seed)
    (spoil, fault), holes = SPOILERS[spoiler], list(blank.piece.holes)
    index = rng.choice([1, 2, 4])
    name = f"the slot on face {holes[index].face} at x {holes[index].x:g}"
    holes[index] = spoil(holes[index])
    report = blank.make(holes).report()
    assert len(report.faults) == 1
    assert name in report.faults[0] and fault in report.faults[0]


@pytest.mark.parametrize(("longer", "ok"), [(0.95, True), (1.05, False), (-1.05, False)])
def test_a_mitred_length_is_still_held_to_a_millimetre_on_high_stock(order, longer, ok):
    report = Blank(order(angles=(60, -60)), height=4).report(longer)
    assert (report.ok, report.length) == (ok, approx(2000 + longer, abs=1e-3))
    low, _, _, high, _, _ = report.solid.bounding_box()
    assert high - low == approx(2000 + longer + 8 * tan(radians(60)), abs=1e-3)


@pytest.mark.parametrize(("height", "web", "fault"), [(4.1, 0, "height"), (-2.1, 0, "height"), (0, -3.6, "web")])
def test_stock_beyond_the_rolling_tolerances_is_a_fault(order, height, web, fault):
    (found,) = Blank(order(), height, web).report().faults
    assert fault in found and "rolling tolerance" in found


def test_a_nick_is_still_found_on_off_size_stock(order):
    report = Blank(order(), -2, 3.5).cut("o", 6, [(500, 30)], depth=0.2).cut("v", 6, [(900, 99)], depth=0.2).report()
    assert sorted(report.faults) == ["a stray cut near x 500, y 298, z 30", "a stray cut near x 900, y 99, z 82"]


SLOT = "v 500 150 18 0l 30 0 0"


@pytest.mark.parametrize(
    ("paths", "depth", "fault"),
    [
        ([], None, "is missing"),
        ([[(500, 150)], [(530, 150)]], None, "is missing"),
        ([[(500, 150)], [(515, 150)], [(530, 150)]], None, "is out of shape"),
        ([[(500, 150), (515, 151), (530, 150)]], None, "measures 48.00 x 19.00"),
        ([[(515, 135), (515, 165)]], None, "measures 18.00 x 48.00"),
        ([[(500, 150), (530, 150)]], 2, "is missing"),
        ([[(500, 150), (530, 150)]], 6.5, "not through"),
    ],
    ids=["none", "two holes", "three holes", "bent", "across", "shallow", "with a floor"],
)
def test_what_is_not_the_slot_is_a_fault(order, paths, depth, fault):
    blank = Blank(order(SLOT))
    for path in paths:
        blank.cut("v", 18, path, depth)
    assert fault in blank.report().faults[0]


def test_a_short_slot_left_as_two_holes_is_a_fault(order):
    blank = Blank(order("v 500 150 18 0l 6 0 0")).cut("v", 18, [(500, 150)]).cut("v", 18, [(506, 150)])
    assert "is out of shape by 0.5" in blank.report().faults[0]  # the cusps: 9 - sqrt(9² - 3²)


@pytest.mark.parametrize(("diameter", "travel"), [(18, 2), (18, 4), (22, 4), (60, 7)])
def test_a_standard_short_slot_must_be_milled_though_the_cusps_of_two_holes_are_low(order, diameter, travel):
    piece, ends = order(f"v 500 150 {diameter} 0l {travel} 0 0"), [(500, 150), (500 + travel, 150)]
    (fault,) = Blank(piece).cut("v", diameter, ends[:1]).cut("v", diameter, ends[1:]).report().faults
    assert "is left as drilled holes" in fault
    assert Blank(piece).cut("v", diameter, ends).report().ok


def test_a_slot_with_a_nick_in_its_side_is_still_through(order):
    faults = Blank(order(SLOT)).cut("v", 18, [(500, 150), (530, 150)]).cut("v", 2, [(515, 158.6)]).report().faults
    assert "out of shape" in faults[-1]


@pytest.mark.parametrize(
    ("diameter", "short", "ok"), [(18.4, 0, True), (18.9, 0, False), (17.2, 0, False), (18, 0.8, False)]
)
def test_a_slot_that_the_line_leaves_is_held_to_the_same_tolerance(order, diameter, short, ok):
    blank = Blank(order("v 500 150 18 0l 300 0 0")).cut("v", diameter, [(500 + short / 2, 150), (800 - short / 2, 150)])
    assert blank.report().ok == ok


@pytest.mark.parametrize("travel", [0.01, 0.04, 0.2, 1])
def test_a_slot_may_be_next_to_round(order, travel):
    piece = order(f"v 500 150 18 0l {travel} 0 30")
    assert Blank(piece).make(piece.holes).report().faults == ()


@pytest.mark.parametrize(("travel", "ok"), [(0.08, True), (0.6, False)])
def test_a_round_hole_makes_only_a_slot_that_is_next_to_round(order, travel, ok):
    report = Blank(order(f"v 500 150 18 0l {travel} 0 45")).cut("v", 18, [(500, 150)]).report()
    assert (report.ok, len(report.slots)) == (ok, ok)


def test_a_rectangle_must_lose_its_core_and_have_its_corners(order):
    piece = order("v 500 100 20 0l 80 60 0")
    rim = piece.holes[0].centres()
    assert "not through" in Blank(piece).cut("v", 20, [*rim, rim[0]]).report().faults[0]
    sharper = replace(piece.holes[0], x=497, y=97, diameter=14, slot=Slot(86, 66, 0))
    assert "corners of radius 7.00" in Blank(piece).make([sharper]).report().faults[0]


def test_a_slot_that_nobody_ordered_is_listed_as_one(order):
    report = Blank(order()).cut("v", 18, [(530, 170), (500, 130)]).report()
    (found,) = report.slots
    assert (found.x, found.y, found.diameter, found.slot.width) == approx((500, 130, 18, 50), abs=FACET)
    assert (found.error, report.faults) == (None, ("a stray cut near x 515, y 150, z 75",))


def test_a_slot_may_be_ordered_from_both_sides_and_both_ends(order):
    piece = order(SLOT, "h 530 150 18 0l 30 0 180", "v 530 150 18 0l -30 0 0")
    report = Blank(piece).make(piece.holes[:1]).report()
    assert (report.faults, report.not_made) == ((), ())
    assert [hole.x for hole in report.slots] == approx([500, 530, 530], abs=FACET)


def test_a_smaller_mill_may_go_round_a_hole(order):
    ring = [(500 + 4 * np.cos(turn), 150 + 4 * np.sin(turn)) for turn in np.linspace(0, 2 * np.pi, 33)]
    report = Blank(order("v 500 150 18")).cut("v", 10, ring).report()
    (found,) = report.holes
    assert (report.faults, found.slot) == ((), None)
    assert (found.x, found.y, found.diameter) == approx((500, 150, 18), abs=0.06)  # the ring's chords


@pytest.mark.parametrize(
    ("lines", "section"),
    [
        (["v 500 150 18 0l 300 0 0"], BEAM),
        (["v 1970 150 18 0l 40 0 0"], BEAM),
        (["h 500 150 18 0l 30 0 0"], TUBE),
        (["v 500 150 18 3l 30 0 0"], BEAM),
        (["v 500 150 18 0l 60 0 0", "v 500 150 30"], BEAM),
        (["v 500 150 18 0l 60 0 0", "v 530 150 12"], BEAM),
        (["v 500 150 18 0l 60 0 0", "v 530 120 18 0l 60 0 90"], BEAM),
    ],
    ids=["long", "open", "lower wall", "blind", "keyhole", "round a hole", "cross"],
)
def test_a_slot_that_the_line_leaves_may_be_milled_by_another_but_only_in_full(order, lines, section):
    piece = order(*lines, section=section)
    assert len(piece.not_made) == len(piece.left_holes) == sum("l" in line for line in lines)
    faults = []
    for share in (0, 1, 0.4):
        blank = Blank(piece).make(piece.holes)
        for hole in piece.left_holes if share else ():
            path = mill_path(replace(hole, slot=replace(hole.slot, width=share * hole.slot.width)))
            blank.cut(hole.face, hole.diameter, path, hole.depth)
        faults.append(blank.report().ok)
    assert faults == [True, True, False]


def test_an_opening_that_is_a_slot_is_inspected_as_one(order):
    contour = "IK\n  o 400o 101 0\n  580 101 9\n  580 119 0\n  400 119 9\n  400 101 0\n"
    piece = order(more=contour)
    assert "the slot on face o at x 400, y 110 is missing" in Blank(piece).report().faults
    assert Blank(piece).cut("o", 18, [(400, 110), (580, 110)]).report().ok
