"""Programs as shops write them, the points on which controls differ, and true mistakes."""

import math
import random

import pytest
from pytest import approx

from cnc_bridge.emulator.gcode import (
    Dwell,
    Feed,
    Rapid,
    Setup,
    Spindle,
    ToolChange,
    ToolOffset,
    dry_run,
    point,
    shortcut,
)
from cnc_bridge.errors import InputError


@pytest.mark.parametrize(
    ("text", "end", "length"),
    [
        ("G21G90 / G0Y0X25", (25, 0, 0), 0),
        ("G21 G90 / G1 X12. Y.75 Z-.5 F300.", (12, 0.75, -0.5), math.hypot(12, 0.75, 0.5)),
        ("G21 G90 G17 / G0 X20 Y5 / G3 I-8 F200", (20, 5, 0), 16 * math.pi),
        ("G21 G90 / G0 X10 / G18 G2 X0 Z10 I-10 K0 F100", (0, 0, 10), 5 * math.pi),
        ("G21 G91 / G1 X10 F500 / Y5 / X-4", (6, 5, 0), 19),
        ("G21 G90.1 / G0 X10; / G3 X0 Y10 I0 J0 F100;", (0, 10, 0), 5 * math.pi),
        (b"G21 (90\xb0 spot) \nG1 X3 F9", (3, 0, 0), 3),
    ],
)
def test_ordinary_programs(program, text, end, length):
    summary = program.check(text)
    assert (*summary.end[:3], summary.feed_length) == approx((*end, length))
    assert isinstance(text, bytes) or summary.warnings == ()


@pytest.mark.parametrize("block", ["G50", "G71", "G08 P1", "M29", "G2 I1. K0", "G05.1 Q1", "G187 P2 E.01", "M88"])
def test_a_code_without_effect_gives_one_warning(program, block):
    summary = program.check(f"G21 F100. / {block} / {block} / G1 X5.")
    assert summary.end == point(x=5)
    assert [warning.split(":")[1] for warning in summary.warnings] == ["2"]


@pytest.mark.parametrize(
    ("text", "way", "warning"),
    [
        ("X5", "R5,0,0", "read as G0"),
        ("G1 X1 / G80 / X5", "F1,0,0 F5,0,0", "read as G1"),
        ("T1 M6 / G41 G1 X10", "F10,3,0", "has no D"),
        ("G0 X1 A0", "R1,0,0", "no A axis"),
        ("T1 M6 G43 H2 G0 Z0", "R0,0,20", "H2 is used with tool 1"),
        ("S100 M3 G0 X1", "R1,0,0", "cut short"),
        ("G41 D1 G1 X10 / G28 Z5", "F10,3,0 R10,0,5 R10,0,0", "G40 is missing"),
    ],
)
def test_a_shop_default_comes_with_a_warning(program, text, way, warning):
    setup = {"tools": {1: ToolOffset(10, 6), 2: ToolOffset(20, 4)}, "axes": "XYZ"}
    assert program.way(text, **setup) == way
    (given,) = program.check(f"G21 F100 / {text}", **setup).warnings
    assert warning in given


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("G47.7 X1", "G47.7 is unknown"),
        ("G43.4 H1", "tool centre point control"),
        ("G68.2 X0 Y0 Z0 I0 J30 K0", "tilted"),
        ("G5.2 X1 Y1 P1", "NURBS"),
        ("G71 P1 Q2", "lathe cycle"),
        ("G50 X0 Z0", "lathes"),
        ("G1 X1", "no feed rate"),
        ("G1 X1 F0", "no feed rate"),
        ("G1 X1 F-1", "negative"),
        ("G95 G1 X1 F.1", "spindle must turn"),
        ("G2 X10 I4 F9", "radius is 4 at the start and 6 at the end"),
        ("G2 X10 R4 F9", "less than half"),
        ("G2 R4 F9", "cannot end where it starts"),
        ("G2 X10 F9", "needs R, or I and J"),
        ("G2 X10 I5 R5 F9", "not both"),
        ("G2 X10 I5 K3 F9", "K3 does not belong"),
        ("G2 I0 F9", "no radius"),
        ("G1 X1 R2 F9", "use for R2"),
        ("G1 X1 E2 F9", "use for E2"),
        ("G0 G1 X1", "G0 and G1 cannot"),
        ("M3 M5", "M3 and M5 cannot"),
        ("M92 X80", "M92 is unknown"),
        ("M198 P5", "not supported"),
        ("M428", "tool centre point"),
        ("G0 B1", "no B axis"),
        ("G91 G53 X1", "under G91"),
        ("T7 M6", "no tool 7; it has 1"),
        ("G43 H7", "no tool 7"),
        ("T1.5", "whole number"),
        ("G81 X1 R1 F9", "needs Z"),
        ("G81 Z2 R1 F9", "R lies below"),
        ("G83 Z-2 R1 F9", "needs a Q"),
        ("G83 Z-200 R1 Q.00001 F9", "pecks are too small"),
        ("G84 Z-2 R1 F9", "spindle turning"),
        ("G38.2 Z0 F9", "starts at its target"),
        ("M64 P3", "no digital output 3; it has 0"),
        ("M66 P0 L3", "needs a Q"),
        ("G5 X1 P1 Q1 F9", "needs I and J"),
    ],
)
def test_a_mistake_is_refused_with_line_and_cause(program, text, cause):
    error = program.error(f"G21 / {text} / M2", axes="XYZ", tools={1: ToolOffset()}, digital_outputs=frozenset({0}))
    assert error.startswith("2: ") and cause in error


