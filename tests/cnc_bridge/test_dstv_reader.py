import random
from dataclasses import replace

import pytest

from cnc_bridge.emulator.dstv import Bend, Bevel, Camber, Hole, Profile, Slot, blank_of, read_part
from cnc_bridge.errors import InputError

FIELDS = {
    "order": "J-7",
    "drawing": "D12",
    "phase": "2",
    "piece": "B1",
    "grade": "S355",
    "quantity": "3",
    "name": "IPE240",
    "code": "I",
    "length": "3250.50",
    "height": "240.00",
    "width": "120.00",
    "flange": "9.80",
    "web": "6.20",
    "radius": "15.00",
    "weight": "30.70",
    "paint": "0.92",
    "web_start": "10.00",
    "web_end": "0.00",
    "flange_start": "0.00",
    "flange_end": "0.00",
}
LINE_OF = {name: number for number, name in enumerate(FIELDS, 2)}
HOLES = "BO\n  v 3100.00u 150.00 18.00 0.00\n  o 400.25s 30.00 14.00 0.00\n"  # lines 26 to 28
OUTLINE = "AK\n  u 0.00u 0.00 0.00\n  900.00 0.00 0.00\n  900.00 120.00 0.00\n  0.00 120.00 0.00\n  0.00 0.00 0.00\n"


def document(body=HOLES, texts=("", "", "", ""), end="EN\n", **fields):
    values = [*(FIELDS | fields).values(), *texts]
    return "ST\n" + "".join(f"  {value}\n" if value else "\n" for value in values) + body + end


def meaning(part):
    holes = [replace(hole, line=0) for hole in part.holes]
    outlines = [(c.face, [(p.x, p.y, p.radius) for p in c.points]) for c in part.outlines]
    return replace(part, holes=(), outlines=(), angle_lines=()), holes, outlines


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "beam.nc1"
        path.write_bytes(text.encode(encoding))
        return read_part(path)

    return read


@pytest.fixture
def refused(read):
    def refused(text, cause, line):
        with pytest.raises(InputError, match=cause) as caught:
            read(text)
        assert caught.value.line == line
        assert caught.value.path.endswith("beam.nc1")

    return refused


def test_header_and_holes(read):
    part = read(document(texts=("", "painted", "", "")))
    assert (part.order, part.drawing, part.phase, part.piece, part.grade) == ("J-7", "D12", "2", "B1", "S355")
    assert (part.quantity, part.length, part.saw_length, part.weight, part.paint_area) == (3, 3250.5, None, 30.7, 0.92)
    assert part.profile == Profile("I", "IPE240", 240, 120, 9.8, 6.2, 15)
    assert (part.web_angles, part.flange_angles, part.texts, part.warnings) == ((10, 0), (0, 0), ("painted",), ())
    assert part.holes == (
        Hole("v", 3100, 150, 18, 0, "plain", None, "u", 27),
        Hole("o", 400.25, 30, 14, 0, "plain", None, "s", 28),
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("v100.00u100.00s18.0", ("v", 100, 100, 18, 0, "countersink", None, "u")),
        ("h 100s 50 18", ("h", 100, 50, 18, 0, "plain", None, "s")),
        ("v 100o 50g 12 20", ("v", 100, 50, 12, 20, "thread", None, "o")),
        ("v 100 50l 12", ("v", 100, 50, 12, 0, "left_thread", None, "u")),
        ("v 100 50m 0", ("v", 100, 50, 0, 0, "mark", None, "u")),
        ("v 100 50s 30 6 0 0 90", ("v", 100, 50, 30, 6, "countersink", None, "u")),
        ("v 100 50 18 0.0 0.0 0.0", ("v", 100, 50, 18, 0, "plain", None, "u")),
        ("u 100 50 18 0.00l 22 5 30", ("u", 100, 50, 18, 0, "plain", Slot(22, 5, 30), "u")),
        ("v 100 50 18 0l 0 0 45", ("v", 100, 50, 18, 0, "plain", None, "u")),
        ("V\t1.5E2O\t.5\t18,5", ("v", 150, 0.5, 18.5, 0, "plain", None, "o")),
    ],
)
def test_hole_forms(read, line, expected):
    part = read(document(f"BO\n  {line}\n"))
    assert (part.holes, part.warnings) == ((Hole(*expected, 27),), ())


