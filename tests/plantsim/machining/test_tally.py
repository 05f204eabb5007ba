"""Bars are sawn and drilled here by plain geometry, as a right or a wrong controller would."""

import pickle
from dataclasses import dataclass, replace
from itertools import pairwise
from math import cos, radians, sin
from types import SimpleNamespace

import pytest

from cnc_bridge.emulator.dstv import EndCut, read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.nesting import plan_job
from plantsim.geometry import solid
from plantsim.geometry.convex import Cylinder
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import translation
from plantsim.machining.matching import match
from plantsim.machining.stock import section_of
from plantsim.machining.tally import Missing, tally
from plantsim.machining.workpiece import Workpiece
from plantsim.machining.workshop import Ledger

LINE = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5)
SURPLUS = "it is surplus to the order"


@dataclass(frozen=True)
class Body:
    name: str


@pytest.fixture
def part(write_part):
    return lambda grade="S355", **values: replace(read_part(write_part(**values)), grade=grade)


def beside(shape, cut, side):
    angle = radians(cut.angle)
    return shape.trim_by_plane((side * cos(angle), side * sin(angle), 0), (side * cut.x * cos(angle) + 1.25) / 1000)


def made(job, *work):
    """For each bar, its cuts and the x of its 18 mm web holes."""
    workpieces = {}
    for number, (stock, (cuts, holes)) in enumerate(zip(job.bars, work, strict=False), 1):
        bar, origin = Bar(section_of(stock.profile), stock.length / 1000), f"bar_{number}"
        pins = [Cylinder(0.009, 0.2, pose=translation((x / 1000, 0.1, 0.05))).solid() for x in holes]
        whole = solid.subtract(bar.solid(), pins)
        for index, (start, end) in enumerate(pairwise([None, *cuts, None]), 1):
            shape = beside(whole, start, 1) if start else whole
            body = Body(f"{origin}.{index}" if end else origin)
            workpieces[body] = Workpiece(body, beside(shape, end, -1) if end else shape, 7850, origin, bar)
    return tally(SimpleNamespace(settle=lambda: None, workpieces=workpieces, ledger=Ledger()), job)


def square(*lengths):
    return [EndCut(sum(lengths[: index + 1]) + 2.5 * index + 1.25, 0) for index in range(len(lengths))]


def verdicts(result):
    return [(piece.piece, piece.ok) for piece in result.pieces]


def test_a_piece_too_many_is_surplus_and_plain_scrap_is_not(part):
    result = made(plan_job([part()], LINE), (square(1000, 1000, 700), []))
    assert [piece.faults for piece in result.pieces] == [(), (SURPLUS,)]
    assert result.missing == ()


@pytest.mark.parametrize(("length", "holes"), [(1000, [103]), (1000, [100, 500]), (300, [100])])
def test_a_spoiled_piece_is_reported_though_it_was_made_again(part, length, holes):
    job = plan_job([part(holes=["v 100 100 18"])], LINE)
    spoiled, good = made(job, (square(length, 1000), [*holes, length + 102.5])).pieces
    assert (spoiled.ok, spoiled.faults[0], good.ok) == (False, SURPLUS, True)


def test_planned_trim_is_no_piece_though_it_is_as_long_as_one(part):
    line = LINE.model_copy(update={"trim": 100})
    trim = plan_job([part()], line).bars[0].cuts[0].x - 1.25
    job = plan_job([part(length=round(trim, 2))], line)
    assert [(piece.part, piece.ok) for piece in made(job, (job.bars[0].cuts, [])).pieces] == [("bar_1.2", True)]
    assert made(job, (job.bars[0].cuts[:1], [])).missing == (Missing("P1", 1),)


@pytest.mark.parametrize("shift", [0, 20])
def test_a_wedge_is_no_piece_in_an_interrupted_run(part, shift):
    job = plan_job([part(length=700, angles=(60, 0))], LINE)
    first = job.bars[0].cuts[0]
    result = made(job, ([EndCut(first.x + shift, first.angle)], []))
    assert (result.pieces, result.missing) == ((), (Missing("P1", 1),))


def test_pieces_of_one_shape_keep_the_names_of_their_places(part):
    job = plan_job([part(name="A"), part(name="B", grade="S235"), part(name="C")], LINE)
    result = made(job, (square(1000, 1002), []), (square(1000), []))
    assert verdicts(result) == [("A", True), ("C", False), ("B", True)]
    result = made(job, ([], []), (square(1000), []))
    assert (verdicts(result), result.missing) == ([("B", True)], (Missing("A", 1), Missing("C", 1)))


def test_a_piece_from_a_bar_of_another_grade_is_wrong(part):
    job = plan_job([part(name="A"), part(name="B", grade="S235")], LINE)
    result = made(job, (square(1000, 1000), []))
    assert [piece.faults for piece in result.pieces] == [(), ("it was cut from a bar of S355, not S235",)]


@pytest.mark.parametrize(
    ("first", "second", "names"), [(100.35, 100.75, "AB"), (100.75, 100.35, "BA"), (100.35, 99.7, "BA")]
)
def test_pairs_within_tolerance_go_before_the_nearest(part, first, second, names):
    job = plan_job([part(name="A", holes=["v 100 100 18"]), part(name="B", holes=["v 100.4 100 18"])], LINE)
    assert verdicts(made(job, (square(1000, 1000), [first, 1002.5 + second]))) == [(name, True) for name in names]


def test_matching_moves_thousands_of_items_on():
    options = {item: "ab" if item < 4000 else "bc" if item < 8000 else "a" for item in range(13_000)}
    chosen = match(options, dict.fromkeys("abc", 4000))
    assert chosen == {item: "bca"[item // 4000] for item in range(12_000)}


def test_a_result_holds_no_solids_but_gives_each_piece_its_own(part):
    job = plan_job([part(holes=["v 100 100 18"])], LINE)
    stored = pickle.dumps(made(job, (square(700, 1000), [100, 802.5])))  # which a solid would not allow
    short, good = pickle.loads(stored).pieces
    for piece, length in ((short, 700), (good, 1000), (short, 700)):
        assert piece.solid.bounding_box() == pytest.approx((0, 0, 0, length, 200, 100), abs=1e-6)
        assert piece.solid.volume() * 7850e-9 == pytest.approx(piece.mass, rel=1e-9)
        assert piece.solid.genus() == 1
