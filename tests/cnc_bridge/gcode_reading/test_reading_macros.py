import pytest

from cnc_bridge.emulator.gcode.reading import EndlessLoop, loop_watch


@pytest.mark.parametrize(
    ("expression", "linuxcnc", "fanuc"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5, 6.5),
        ("-2 ** 2 + 2 ** 3 ** 2", 68, 68),
        ("SIN[30] + COS[60] + TAN[45] - ASIN[.5] + ACOS[.5]", 32, 32),
        ("SQRT[ABS[-16]] + LN[EXP[2]] + ROUND[-2.5] + POW[2, 3]", 11, 11),
        ("BCD[25] + BIN[37]", 62, 62),
        ("1 EQ 1 AND 2 GT 1", 1, 1),
        ("-7 MOD 3", 2, -1),
        ("FIX[-2.5]", -3, -2),
        ("FUP[-2.5]", -2, -3),
        ("ATAN[-1]/[-1]", -135, 225),
        ("6 AND 3", 1, 2),
        ("4 OR 1 AND 0", 0, 4),
        ("6 XOR 3", 0, 5),
        ("1 EQ 1.00005", 1, 0),
        ("#7 EQ 0", 1, 0),
        ("#7 GE 0", 1, 1),
    ],
)
def test_expressions(read, expression, linuxcnc, fanuc):
    for dialect, value in (("linuxcnc", linuxcnc), ("fanuc", fanuc)):
        assert read(f"X[{expression}]", dialect=dialect) == f"X{value}"


def test_signs_in_the_program_choose_the_rules_and_a_guess_is_reported(read):
    assert (read("#<a>=1|X[FIX[-1.5]]"), read.warnings) == ("X-2", [])
    assert (read("X[FIX[-1.5]]|GOTO 5|N5"), read.warnings) == ("X-1", [])
    assert read("X[FIX[-1.5]] Y#1") == "X-2 Y0"
    assert read.warnings == ["1: FIX[-1.5] is -2 here, but on a Fanuc it is -1; set the dialect to settle it"]
    assert read("O12|X1 Y#1") == "X1"
    assert "Y with a parameter that was never set is left out here" in read.warnings[0]


@pytest.mark.parametrize(
    ("program", "blocks"),
    [
        ("#1=2 #2=#1 X#1|X#1 Y#2 Z##1", "X0|X2 Y0 Z0"),
        ("#<My Depth>=3|X-#<mydepth> Y[EXISTS[#<b>]] Z[EXISTS[#<_x>]]", "X-3 Y0 Z1"),
        ("X4|Y#<_x>|#5220=3|G[53+#5220]", "X4|Y4|G56"),
        ("o1 sub|#1=5|#31=2|X#2 Y#3|o1 endsub [7]|#1=1|#3=9|o1 call [1] [2]|X#1 Y#<_value> Z#31", "X2 Y0|X1 Y7 Z2"),
        ("#<a>=1|o<Late> call|X#<a> Y#<_b>|M2|o<late> sub|#<a>=2|#<_b>=3|o<late> endsub", "X1 Y3"),
        ("o1 sub|o2 if [#1 LT 2]|o1 return [1]|o2 endif|o1 call [#1-1]|o1 endsub [#1*#<_value>]|"
         "o[2-1] call [5]|X#<_value>",
         "X120"),
        ("o9 repeat [3]|o1 if [#1 EQ 0]|X0|o1 elseif [#1 EQ 1]|X1|o1 else|X2|o1 endif|#1=[#1+1]|o9 endrepeat",
         "X0|X1|X2"),
        ("o1 while [1]|#1=[#1+1]|o2 if [#1 EQ 2]|o1 continue|o2 elseif [#1 GT 3]|o1 break|o2 endif|X#1|o1 endwhile",
         "X1|X3"),
        ("o1 do|X#1|#1=[#1+1]|o1 while [#1 LT 2]|o1 while [0]|Y1|o1 endwhile|o1 repeat [0]|Z1|o1 endrepeat", "X0|X1"),
        ("#1=0|WHILE [#1 LT 2] DO1|#2=0|WHILE[#2LT2]DO2|X#1 Y#2|#2=#2+1|END2|#1=#1+1|END1", "X0 Y0|X0 Y1|X1 Y0|X1 Y1"),
        ("#1=0|DO1|#1=#1+1|IF [#1 GT 2] GOTO 70|X#1|END1|N070 WHILE [#1 LT 4] DO1|#1=4|Y1|END1", "X1|X2|Y1"),
        ("#1=20|GOTO #1|N10 X1|N20 IF [#2 EQ #0] THEN #2=5|IF [#2 EQ 0] THEN #2=6|X#2 Y#3 Z-[#3] A[#3+0]", "X5 A0"),
        ("#1=7|G65 P9010 A1. X2. M3. L2|Z#1|M30|O9010|X#1 Y#24 Z#13 A#2|#1=4|M99", "X1 Y2 Z3|X1 Y2 Z3|Z7"),
        ("G65 P1 I1. K2. J3. I4.|M30|O1|X#4 Y#6 Z#8 A#10 B#5|M99", "X1 Y2 Z3 A4"),
        ("G66 P1 Z-2.|X1|F5|Y2|G67|X3|M30|O1|Z#26|M99", "X1|Z-2|F5|Y2|Z-2|X3"),
        ("#1=3|X5 M98 P1 L2|Z#1|M98 P1 L0|M30|O1|X#1|#1=4|Y1 M99", "X5|X3|Y1|X4|Y1|Z4"),
        ("M98 P20007|M98 P30007|M30|O0007|X1|M99|O30007|Y1|M99", "X1|X1|Y1"),
        ("M97 P100 L2|M98 Q100|Y1|M30|N100 X1|M99", "X1|X1|X1|Y1"),
        ("M98 P1 L2|M30|O1|GOTO 9|N5 X1|M99|N9 GOTO 5", "X1|X1"),
        ("M98 P1|X1|N50 X2|M30|O1|M99 P50", "X2"),
        ("#1=0|N5 #1=#1+1|X#1|[#1 LT 2] M99 P5", "X1|X2"),
        ("M98 P1|M30|N5 X1|O1|GOTO 5|X2|N5 X3|M99", "X3"),
        ("#500=#500+1|X#500|IF [#500 LT 3] THEN M99|M30", "X1|X2|X3"),
        ("#3006=1 (TURN THE PART)|X1", "M0|X1"),
    ],
)  # fmt: skip
def test_programs(read, program, blocks):
    assert read(program) == blocks