def test_face_and_reference_carry_on(read):
    part = read(document("BO\n  o 10s 20 8\n  30 20 8\nBO\n  v 50 20 8\n"))
    assert [(hole.face, hole.reference) for hole in part.holes] == [("o", "s"), ("o", "s"), ("v", "s")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x 100 50 18", "face must be"),
        ("100 50 18", "must name its face"),
        ("v 100 50", "needs a face, x, q and a diameter"),
        ("v 100 50 -18", "diameter must not be negative"),
        ("v 100 50 18 -1", "depth must not be negative"),
        ("v 100 nan 18", "'nan' is neither"),
        ("v 100 50 1e999", "beyond the limit"),
        ("v 100.0.5 50 18", "'100.0.5' is neither"),
        ("v 100.00,50.00,18.00", "is neither"),
        ("v 1,200 50 18", "decimals or thousands"),
        ("v 100q 50 18", "reference letter"),
        ("v 100 50k 18", "hole type"),
        ("v 100 50 18 0l 22", "l with three numbers"),
        ("v 100 50 18 0 22 0 0", "slot needs an l"),
    ],
)
def test_bad_holes(refused, line, cause):
    refused(document(f"BO\n  {line}\n"), cause, 27)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        *(("quantity", value, "quantity") for value in ("0", "-1", "1.5", "many", "", "100001", "1,000")),
        *(("length", value, "length") for value in ("0", "-5.00", "nan", "inf", "1e7", "")),
        *(("length", value, "ambiguous") for value in ("3,250", "3,250.50", "3.250,50", "1,2,3")),
        *(("code", value, "profile code") for value in ("X", "", "7")),
        ("height", "0.00", "above 0"),
        ("height", "", "empty"),
        ("width", "-1.00", "negative"),
        ("flange", "120.00", "does not fit"),
        ("web", "wide", "must be a number"),
        ("web_end", "90.00", "between -90 and 90"),
        ("flange_end", "", "empty"),
    ],
)
def test_bad_header_values(refused, field, value, cause):
    refused(document(**{field: value}), cause, LINE_OF[field])


@pytest.mark.parametrize(
    ("text", "comma_file", "expected"),
    [
        ("172.50,180.00", False, (172.5, 180)),
        ("172.50, 180", False, (172.5, 180)),
        ("3250,3260", False, (3250, 3260)),
        ("60,75", False, (60, 75)),
        ("3250,50", False, (3250.5, None)),
        ("3250.00,0.00", False, (3250, None)),
        ("60,75", True, (60.75, None)),
        ("288,224", True, (288.224, None)),
        ("172,50,180,00", True, (172.5, 180)),
    ],
)
def test_a_comma_in_the_length(read, text, comma_file, expected):
    written = document(length="?")
    part = read((written.replace(".", ",") if comma_file else written).replace("?", text))
    assert (part.length, part.saw_length) == expected


@pytest.mark.parametrize(
    ("empty", "piece"), [(["piece"], "D12"), (["piece", "drawing"], "2"), (["piece", "drawing", "phase"], "beam")]
)
def test_an_empty_piece_gets_a_stand_in(read, empty, piece):
    part = read(document(**dict.fromkeys(empty, "")))
    assert (part.piece, part.order, part.grade, part.quantity) == (piece, "J-7", "S355", 3)
    assert "has no mark" in part.warnings[0]


def test_an_empty_value_shifts_nothing(read, refused):
    part = read(document(order="", grade="", weight=""))
    assert (part.order, part.piece, part.grade, part.weight, part.paint_area) == ("", "B1", "", 0, 0.92)
    assert part.web_angles == (10, 0)
    refused(document(weight="", texts=("7", "", "", "")), "unclear", LINE_OF["weight"])
    refused(document(order="").replace("  S355", "\n  S355"), "unclear", 2)
    refused(document().replace("  J-7\n", ""), "there are 6", 8)


def test_a_repeated_or_blank_line_never_changes_a_value(read):
    rows = document(HOLES + OUTLINE).splitlines(keepends=True)
    clean = read("".join(rows))
    for at, row in enumerate(rows):
        assert meaning(read("".join([*rows[:at], " \n", *rows[at:]]))) == meaning(clean)
        try:
            part = read("".join([*rows[:at], row, *rows[at:]]))
        except InputError:
            assert 0 < at <= len(FIELDS)
        else:
            assert meaning(part) == meaning(clean) or "repeats the one" in part.warnings[0]


@pytest.mark.parametrize("indent", [True, False])
@pytest.mark.parametrize(
    "texts", [(), ("a",), ("", "", "b"), ("T1", "MS", "B1", "7"), ("EN", "", "", ""), ("ST", "BO", "-", "AK")]
)
def test_values_that_look_like_codes(read, texts, indent):
    text = document(texts=texts, drawing="EN", phase="BO", piece="B", grade="I", name="240")
    part = read(text if indent else text.replace("\n  ", "\n"))
    assert (part.piece, part.profile.name, part.texts) == ("B", "240", tuple(filter(None, texts)))
    assert (len(part.holes), part.warnings) == (2, ())


def test_a_legacy_code_page(read):
    part = read(document(name="Двутавр 24"), "cp1251")
    assert part.profile.name == "Двутавр 24"
    assert "Windows-1251" in part.warnings[0]


