import random
from math import cos, radians

import pytest

from cnc_bridge.emulator.dstv import read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.nesting import plan_job
from cnc_bridge.emulator.pieces import plan_piece
from cnc_bridge.emulator.program import Drilling, Sawing, program_for
from cnc_bridge.errors import InputError

LINE = LineData(type="drill-saw", drill_x=2900, barrier_x=3700, source_x=4300, kerf=2.5)
TUBE = ("M", 200, 100, 6, 6, 12)
ANGLE = ("L", 100, 100, 8, 8, 12)


@pytest.fixture
def part(write_part):
    return lambda **values: read_part(write_part(**values))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"section": ("B", 300, 20, 20, 20, 0)}, "a plate"),
        ({"section": ("RO", 100, 100, 5, 5, 0)}, "a round tube"),
        ({"section": ("I", 1001, 300, 30, 16, 30)}, "oversize"),
        ({"section": ("I", 500, 451, 30, 16, 30)}, "oversize"),
        ({"length": 18001}, "oversize"),
        ({"section": ("L", 15, 15, 3, 3, 0)}, "too small"),
        ({"section": ("M", 50, 50, 1.5, 1.5, 0)}, "too thin"),
        ({"section": ("L", 20, 20, 2, 2, 0)}, "leg is too thin"),
    ],
)
def test_what_the_line_cannot_take_is_refused_by_name(part, values, cause):
    with pytest.raises(InputError, match=f"piece X7 .* is refused: .*{cause}"):
        plan_piece(part(name="X7", **values), LINE)


def test_the_largest_part_is_taken_with_the_widest_mitres(part):
    largest = part(length=18000, angles=(65, -65), section=("I", 1000, 450, 40, 21, 30))
    (bar,) = plan_job([largest], LINE).bars
    assert 18000 < bar.length <= LINE.max_stock
    assert [cut.angle for cut in bar.cuts] == [65, -65]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"holes": ["v 100 100 18 0l 20 0 0"]}, "slot"),
        ({"holes": ["v 100 100g 16"]}, "thread"),
        ({"holes": ["v 100 100 18 3"]}, "through holes only"),
        ({"holes": ["v 100 15 18"]}, "flange is in the drill's way"),
        ({"holes": ["o 100 95 18"]}, "side of its face"),
        ({"holes": ["v 995 100 18"]}, "end of the piece"),
        ({"holes": ["v 900 150 18"], "angles": (0, 45)}, "end of the piece"),
        ({"holes": ["o 100 50 18"], "section": ANGLE}, "no face o"),
        ({"holes": ["h 100 100 18"], "section": TUBE}, "cannot reach"),
        ({"holes": ["o 100 50 5"]}, "no exit"),
        ({"holes": ["u 100 4 6"], "section": ANGLE}, "no exit"),
        ({"holes": ["u 100 97 4"], "section": TUBE}, "no exit"),
        ({"holes": ["v 100 3 4"], "section": TUBE}, "no exit"),
    ],
)
def test_a_hole_that_is_not_drilled_is_listed_with_its_reason(part, values, reason):
    piece = plan_piece(part(**values), LINE)
    assert piece.holes == ()
    assert len(piece.not_made) == 1
    assert reason in piece.not_made[0]


def test_a_tubes_lower_wall_is_reached_only_through_a_hole_that_is_large_enough(part):
    holes = ["h 100 100 18", "v 100 100 18", "h 300 100 20", "v 300 100 18"]
    job = plan_job([part(holes=holes, section=TUBE)], LINE)
    assert [(hole.face, hole.x) for hole in job.pieces[0].holes] == [("h", 100), ("v", 100), ("v", 300)]
    first = program_for(job.bars[0], LINE).stops[0]
    assert [(bore.drill, bore.end) for bore in first.bores] == [("v", 91), ("v", -3)]