def test_an_empty_file_gets_a_warning(program):
    assert "no block" in program.check("").warnings[0]


def test_an_arc_that_closes_in_the_other_centre_mode_says_so(program):
    assert "would under G90.1" in program.error("G21 G0 X30 Y10 / G3 X20 Y20 I20 J10 F9")


HOLE = "G0 X55 Y40 / G2 X55 Y40 I50 J40 F9"  # of radius 5, if its centre is absolute


@pytest.mark.parametrize(
    ("text", "dialect", "warns"),
    [
        (HOLE, "auto", True),
        (f"G1 Z-1 F9 / {HOLE}", "auto", True),  # after a first cut, blocks take the short road
        (f"G91.1 / {HOLE}", "mach3", False),
        (f"G90.1 / {HOLE}", "mach3", False),
        (HOLE, "linuxcnc", False),
        (f"{HOLE} / G2 X60 Y45 I5 J0", "mach3", False),
        ("G0 X55 Y40 / G2 X55 Y40 I-5 J0 F9", "auto", False),
        ("G0 X55 Y40 / G2 X55 Y40 I-5 J0 F9", "mach3", True),
        ("G2 X0 Y0 I5 J0 F9", "mach3", False),
    ],
)
def test_a_full_circle_that_may_have_an_absolute_centre_warns(program, text, dialect, warns):
    warnings = program.check(f"G21 / {text}", dialect=dialect).warnings
    assert ["G91.1 or G90.1" in warning for warning in warnings] == [True] * warns
    assert not (warns and HOLE in text) or ("radius of 64.0312;" in warnings[0] and "it has 5." in warnings[0])


@pytest.mark.parametrize(
    ("text", "dialect", "seconds", "warnings"),
    [
        ("G4 P2", "auto", 2, 0),
        ("G4 P500", "auto", 0.5, 1),
        ("G4 P500", "linuxcnc", 500, 0),
        ("O12 / G4 P50", "auto", 0.05, 1),
        ("G4 P50", "fanuc", 0.05, 0),
        ("G4 P2.5", "haas", 2.5, 0),
        ("O12 / G4 X1.5", "auto", 1.5, 0),
    ],
)
def test_dwell(program, text, dialect, seconds, warnings):
    assert program.commands(text, Dwell, dialect=dialect)[0].seconds == seconds
    assert len(program.check(text, dialect=dialect).warnings) == warnings


def test_a_number_without_a_point(program):
    text = "O12 / G21 G1 X1. F100 / X[1.5+1.5] Y10 / M30"
    guessed, told = program.check(text), program.check(text, dialect="fanuc")
    assert (guessed.dialect, guessed.end[1], told.end[1]) == ("fanuc", 10, approx(0.01))
    assert all("3: Y10 has no decimal point" in summary.warnings[0] for summary in (guessed, told))
    assert program.check("G20 G0 X10", dialect="haas").end[0] == approx(0.0254)


@pytest.mark.parametrize(
    ("text", "fanuc", "linuxcnc"),
    [
        ("G0 X1. / G28", (1, 0, 0), (0, 0, 0)),
        ("G10 L2 P1 X5. / G91 G10 L2 P1 X5. / G90 G0 X0", (10, 0, 0), (5, 0, 0)),
        ("G10 L2 P0 X5. / G55 G0 X0", (5, 0, 0), (0, 0, 0)),
        ("G10 L20 P1 X5. / G0 X0 / G54.1 P1 Y0 X0", (5, 0, 0), (0, 0, 0)),
        ("G92 X1. / G52 X3. / G0 X0", (2, 0, 0), (3, 0, 0)),
        ("G10 L10 P1 R5. / G10 L11 P1 R.5 / G43 H1 G0 Z0", (0, 0, 5.5), (0, 0, 0)),
        ("G10 L1 P1 Z5. / G91 G43 H1 G0 Z-1.", (0, 0, 4), (0, 0, -1)),
        ("G0 Z9. / G81 Z-1. R1.", (0, 0, 9), (0, 0, 1)),
    ],
)
def test_where_controls_differ_the_dialect_decides(program, text, fanuc, linuxcnc):
    text = f"G21 F9. / {text}"
    assert program.check(text, dialect="fanuc").end[:3] == approx(fanuc)
    assert program.check(text, dialect="linuxcnc").end[:3] == approx(linuxcnc)
    assert program.check(f"O1 / {text}").warnings


