"""Which slots and openings the line undertakes, the mill's path, and where holes belong on off-size stock."""

from itertools import pairwise
from math import cos, dist, radians, sin
from random import Random

import pytest
from pytest import approx

from cnc_bridge.emulator.dstv import Hole, Profile, Slot, hole_of, read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.pieces import plan_piece
from cnc_bridge.emulator.rolling import Limits, limits_of, true_y
from cnc_bridge.emulator.slots import mill_path

LINE = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5, reach=(-60, 40))
TUBE = ("M", 200, 100, 6, 6, 12)


@pytest.fixture
def plan(write_part):
    """On an I of 200 x 100 with flanges of 8.5 and a web of 5.6, which may be 2 low, 4 high and 2.5 off centre."""
    return lambda *holes, line=LINE, **more: plan_piece(read_part(write_part(holes=holes, **more)), line)


@pytest.mark.parametrize(
    ("made", "left", "cause", "more"),
    [
        ("v 300 100 18 0l 100 0 0", "v 300 100 18 0l 100.1 0 0", "reach", {}),
        ("v 300 40 18 0l 120 0 60", "v 300 40 18 0l 120 0 30", "reach", {}),
        ("v 300u 18.6 18 0l 30 0 0", "v 300u 18.4 18 0l 30 0 0", "flange", {}),
        ("v 300o 20.6 18 0l 30 0 0", "v 300o 20.4 18 0l 30 0 0", "flange", {}),
        ("v 300o 181.4 18 0l 30 0 0", "v 300u 181.4 18 0l 30 0 0", "flange", {}),
        ("u 300s 63 18 0l 30 0 0", "u 300u 63 18 0l 30 0 0", "the web", {}),
        ("u 300u 89 18 0l 30 0 0", "u 300s 89 18 0l 30 0 0", "side", {}),
        ("v 959 100 18 0l 30 0 0", "v 961 100 18 0l 30 0 0", "end", {}),
        ("o 755 80 18 0l 30 0 0", "o 757 80 18 0l 30 0 0", "end", {"angles": (0, 45)}),
        ("v 300 23 18 0l 30 0 0", "v 300 21 18 0l 30 0 0", "corner", {"section": TUBE}),
        ("v 300 100 18 0l 30 0 0", "h 300 100 18 0l 30 0 0", "lower wall", {"section": TUBE}),
        ("v 300 100 18 6l 30 0 0", "v 300 100 18 3l 30 0 0", "through", {}),
        ("v 300 100 60 0l 30 0 0", "v 300 100 61 0l 30 0 0", "largest", {}),
        ("v 300 60 4 0l 80 80 0", "v 300 60 2 0l 80 80 0", "passes", {}),
        ("v 300 60 4 0l 8 8 0", "v 300 60 0 0l 8 8 0", "smallest", {}),
    ],
)
def test_the_limits_of_what_is_milled(plan, made, left, cause, more):
    assert plan(made, **more).not_made == ()
    piece = plan(left, **more)
    assert (piece.holes, len(piece.left_holes)) == ((), 1)
    assert cause in piece.not_made[0]


def test_a_line_without_reach_mills_nothing(plan):
    piece = plan("v 300 60 18 0l 30 0 90", line=LINE.model_copy(update={"reach": (0.0, 0.0)}), more=CIRCLE)
    assert (piece.holes, len(piece.not_made)) == ((), 2)


@pytest.mark.parametrize(
    ("hole", "crowded"),
    [("v 315u 100 10", True), ("v 315u 115.5 10", False), ("v 315o 115.5 10", True), ("u 315 80 10", False)],
)
def test_a_round_hole_is_never_given_up_for_a_slot(plan, hole, crowded):
    piece = plan("v 300u 100 18 0l 30 0 0", hole)
    assert [each.diameter for each in piece.holes] == ([10] if crowded else [18, 10])


def test_slots_that_cross_are_both_left(plan):
    assert plan("v 300 100 10 0l 80 0 0", "v 340 60 10 0l 80 0 90").holes == ()


@pytest.mark.parametrize("seed", range(20))
def test_the_mill_stays_within_a_rectangle_and_reaches_all_of_it(seed):
    rng = Random(seed)
    slot = Slot(rng.uniform(-90, 90), rng.uniform(-90, 90), rng.uniform(0, 360))
    hole = Hole("v", 300, 100, rng.uniform(8, 40), 0, "plain", slot, "u", 1)
    c, s, radius = cos(radians(slot.angle)), sin(radians(slot.angle)), hole.diameter / 2
    path = [((x - 300) * c + (y - 100) * s, (y - 100) * c - (x - 300) * s) for x, y in mill_path(hole)]
    assert path[0] == (0, 0)
    assert all(-1e-9 <= share <= 1 + 1e-9 for a, b in path for share in (a / slot.width, b / slot.height))
    visited = [(a + (d - a) * k / 200, b + (e - b) * k / 200) for (a, b), (d, e) in pairwise(path) for k in range(201)]
    for _ in range(30):
        inside = (rng.random() * slot.width, rng.random() * slot.height)
        assert min(dist(inside, at) for at in visited) < 0.9 * radius
        on_rim = rng.choice([(0, inside[1]), (slot.width, inside[1]), (inside[0], 0), (inside[0], slot.height)])
        assert min(dist(on_rim, at) for at in visited) < 0.25  # half the spacing of the visited points