@pytest.mark.parametrize(
    ("values", "drilled", "reason"),
    [
        ({"holes": ["v 300 100 40", "v 314 100 10"]}, [300], "inside a larger"),
        ({"holes": ["v 100 100 40", "h 114 100 10"], "section": TUBE}, [100, 114], ""),
        ({"holes": ["v 100 100 20", "h 100 100 30", "h 102 100 10"], "section": TUBE}, [100, 102], "cannot reach"),
        ({"holes": [f"v {x} 100 22" for x in (100, 102, 104, 106)]}, [100, 106], "cannot be measured"),
        ({"holes": [f"v {x} 100 22" for x in (100, 105, 110)]}, [100, 105, 110], ""),
        ({"holes": ["v 200 100 30", "v 220 100 30", "v 210 100 12"]}, [200, 220], "cannot be measured"),
    ],
)
def test_a_hole_is_judged_with_all_that_overlap_it(part, values, drilled, reason):
    piece = plan_piece(part(**values), LINE)
    assert [hole.x for hole in piece.holes] == drilled
    assert len(piece.not_made) == len(values["holes"]) - len(drilled)
    assert all(reason in message for message in piece.not_made)


def test_a_web_hole_ordered_from_both_sides_is_drilled_once_from_above(part):
    job = plan_job([part(holes=["h 100 100 18", "v 100 100 18"])], LINE)
    (drilling,) = [stop for stop in program_for(job.bars[0], LINE).stops if isinstance(stop, Drilling)]
    assert len(job.pieces[0].holes) == 2
    assert [(bore.drill, bore.cross) for bore in drilling.bores] == [("v", 100)]
    assert drilling.lead == 2800


def test_square_pieces_share_their_cuts(part):
    (bar,) = plan_job([part(length=1000, quantity=3)], LINE).bars
    assert bar.length == 6000
    assert [offset for _, offset in bar.pieces] == [0, 1002.5, 2005]
    assert [cut.x for cut in bar.cuts] == [1001.25, 2003.75, 3006.25]


def test_trim_adds_a_cut_at_the_leading_end(part):
    (bar,) = plan_job([part()], LINE.model_copy(update={"trim": 100})).bars
    assert len(bar.cuts) == 2
    assert bar.cuts[0].x >= 100


def test_sections_and_grades_get_bars_of_their_own(part):
    job = plan_job([part(), part(section=TUBE), part(name="P2")], LINE)
    assert [(bar.profile.code, len(bar.pieces)) for bar in job.bars] == [("I", 2), ("M", 1)]


def test_given_stock_that_is_too_short_is_refused(part):
    with pytest.raises(InputError, match=r"piece P1 needs a bar of 6362 mm.*longest stock is 6000"):
        plan_job([part(length=5800)], LINE, [6000])


def test_too_many_pieces_are_refused(part):
    with pytest.raises(InputError, match="10,001 pieces"):
        plan_job([part(quantity=10_001)], LINE)


@pytest.mark.parametrize("seed", range(20))
def test_random_jobs_are_nested_whole_and_worked_in_order(part, seed):
    draw = random.Random(seed)
    parts = [
        part(
            name=f"P{index}",
            length=(length := draw.randint(1000, 9000)),
            quantity=draw.randint(1, 5),
            angles=[draw.choice([0, 0, 30, -45, 65, -65]) for _ in range(2)],
            holes=[f"v {draw.randint(480, length - 480)} 100 18" for _ in range(3)],
        )
        for index in range(draw.randint(1, 5))
    ]
    job = plan_job(parts, LINE)
    placed = [piece.part.piece for bar in job.bars for piece, _ in bar.pieces]
    assert sorted(placed) == sorted(each.piece for each in parts for _ in range(each.quantity))
    for bar in job.bars:
        for piece, offset in bar.pieces:
            assert offset + piece.part.length + LINE.grip <= bar.length
            for q in (0, 200):
                start, end = (offset + cut.x_at(q) for cut in (piece.blank.start, piece.blank.end))
                kerfs = [(cut.x_at(q), LINE.kerf / 2 / cos(radians(cut.angle))) for cut in bar.cuts]
                assert not any(start + 1e-6 < x + half and x - half < end - 1e-6 for x, half in kerfs)
                assert any(x - half == pytest.approx(end) for x, half in kerfs)
                assert start == 0 or any(x + half == pytest.approx(start) for x, half in kerfs)
        stops, sawn_to = program_for(bar, LINE).stops, 0.0
        assert [stop.lead for stop in stops] == sorted((stop.lead for stop in stops), reverse=True)
        for stop in stops:
            if isinstance(stop, Sawing):
                sawn_to = -stop.lead + 430  # a 65 degree cut runs this far along a section of 200
            else:
                assert LINE.drill_x - stop.lead > sawn_to
