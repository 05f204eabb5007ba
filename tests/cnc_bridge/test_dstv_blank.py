import math
import random

import pytest

from cnc_bridge.emulator.dstv import EndCut, blank_of, read_part
from cnc_bridge.errors import InputError

LENGTH, HEIGHT, WIDTH, FLANGE, WEB = 1000, 200, 100, 10, 6
SQUARE = (0, 0, LENGTH, 0)


def tan(degrees):
    return math.tan(math.radians(degrees))


def contour(face, *points, code="AK"):
    """Points are x, q and then, if given, the radius and bevels."""
    rows = (
        " ".join(f"{value:.2f}" for value in (*point, 0)[: max(3, len(point))]) for point in (*points, points[0][:2])
    )
    return f"{code}\n" + "".join(f"  {face} {row}\n" for row in rows)


def flange(face, start=0, end=LENGTH, end_bevel=()):
    return contour(face, (start, 0), (end, 0, 0, *end_bevel), (end, WIDTH), (start, WIDTH))


def web(*end_points, face="v"):
    return contour(face, (0, 0), *end_points, (0, HEIGHT))


PLAIN = web((1000, 0), (1000, 200))
MITRED = web((1000, 0), (800, 200))  # +45 degrees at the end


@pytest.fixture
def blank(tmp_path):
    def blank(body="", angles=(0, 0, 0, 0), code="I", length=LENGTH, **options):
        header = ["1", "1", "1", "P1", "S235", 1, "test", code, length, HEIGHT, WIDTH, FLANGE, WEB, 0, 0, 0, *angles]
        path = tmp_path / "part.nc1"
        path.write_text("ST\n" + "".join(f"  {value}\n" for value in header) + "\n" * 4 + body + "EN\n")
        return blank_of(read_part(path), **options)

    return blank


def cuts(blank):
    return pytest.approx((blank.start.x, blank.start.angle, blank.end.x, blank.end.angle), abs=0.011)


def kinds(blank):
    return [leftover.kind for leftover in blank.leftovers]


def messages(blank):
    return [leftover.message for leftover in blank.leftovers]


def test_a_cut_is_a_line_on_the_web():
    assert EndCut(100, 45).x_at(30) == pytest.approx(70)


def test_a_plate_has_no_blank(blank):
    with pytest.raises(InputError, match="piece P1 has profile code B"):
        blank(code="B")


@pytest.mark.parametrize(
    ("body", "angles", "expected"),
    [
        ("", (0, 0, 0, 0), SQUARE),
        ("", (45, -45, 0, 0), (200, 45, 800, -45)),
        ("", (-65, 45, 0, 0), (0, -65, 1000, 45)),
        (PLAIN + flange("o") + flange("u"), (0, 0, 0, 0), SQUARE),
        (contour("v", (0.14, 0), (500, 0), (999.99, 0), (999.99, 200), (0.14, 200)), (0, 0, 0, 0), SQUARE),
        (MITRED, (0, 0, 0, 0), (0, 0, 1000, 45)),
        (MITRED, (0, 45, 0, 0), (0, 0, 1000, 45)),
        (web((1000, 0), (950, 50), (880, 120), (800, 200), face="h"), (0, 0, 0, 0), (0, 0, 1000, 45)),
        (web((1000, 0), (1000 - 200 * tan(65), 200)), (0, 0, 0, 0), (0, 0, 1000, 65)),
        (MITRED + flange("o", 0, 810, (45, 0)) + flange("u", 0, 1000, (-45, 10)), (0, 0, 0, 0), (0, 0, 1000, 45)),
        (flange("o", 0, 810) + flange("u"), (0, 45, 0, 0), (0, 0, 1000, 45)),
        ("SC\n  1000 0 0 1 1 0\n", (0, 0, 0, 0), (0, 0, 1000, 45)),
        ("SC\n  100 100 50 -0.7071 -0.7071 0\n", (45, 0, 0, 0), (200, 45, 1000, 0)),
        ("SC\n  1000 0 0 1 0 0\n  0 200 0 0 1 0\n", (0, 0, 0, 0), SQUARE),
        ("TO\n  -1 1\nIN\n  A : b\nUE\n  v 500 0\n", (0, 0, 0, 0), SQUARE),
    ],
)
def test_what_two_cuts_make_leaves_nothing_over(blank, body, angles, expected):
    result = blank(body, angles)
    assert (cuts(result), messages(result)) == (expected, [])