@pytest.mark.parametrize("name", ["scale", "s1.5"])
def test_rows_that_differ_only_in_their_numbers_keep_their_own(read, name):
    rows = [f"N{n} G1 X[#<{name}> * {n}.5] Y-{n}. Z[-.{n} ** 2 - #1] F{n}" for n in range(1, 5)]
    blocks = list(read.blocks("|".join([f"#<{name}>=2 #1=1.", *rows, *rows])))
    expected = [{"X": 2 * n + 1, "Y": -n, "Z": pytest.approx(n * n / 100 - 1), "F": n} for n in range(1, 5)]
    assert [block.words for block in blocks] == 2 * expected
    assert [(block.lacks_point("Y"), block.lacks_point("F")) for block in blocks] == 8 * [(False, True)]
    assert read.error("X[#1*1.5]|X[#1*1.5.2]").startswith("2: expected ']' after 'X[#1*1.5'")


def test_the_return_from_a_subroutine_with_m73_is_announced(read):
    assert read("o1 sub|M73|o2 if [1]|o2 return|o2 endif|o1 endsub|o1 call|X1") == "M73|M72.1|X1"


def test_dialects_differ_on_m98_q_and_m99_p(read):
    program = "M98 P1 Q2|M30|O1|X1|N2 X2|M99"
    assert read(program, dialect="mach3") == "X1|X2|X1|X2"
    assert read(program) == "X2"
    assert "block to start from" in read.warnings[0]
    program = "M98 P1|Y1|N5 Y2|M30|O1|M99 P5|X1|N5 X2|M99"
    assert read(program, dialect="haas") == "X2|Y1|Y2"
    assert read(program) == "Y2"
    assert "a Haas jumps" in read.warnings[0]


def test_values_that_only_the_real_control_has_are_reported(read):
    assert read("#3003=1|X[#510+1]|Y[#510+1]", dialect="fanuc") == "X1|Y1"
    assert [warning[:32] for warning in read.warnings] == [
        "1: #3003 is a system variable th",
        "2: #510 is read but never set: i",
    ]


def test_calls_find_files_beside_the_program(read):
    (read.folder / "Pocket.ngc").write_text("(a pocket)\no<pocket> sub\nX#1\no<pocket> endsub\nM2\n")
    (read.folder / "O0012.NC").write_text("%\nO0012\nY1\nM99\n%\n")
    (read.folder / "edge.tap").write_text("Z1\nM99\n")
    blocks = [block for block in read.blocks("o<pocket> call [3]|M98 P12|M98 (edge.tap)|M98 <EDGE>") if block.words]
    assert [(block.path, block.line) for block in blocks] == [
        (str(read.folder / name), line) for name, line in (("Pocket.ngc", 3), ("O0012.NC", 3), *[("edge.tap", 1)] * 2)
    ]
    assert "no subroutine" in read.error(f"o<../{read.folder.name}/pocket> call")