def test_one_thickness_serves_for_both_on_a_tube(read):
    part = read(document(code="m", flange="0.00"))
    assert (part.profile.code, part.profile.flange) == ("M", 6.2)
    assert "only one thickness" in part.warnings[0]


def test_contours(read):
    body = """AK
  v 0.00u 0.00 0.00 30.00 0.00 -30.00 4.00
    500.00 0.00 50.00
    367250604.00-16611181.71t 50.00
    500.00 100.00 0.00
    500.00 100.00w 0.00
    0.00 100.00 0.00
    0.00 0.00 0.00
IK
  v 94.00 50.00 -6.00
    106.00 50.00 -6.00
    94.00 50.00 0.00
  v 194.00 50.00 -6.00
    206.00 50.00 -6.00
    194.00 50.00 0.00
"""
    part = read(document(body))
    (outline,) = part.outlines
    assert [(p.x, p.y, p.radius) for p in outline.points] == [(0, 0, 0), (500, 0, 50), (500, 100, 0), (0, 100, 0)]
    assert outline.points[0].bevels == (Bevel(30, 0), Bevel(-30, 4))
    assert [(notch.kind, notch.y) for notch in outline.notches] == [("t", -16611181.71), ("w", 100)]
    assert [[point.x for point in opening.points] for opening in part.openings] == [[94, 106], [194, 206]]
    assert part.warnings == ()


@pytest.mark.parametrize(
    ("tail", "height", "text"),
    [("10rF1001", 10, "F1001"), ("20r1010", 20, "1010"), ("012  A b", 12, "A b"), ("8 rib", 8, "rib"), ("", 0, "")],
)
def test_text_marks(read, tail, height, text):
    (mark,) = read(document(f"SI\n  o 2.00u 3.00 90.00 {tail}\n")).marks
    assert (mark.face, mark.points, mark.angle, mark.height, mark.text) == ("o", ((2, 3),), 90, height, text)


def test_the_remaining_blocks(read):
    body = (
        "IN\n  CLIENT : someone\nTO\n  2 -1\nUE\n  v 1600 12\nKA\n  0 10 50 10 90\nSC\n  5 0 0\n  -2 0 0\n"
        "PU\n  v 1 2 0\n  3 4 0\nE1 \n  0 0 9 100 0 9\n  0 100 9\nB1\n  10u 5 18\nS1\n  10u 5 0\nPR\n  + 0 1 0\n"
        "XY\n  anything\n"
    )
    part = read(document(body))
    assert (part.tolerance, part.cambers, part.holes) == ((-1, 2), (Camber("v", 1600, 12, 31),), ())
    assert part.bends == (Bend(((0, 10), (50, 10)), 90, 0, 33),)
    assert [(cut.point, cut.normal) for cut in part.plane_cuts] == [((5, 0, 0), (-1, 0, 0))]
    assert [(mark.kind, mark.points) for mark in part.marks] == [("powder", ((1, 2), (3, 4)))]
    assert [block.code for block in part.other_blocks] == ["B1", "S1", "PR", "XY"]
    assert part.warnings == ("line 49: block XY is unknown; its lines are skipped",)


def test_holes_are_never_lost_silently(refused):
    refused(document() + document(), "second part", 30)
    refused(document(end="EN") + document(), "second part", 29)
    refused(document(end="") + document(), "second part", 29)
    refused(document("", texts=(), end="") + document(), "second part", 22)
    refused(document() + HOLES, "after EN", 30)
    refused(document(HOLES[3:], texts=()), "belongs to no block", 22)
    refused(document(HOLES.replace("BO", "B0")), "plane E0", 26)


def test_odd_holes_warn(read):
    assert read(document("BO\n  v 10 20 0\n  o 10 130 8\n")).warnings == (
        "line 27: this hole has a diameter of 0",
        "line 28: the centre of this hole lies outside face o",
    )


@pytest.mark.parametrize("body", ["", HOLES, OUTLINE, OUTLINE.rstrip(), "SI\n  v 1 2 0 10 B1\n"])
def test_a_missing_en_after_a_whole_line_warns(read, body):
    assert read(document(body, end="")).warnings == ("the file has no EN, so it may be incomplete",)


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("BO\n  v 3100.00u 150.00 1", 27),
        ("BO\n  v 3100.00u 150.00 1\n", 27),
        ("BO\n  v 3100.00u 150.00 18.00", 27),
        ("BO\n  v 3100.00u 15", 27),
        (HOLES + "  v 300.00u 150.00 18.00\n", 29),
        (HOLES + "E", 29),
        (HOLES + "  ", 29),
        ("BO\n", 26),
        (OUTLINE[:-2], 31),
        (OUTLINE.removesuffix("  0.00 0.00 0.00\n"), 30),
    ],
)
def test_a_cut_off_file_is_refused(refused, body, line):
    refused(document(body, end=""), "cut off", line)