@pytest.mark.parametrize(
    ("body", "options", "expected"),
    [
        ("", {"angles": (0, 70, 0, 0)}, ["mitre"]),
        (MITRED + flange("o", 0, 810, (45, 0)) + flange("u", 0, 1000, (-45, 10)), {"max_mitre": 30}, ["mitre"]),
        (PLAIN, {"angles": (0, 45, 0, 0)}, ["mitre"]),
        (flange("o"), {"angles": (0, 45, 0, 0)}, ["mitre"]),
        (MITRED + flange("o"), {}, ["mitre"]),
        (MITRED + flange("o", 0, 810, (20, 0)), {}, ["mitre", "cope", "bevel"]),
        (MITRED + flange("o", 0, 810, (-45, 10)), {}, ["mitre", "cope", "bevel"]),
        (MITRED, {"code": "M"}, ["mitre"]),
        (MITRED + web((1000, 0), (1000, 200), face="h"), {"code": "M"}, ["mitre"]),
        (web((1000, 0, 500), (800, 200)), {}, ["cope"]),
        (web((1000, 0), (1000, 150), (950, 200)), {}, ["cope"]),
        (web((900, 0), (1000, 100), (900, 200)), {}, ["cope", "cope"]),
        (contour("v", (0, 0), (1000, 0), (1000, 50), (0, 200)), {}, ["cope"]),
        (web((900, 0), (700, 200)), {}, ["mitre"]),
        ("", {"angles": (-65, 65, 0, 0), "length": "1000.0,1050.0"}, ["mitre", "mitre"]),
        ("", {"angles": (-70, 70, 0, 0), "max_mitre": 80}, ["mitre", "mitre"]),
        ("", {"angles": (0, -10, 0, -45), "code": "L"}, ["mitre", "flange_mitre"]),
        ("SC\n  1000 150 0 1 1 0\n", {}, ["mitre"]),
        ("SC\n  1000 0 0 1 1 0\n", {"angles": (0, 20, 0, 0)}, ["mitre", "mitre"]),
        ("SC\n  1000 0 0 1 0 1\n", {}, ["flange_mitre"]),
        ("SC\n  0 150 0 0 1 0\n", {}, ["cope"]),
        ("AK\n  v 0 0 0\n  1000 0 0\n  800 200 0\n", {}, ["contour"]),
    ],
)
def test_in_doubt_the_cuts_are_square(blank, body, options, expected):
    result = blank(body, **options)
    assert (cuts(result), kinds(result)) == (SQUARE, expected)


def test_the_contour_wins_over_the_header(blank):
    result = blank(MITRED, (0, 30, 0, 0))
    assert cuts(result) == (0, 0, 1000, 45)
    assert messages(result) == ["the header's mitre of 30 degrees on face v at the end gives way to the contour's 45"]
    assert result.leftovers[0].line == 19


def test_a_contour_longer_than_the_header_is_not_cut_short(blank):
    result = blank(web((1100, 0), (1100, 200)))
    assert (cuts(result), kinds(result)) == ((0, 0, 1100, 0), ["length"])


def test_a_mitre_reaches_beyond_the_length_where_a_cope_takes_its_tip(blank):
    result = blank(web((950, 0), (950, 30), (1000, 30), (830, 200)))
    assert (cuts(result), messages(result)) == ((0, 0, 1030, 45), ["cope on face v at x 950 to 1030"])


def test_a_compound_mitre_gets_its_web_angle(blank):
    for result in (blank(angles=(0, 45, 0, 20)), blank("SC\n  1000 0 0 1 1 0.3\n")):
        assert (cuts(result), kinds(result)) == ((0, 0, 1000, 45), ["flange_mitre"])


def test_a_flange_mitre_is_listed_once_for_each_flange(blank):
    flanges = "".join(contour(face, (0, 0), (1000, 0), (900, 100), (0, 100)) for face in "ou")
    result = blank(web((953, 0, 0, 45, 0), (953, 200)) + flanges, (0, 0, 0, 45))
    assert cuts(result) == SQUARE
    assert messages(result) == [f"flange mitre of 45 degrees on face {face} at x 900 to 1000" for face in "ou"]


def test_a_weld_bevel_is_not_taken_for_the_mitre(blank):
    result = blank(MITRED + flange("o", 0, 810, (60, 0)))
    assert cuts(result) == (0, 0, 1000, 45)
    assert messages(result) == ["bevel of 60 degrees on face o at x 810, q 0 to 100"]