@pytest.mark.parametrize(
    ("program", "error"),
    [
        ("#<depth>=1|X#<dept>", "2: #<dept> has no value yet; did you mean '#<depth>'?"),
        ("X[1/[2-2]]", "1: [1 / 0] divides by zero"),
        ("X[SQRT[-1]]", "1: SQRT[-1] has no value"),
        ("X[10**400]", "1: [10 ** 400] has no value"),
        ("X[SINE[1]]", "1: no function 'SINE'; did you mean 'SIN'?"),
        ("X[1+2", "1: ']' is missing"),
        ("X#[1.5]", "1: a parameter's number must be a whole number"),
        ("#0=1", "1: #0 is always vacant"),
        ("X1|#<_x>=1", "2: #<_x> cannot be set"),
        pytest.param("X" + "[" * 5000 + "1" + "]" * 5000, "1: the expression is nested deeper", id="deep"),
        pytest.param("X[" + "1+" * 5000 + "1]", "1: the block holds more values", id="long"),
        ("X1|o1 if [1]|X2", "2: 'o1 if' has no 'o1 endif'"),
        ("o1 while [1]|o2 endwhile|o1 endwhile", "2: 'o2 endwhile' is not within an 'o2 while'"),
        ("o1 if [1]|o1 if [1]|o1 endif|o1 endif", "2: o1 is still in use by the 'if' in line 1"),
        ("o1 wile [1]", "1: no O-word 'wile'; did you mean 'while'?"),
        ("o1 call|M2|o1 sub|X1", "3: 'o1 sub' has no 'o1 endsub'"),
        ("o1 call|M2|o1 sub|o1 endsub|o1 sub|o1 endsub", "5: o1 is defined twice; the first is in line 3"),
        ("o<pocket> sub|o<pocket> endsub|o<poket> call", "3: no subroutine 'o<poket>'; did you mean 'o<pocket>'?"),
        ("GOTO 7|O2|N7", "1: the program has no block N7"),
        ("WHILE [1 LT 2] DO1|END2", "1: DO1 has no END1"),
        ("WHILE [1 LT 2] DO1|WHILE [1 LT 2] DO1|END1|END1", "2: DO1 is still in use"),
        ("G65 P9810 Z1.", "1: G65 calls O9810, which is neither in this file"),
        ("M98 P1|M30|O1|X1", "4: O1 ends without M99"),
        ("X1|#3000=12 (TOOL TOO BIG)", "2: the program raises its alarm 3012: TOOL TOO BIG"),
        ("(ABORT, no probe)", "1: the program aborts: no probe"),
        ("o1 sub|o1 call|o1 endsub|o1 call", "2: o1 calls itself without end"),
        ("O1|X1|M98 P1", "3: O1 calls itself without end"),
        ("G67 G66 P1|M30|O1|M99", "1: G66 needs a block of its own"),
        ("X1|M99", "2: M99 in the main program"),
        ("N1 X1|#500=#500+1|GOTO 1", "3: the loop from line 1 to here never ends: nothing in it tests"),
        ("o1 while [#1 LT 5]|X1|o1 endwhile", "3: the loop from line 1 to here never ends: nothing that it tests"),
        ("o1 repeat [100000]|o2 repeat [100000]|X1|o2 endrepeat|o1 endrepeat", "2: this makes 1e+10 passes"),
    ],
)
def test_a_mistake_has_its_line_and_cause(read, program, error):
    assert read.error(program).startswith(error)


@pytest.fixture
def early_verdicts(monkeypatch):
    monkeypatch.setattr(loop_watch, "_UNWATCHED", 100)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("o1 while [#1 NE 10]|#1=[#1+3]|X#1|o1 endwhile", "no nearer"),
        ("#1=0|WHILE [#1 LT 5] DO1|#1=#1-1|#2=0|WHILE [#2 LT 9] DO2|#2=#2+1|END2|END1", "no nearer"),
        ("o1 do|#1=[#1+1]|o2 if [SIN[#1] GT 0]|X1|o2 endif|o1 while [#2 EQ 0]", "no nearer"),
        ("o1 while [#1 LT 2]|#1=[#1/2+.5]|#2=[#2+1]|o1 endwhile", "no nearer"),
        ("o1 while [#1 LT 10**12]|#1=[#1+1]|o1 endwhile", "needs more than 100,000,000 blocks"),
    ],
)
def test_a_loop_that_changes_things_but_never_ends_is_found(read, early_verdicts, program, cause):
    assert cause in read.error(program)


def test_an_endless_loop_says_what_it_waits_for(read, early_verdicts):
    with pytest.raises(EndlessLoop) as caught:
        read("X#5220|o1 while [#5399 EQ 0]|M66 P0|o1 endwhile")
    assert caught.value.asked == {5399}


@pytest.mark.parametrize(
    "program",
    [
        "o1 while [#1 LT 3000]|#1=[#1+1]|o1 endwhile",
        "#2=3000|o1 while [#2]|#2=[#2-1]|#1=[#1+1]|o1 endwhile",
        "o1 while [#1**4 LT 3000**4]|#1=[#1+1]|o1 endwhile",
        "o1 while [#<_x> LT 3000]|X[#<_x>+1]|o1 endwhile|#1=#<_x>",
        "N1 #1=#1+1|#2=#2+1|IF [#2 LT 500] GOTO 1|#2=0|#3=#3+1|IF [#3 LT 6] GOTO 1",
        "o1 repeat [1000]|#2=0|o2 while [#2 LT 3]|#2=[#2+1]|#1=[#1+1]|o2 endwhile|o1 endrepeat",
        "o1 while [1]|#1=[#1+1]|o2 if [#1 EQ 3000]|o1 break|o2 endif|o1 endwhile",
    ],
)
def test_a_long_loop_that_nears_its_end_passes(read, early_verdicts, program):
    assert read(program + "|Y#1").endswith("Y3000")