def test_a_shop_control_stops_the_spindle_and_changes_the_tool_after_the_move(program):
    def order(text, dialect):
        commands = program.commands(f"S9 M3 / {text}", Rapid, Feed, Spindle, ToolChange, dialect=dialect)
        return [type(command) for command in commands[1:]]

    assert order("G1 Z5. F9. M5", "fanuc") == [Feed, Spindle]
    assert order("G1 Z5. F9. M5", "linuxcnc") == [Spindle, Feed]
    assert order("T1 G91 G28 Z1. M6", "fanuc") == [Rapid, Rapid, Spindle, ToolChange]


def test_each_sample_runs_or_has_a_true_mistake(samples):
    refused = {}
    for path in sorted((samples / "gcode").iterdir()):
        try:
            assert dry_run(path).feed_length > 50
        except InputError as error:
            refused[path.name] = error.line
    # The first has the wrong sign on an I; the second goes on in G2 where it means G1.
    assert refused == {"cncjs_circle_diamond_square.gcode": 624, "cncjs_full_circle.gcode": 11}


@pytest.mark.parametrize("name", ["nist_d2mi_fixt.NC", "nist_d2mi_op1.NC"])
def test_a_fanuc_sample_runs_with_the_radii_that_its_comments_give(samples, name):
    path = samples / "gcode" / name
    plain = dry_run(path)
    tools = {tool.number: ToolOffset(0, tool.hint.diameter) for tool in plain.tools}
    assert abs(dry_run(path, Setup(tools=tools)).feed_length - plain.feed_length) > 20


def outcome(program, text, **setup):
    try:
        return program.commands(text, **setup)
    except InputError as error:
        return str(error)


def test_the_short_road_gives_what_the_long_one_does(program, monkeypatch):
    blocks = (
        "G0 X1.|G1 Y2. F50.|X-3. Z1. F70|Z2 F9.|G1 X1. A30. F5.|G1 A5. F5.|G91|G90|G20|G21|G55|G93|G94 F9.|G18 G1|G17"
        "|G91 G2 X2. I1. F8.|G3 X0 Y0 R50.|G0 Z1. F0|G92 X1.|G1 X2. U1. F4."
        "|G90 G17 G1 X7. S200|G91 G94 Y3. S0|X4. S-1|G18 G91 G3 X2. Z2. R-2.|G2 Y2. R1.|G19 G2 Z2. K1.|(A)|X8. (MSG,B)"
        "|G68 X1. Y0 R30.|G69|G41.1 D.2 G1 X50.|G40 G1 Y-9.|G0 G1 X3.|G2 X3. Y1. R90"
    )
    pick = random.Random(1)
    texts = ["G21 G1 X9. F9. / " + " / ".join(pick.choices(blocks.split("|"), k=8)) for _ in range(200)]
    texts.append("G21 G91 G1 X9. F9. / G2 X2. I1. / G3 Y2.01 J1. Z1. F3. / X0 I2.")
    for dialect in ("linuxcnc", "fanuc"):
        short = [outcome(program, text, dialect=dialect) for text in texts]
        with monkeypatch.context() as patch:
            patch.setattr(shortcut, "is_open", lambda state: False)
            assert [outcome(program, text, dialect=dialect) for text in texts] == short
        assert sum(isinstance(result, list) for result in short) > 40


CODES = (
    "G0 G1 G1 G2 G3 G4 G9 G10L1P1 G10L2P1 G10L20P2 G10L10P1 G10L11P1 G12 G13 G15 G16 G17 G18 G19 G20 G28 G30 G31 "
    "G33K1 G33.1K1 G38.3 G40 G41D1 G42D1 G41.1D2 G43 G43.1 G44H1 G49 G50 G51P2 G51I-1J1 G51.1 G50.1 G52 G53 G55 G64 "
    "G68R30 G69 G73Q1R9Z-1 G74R9Z-1 G76Q1R9Z-1 G80 G81R9Z-1 G83R9Z-1 G87R9Z-1 G88R9Z-1 G90 G91 G92 G93 G95 G90.1 "
    "G5I1P1Q2 G2R20 G3I2. M3 M5 M6 M19 M66P0 M70 M72 T1 "
)


def random_program(pick):
    rows = []
    for _ in range(5):
        letters = pick.sample("XYZ", pick.randint(0, 2)) + pick.sample("ABIJKLPQRDH", pick.random() < 0.2)
        rows.append(
            pick.choice(CODES.split()) + "".join(w + pick.choice(("0", "1", "2.", "-3.", "9.5", "7.")) for w in letters)
        )
    return "G21 F9. S9 M3 / " + " / ".join(rows)


def test_any_mix_of_codes_runs_or_is_refused(program):
    pick, ran = random.Random(2), 0
    for _ in range(600):
        text, dialect = random_program(pick), pick.choice(("auto", "fanuc", "haas", "mach3"))
        try:
            summary = program.check(text, dialect=dialect, tools={1: ToolOffset(5, 2)})
        except InputError as error:
            assert error.line, text
        else:
            ran += 1
            assert math.isfinite(summary.feed_time + sum(summary.end)), text
    assert ran > 50