def test_copes_say_what_they_take(blank):
    body = web((400, 0), (400, 20), (450, 20), (450, 0), (1000, 0), (1000, 160), (920, 160), (920, 200))
    assert messages(blank(body + flange("o", 0, 920))) == [
        "cope on face v at x 400 to 450",
        "cope on face v at x 920 to 1000",
        "cope on face o at x 920 to 1000",
    ]


def test_one_web_described_twice_is_listed_once(blank):
    body = "".join(
        web((1000, 0), (1000, 150), (950, 200), face=face) + contour(face, (90, 50, -10), (110, 50, -10), code="IK")
        for face in "vh"
    )
    assert messages(blank(body)) == ["cope on face v at x 950 to 1000", "opening on face v at x 90 to 110, q 40 to 60"]
    assert kinds(blank(body, code="M")) == ["cope", "opening"] * 2


def test_everything_else_is_listed_in_file_order(blank):
    body = (
        "BO\n  v 10 20 8\nSI\n  v 5 5 0 10 P1\nKO\n  o 1 2 0\n  9 2 0\nKA\n  300 0 300 200 15\nUE\n  v 500 8\n"
        "E2\n  0 0 0 100 0 0 0 100 0\nB2\n  5 5 8\nPR\n  + 0 0 0\nZZ\n  1\n"
    )
    assert [(leftover.kind, leftover.message, leftover.line) for leftover in blank(body).leftovers] == [
        ("mark", "text 'P1' on face v at x 5", 29),
        ("mark", "punch mark on face o at x 1 to 9", 31),
        ("bend", "bend of 15 degrees at x 300", 34),
        ("camber", "camber of 8 on face v at x 500", 36),
        ("plane", "holes on plane E2", 39),
        ("section", "a section of its own (PR) in place of the header's", 41),
        ("block", "unknown block ZZ", 43),
    ]


def test_a_random_mitred_bar_is_recognised_however_it_is_drawn(blank):
    rng = random.Random(3)
    for _ in range(200):
        angles = [rng.choice([0, round(rng.uniform(-60, 60), 3)]) for _ in range(2)]
        start = EndCut(max(0, HEIGHT * tan(angles[0])), angles[0])
        end = EndCut(LENGTH + min(0, HEIGHT * tan(angles[1])), angles[1])
        points = [(start.x, 0), (end.x, 0), (end.x_at(HEIGHT), HEIGHT), (start.x_at(HEIGHT), HEIGHT)]
        turn = rng.randrange(4)
        body = contour("v", *(points[turn:] + points[:turn])[:: rng.choice([1, -1])])
        for face, near, far in (("u", 0, FLANGE), ("o", HEIGHT, HEIGHT - FLANGE)):
            x0, x1 = min(start.x_at(near), start.x_at(far)), max(end.x_at(near), end.x_at(far))
            first = (abs(angles[0]), 0) if start.x_at(near) > x0 else (-abs(angles[0]), FLANGE)
            second = (abs(angles[1]), 0) if end.x_at(near) < x1 else (-abs(angles[1]), FLANGE)
            body += contour(face, (x0, 0), (x1, 0, 0, *second), (x1, WIDTH), (x0, WIDTH, 0, *first))
        result = blank(body, rng.choice([(*angles, 0, 0), (0, 0, 0, 0)]), rng.choice("IUM"))
        assert messages(result) == []
        for found, ordered in ((result.start, start), (result.end, end)):
            # A mitre within the 0.3 mm tolerance of square is cut square.
            for q in (0, HEIGHT):
                assert found.x_at(q) == pytest.approx(ordered.x_at(q), abs=0.05 if found.angle else 0.3)


def test_no_random_web_loses_material_and_none_keeps_any_unlisted(blank):
    rng = random.Random(4)
    mitred = 0
    for _ in range(300):
        levels = [0, *sorted(rng.sample(range(10, HEIGHT, 10), rng.randint(0, 3))), HEIGHT]
        depths = [rng.choice([0, 30, 100, q, HEIGHT - q]) for q in levels]
        points = [(LENGTH - depth + min(depths), q) for depth, q in zip(depths, levels, strict=True)]
        result = blank(web(*points), (0, rng.choice([0, 45, -45]), 0, 0))
        spare = [result.end.x_at(q) - x for x, q in points]
        assert min(spare) > -0.02
        assert (max(spare) > 0.3) == any("header" not in message for message in messages(result))
        mitred += result.end.angle != 0
    assert mitred > 100
