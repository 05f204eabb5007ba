"""Blocks that lean on the ones before them, where the controls part."""

import pytest

from cnc_bridge.emulator.gcode import ToolOffset


def fed_to(program, text, dialect):
    return " ".join(move for move in program.way(text, dialect=dialect).split() if move[0] == "F")


@pytest.mark.parametrize("dialect", ["fanuc", "haas"])
@pytest.mark.parametrize(
    ("text", "bottoms"),
    [
        ("G99 G81 X1. Z-5. R2. / G91 X10. L2 / G90 X50.", "F1,0,-5 F11,0,-5 F21,0,-5 F50,0,-5"),
        ("G98 G81 X1. Z-5. R2. / G91 X10. Z-9.", "F1,0,-5 F11,0,-7"),
        ("G91 G81 X1. Z-7. R-48. / G90 X30.", "F1,0,-5 F30,0,-5"),
        ("G16 G81 X10. Y0 Z-5. R2. / G91 Y90. L2", "F10,0,-5 F0,10,-5 F-10,0,-5"),
        ("G83 Z-5. R2. I4. J1. K3. / X1. Q6.", "F0,0,-2 F0,0,-5 F1,0,-4 F1,0,-5"),
    ],
)
def test_a_row_of_holes_keeps_its_depth(program, dialect, text, bottoms):
    assert fed_to(program, f"G0 Z50. / {text}", dialect) == bottoms


def test_linuxcnc_reads_the_heights_of_a_cycle_anew_and_says_so(program):
    text = "G0 Z50 / G98 G81 X1 Z-5 R2 / G91 X10"
    assert fed_to(program, text, "linuxcnc") == "F1,0,-5 F11,0,47"
    assert "G91 changes the meaning" in program.check(f"G21 F9 / {text}", dialect="linuxcnc").warnings[0]


@pytest.mark.parametrize(("dialect", "ends"), [("fanuc", "F0,20,5 F0,30,5"), ("mach3", "F10,20,5 F10,30,5")])
def test_one_axis_alone_after_a_rotation(program, dialect, ends):
    text = "G0 X10. Y0 / G68 X0 Y0 R90. / Z5. / G1 X20. / X30."
    assert fed_to(program, text, dialect) == ends
    [warning] = program.check(f"G21 F9 / {text}", dialect=dialect).warnings
    assert "after G68 has no Y" in warning


def test_grbl_takes_machine_coordinates_under_g91(program):
    assert program.way("G91 G0 Z5 / G53 Z-1 / Z2", dialect="grbl") == "R0,0,5 R0,0,-1 R0,0,1"


@pytest.mark.parametrize(("dialect", "again", "height"), [("haas", "", -1), ("haas", "G43 H1", 49), ("fanuc", "", 49)])
def test_g28_cancels_the_tool_length_on_a_haas(program, dialect, again, height):
    text = f"G21 F9. T1 M6 / G43 H1 G1 Z5. / G91 G28 Z0 / G90 {again} / G1 Z-1."
    summary = program.check(text, dialect=dialect, tools={1: ToolOffset(50, 6)})
    assert summary.end[2] == height
    assert any("G28 cancels" in warning for warning in summary.warnings) == (height < 0)


@pytest.mark.parametrize("words", ["I2 K1", "I2", "I2 J1", "I0 J0 K0"])
def test_pecks_go_by_q_unless_i_j_and_k_describe_them(program, words):
    text = f"G0 Z1 / G83 Z-5 R1 Q3 {words}"
    assert fed_to(program, text, "linuxcnc") == "F0,0,-2 F0,0,-5"
    [warning] = program.check(f"G21 F9 / {text}", dialect="linuxcnc").warnings
    assert "pecks by Q" in warning


@pytest.mark.parametrize(
    ("axes", "block", "lacking"),
    [
        ("XY", "/ G81 X5 Z-3 R1", "Z"),
        ("XY", "/ G12 I2 Z-4", "Z"),
        ("XZ", "/ G2 X10 I5", "Y"),
        ("XZ", "/ G41.1 D2 G1 X10 / X20 / G40", "Y"),
        ("XZ", "G68 R30 / G1 X10", "Y"),
    ],
)
def test_no_move_is_made_on_an_axis_that_the_machine_lacks(program, axes, block, lacking):
    assert program.error(f"G21 F9 {block}", axes=axes).startswith(f"2: the machine has no {lacking} axis")


def test_an_arc_needs_only_the_axes_of_its_plane(program):
    assert program.way("G18 G2 X10 I5", axes="XZ") == "A10,0,0"