def test_limits(refused, read):
    refused("", "empty", 1)
    refused(document(piece="\x1b[1mB1"), "control character", 5)
    refused("G0 X1\n", "starts with ST", 1)
    refused(document("BO\n  v" + " 1" * 2000 + "\n"), "limit of 2000 characters", 27)
    refused(document("\n" * 100_000), "limit of 100,000 lines", 100_001)
    refused("x" * (4 * 2**20 + 1), "limit of 4 MiB", None)
    warnings = read(document("BO\n" + "  v 10 20 8\n" * 100)).warnings
    assert (len(warnings), warnings[-1]) == (51, "and 49 more warnings")


def random_holes(rng):
    def size(low, high):
        return round(rng.uniform(low, high), 2)

    return [
        Hole(
            rng.choice("vhou"),
            size(1, 3200),
            size(1, 119),
            size(5, 40),
            rng.choice([0, size(1, 9)]),
            rng.choice(["plain", "thread", "left_thread", "countersink"]),
            rng.choice([None, Slot(size(1, 30), 0, size(-90, 90))]),
            rng.choice("osu"),
            0,
        )
        for _ in range(rng.randint(1, 5))
    ]


def hole_block(holes):
    letters = {"plain": "", "thread": "g", "left_thread": "l", "countersink": "s"}
    rows = ["BO\n"]
    for h in holes:
        slot = f"l {h.slot.width:.2f} {h.slot.height:.2f} {h.slot.angle:.2f}" if h.slot else ""
        rows.append(
            f"  {h.face} {h.x:.2f}{h.reference} {h.y:.2f}{letters[h.kind]} {h.diameter:.2f} {h.depth:.2f}{slot}\n"
        )
    return "".join(rows)


@pytest.mark.parametrize("seed", range(60))
def test_formatting_changes_nothing(read, seed):
    rng = random.Random(seed)
    holes = random_holes(rng)
    clean = document(hole_block(holes) + OUTLINE, texts=("",) * rng.randint(0, 4))
    expected = meaning(read(clean))
    assert expected[1] == holes

    indent, gap, mark = rng.choice(["", "  ", "\t"]), rng.choice([" ", "\t", "   "]), rng.choice(".,")
    case = rng.choice([str.upper, str.lower, str])
    rows = []
    for number, row in enumerate(clean.replace(".", mark).splitlines()):
        text = gap.join((row if 0 < number < 8 else case(row)).split())
        rows.append((indent if row.startswith(" ") else "") + text + " " * rng.randint(0, 2))
        rows += ["** a remark"] * (rng.random() < 0.1) + [""] * (number > 25 and rng.random() < 0.2)
    text = rng.choice(["\n", "\r\n", "\r", "\r\r\n", "\n\n"]).join(rows) + rng.choice(["", "\n", "\n\n \n"])
    assert meaning(read(text, rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]))) == expected


@pytest.mark.parametrize("seed", range(3))
def test_every_truncation_is_refused_or_a_true_prefix_with_a_warning(read, seed):
    rng = random.Random(seed)
    body = hole_block(random_holes(rng)) + OUTLINE + "IN\n  ENGINEER : x\n" + hole_block(random_holes(rng))
    text = document(body, texts=("ENTRANCE", "", "", ""), end="EN")
    whole = read(text)
    for size in range(len(text)):
        try:
            part = read(text[:size])
        except InputError as error:
            assert 1 <= error.line <= text.count("\n", 0, size) + 1
        else:
            assert part.holes == whole.holes[: len(part.holes)]
            assert (part.length, part.profile, part.web_angles) == (whole.length, whole.profile, whole.web_angles)
            assert "may be incomplete" in part.warnings[0]


def test_junk_never_changes_a_hole(read):
    rng = random.Random(1)
    text = document(hole_block(random_holes(rng)) + OUTLINE)
    whole = read(text)
    for _ in range(500):
        at = rng.randrange(len(text))
        try:
            part = read(text[:at] + rng.choice("#?\0§;/_") + text[at + rng.randint(0, 1) :])
        except InputError:
            continue
        assert (meaning(part)[1], part.length) == (meaning(whole)[1], whole.length)


def test_any_damage_raises_input_error_alone(read):
    rng = random.Random(2)
    text = document(HOLES + OUTLINE + OUTLINE.replace("u 0", "v 0") + "SC\n  0 0 0 -1 0.2 0\nSI\n  v 1 2 0 9 a\n")
    for _ in range(800):
        damaged = text
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(damaged))
            damaged = damaged[:at] + rng.choice([*"019.,- \nvtwlE", ""]) + damaged[at + rng.choice([0, 1, 1, 20]) :]
        try:
            blank = blank_of(read(damaged))
        except InputError:
            continue
        assert blank.start.x <= blank.end.x + 0.3