def contour(*points, face="v"):
    return f"IK\n  {face} " + "\n  ".join((*points, points[0])) + "\n"


CIRCLE = contour("290s 100 -10", "310 100 -10")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CIRCLE, (300, 100, 20, 0, 0, 0)),
        (contour("310 100 10", "300 110 10", "290 100 10", "300 90 10"), (300, 100, 20, 0, 0, 0)),
        (contour("289.69 100 10.32", "310.31 100 10.32"), (300, 100, 20.62, 0, 0, 0)),
        (contour("300 109 0", "340 109 -9", "340 91 0", "300 91 -9"), (300, 100, 18, 40, 0, 0)),
        (
            contour("306.36 93.64 0", "336.36 123.64 9", "323.64 136.36 0", "293.64 106.36 9"),
            (300, 100, 18, 42.43, 0, 45),
        ),
        (
            contour(
                "300 90 0", "340 90 10", "350 100 0", "350 120 10", "340 130 0", "300 130 10", "290 120 0", "290 100 10"
            ),
            (300, 100, 20, 40, 20, 0),
        ),
    ],
    ids=["halves", "quarters", "rounded radius", "slot", "turned", "rectangle"],
)
def test_an_opening_that_a_bo_line_could_say_is_made(plan, text, expected):
    piece = plan(more=text)
    (hole,) = piece.holes
    slot = hole.slot or Slot(0, 0, 0)
    assert (hole.x, hole.y, hole.diameter, slot.width, slot.height, slot.angle) == approx(expected, abs=0.011)
    assert (piece.not_made, piece.part.holes, hole.reference) == ((), (), "s" if text == CIRCLE else "u")


@pytest.mark.parametrize(
    "points",
    [
        ("300 90 0", "340 90 0", "340 120 0", "300 120 0"),
        ("290 100 10", "310 100 0"),
        ("290 100 12", "310 100 12"),
        ("300 91 0", "340 91 9", "340 109 0", "300 109 -9"),
        ("300 91 0", "340 91 9", "340 109 0", "320 112 0", "300 109 9"),
        ("300 91 0", "320 94 0", "340 91 9", "340 109 0", "320 112 0", "300 109 9"),
        ("300 91 0", "340 88 12", "340 112 0", "300 109 9"),
        ("290 100 10 30 0", "310 100 10"),
    ],
    ids=["sharp", "half", "lens", "hollow end", "bulge", "bent", "tapered", "bevel"],
)
def test_any_other_opening_is_left(plan, points):
    piece = plan(more=contour(*points))
    assert (hole_of(piece.part.openings[0]), piece.holes) == (None, ())
    assert piece.not_made[0].startswith("opening on face v")


def test_an_opening_that_is_left_is_listed_once_as_before(plan):
    piece = plan(more=contour("250 100 50", "350 100 50") + contour("250 100 50", "350 100 50", face="h"))
    assert piece.not_made == ("opening on face v at x 250 to 350, q 50 to 150",)


@pytest.mark.parametrize(
    ("code", "face", "expected"),
    [("I", "v", (40, 42, 44)), ("L", "h", (40, 42, 44)), ("I", "o", (40, 37, 40)), ("U", "u", (40, 40, 40))],
)
def test_the_reference_letter_moves_a_hole_only_on_off_size_stock(code, face, expected):
    profile = Profile(code, "", 200, 100, 8, 6, 0)
    holes = [Hole(face, 0, 40, 18, 0, "plain", None, letter, 1) for letter in "uso"]
    assert tuple(true_y(hole, profile, 4, -3) for hole in holes) == expected
    assert [true_y(hole, profile, 0, 0) for hole in holes] == [40] * 3


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        (("I", 180, 91, 8, 5.3), (2, 3, 2.5)),
        (("I", 1000, 300, 36, 19), (5, 5, 3.5)),
        (("U", 200, 75, 11.5, 8.5), (2, 2, 0)),
        (("L", 75, 150, 10, 10), (3, 3, 0)),
        (("M", 40, 40, 3, 3), (0.5, 0.5, 0)),
        (("I", 20, 20, 9, 18), (1, 3, 0.5)),
    ],
)
def test_rolling_tolerances_go_by_size(sizes, expected):
    assert limits_of(Profile(sizes[0], "", *sizes[1:], 0)) == Limits(*expected)


def test_a_tolerance_of_two_zeros_is_none(write_part):
    assert read_part(write_part(more="TO\n  0.00 0.00\n")).tolerance is None
