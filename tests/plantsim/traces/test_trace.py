import random

import numpy as np
import pytest

import plantsim
from plantsim.cli import main
from plantsim.traces import table
from plantsim.traces.trace import Trace
from plantsim.traces.units import factor, split_title

CLEAN = "time [s],force [kN],eye\n0,1.5,0\n0.01,-2.25,0\n0.02,1234.5,1\n"
GERMAN = "Zeit [s];force [kN];eye\n0;1,5;FALSCH\n0,01;-2,25;FALSCH\n0,02;1.234,5;WAHR\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (path := tmp_path / "trace.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return Trace(path, **options)

    return read


def timed(*times, title="Timestamp"):
    rows = zip(times, ("1.5;0", "-2.25;0", "1234.5;1"), strict=True)
    return f"{title};force [kN];eye\n" + "".join(f"{time};{rest}\n" for time, rest in rows)


FORMS = {
    "clean": CLEAN,
    "german": GERMAN,
    "utf-16 tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "bom and sep": ("sep=;\n" + GERMAN).encode("utf-8-sig"),
    "preamble": ("Maschine;Säge 3\nZyklus;10\nDatum;05.03.2024\n\n" + GERMAN).encode("cp1252"),
    "remarks": "# made, by hand\n#" + CLEAN.replace("0.02", "# a pause, 2\n0.02"),
    "units row": "time;force;eye\nms;kN;-\n" + GERMAN.partition("\n")[2].replace("0,01", "10").replace("0,02", "20"),
    "units and types": "time,force,eye\n[s],[kN],[]\nLREAL,REAL,BOOL\n" + CLEAN.partition("\n")[2],
    "quoted": '"time [s]","force [kN]","eye"\n"0","1,5","False"\n"0,01","-2,25","False"\n"0,02","1 234,5","True"',
    "trailing delimiters": GERMAN.replace("\n", ";;\n") + ";;;;\n",
    "blanks": "time_s  force_kN  eye\n  0  1.5  0\n0.01  -2.25  0\n0.02  1.2345e3  1\n",
    "footer": CLEAN + "End of trace\n",
    "two files joined": CLEAN.replace("0.02", "time [s],force [kN],eye\n0.02"),
    "newest first": "time [s],force [kN],eye\n0.02,1234.5,1\n0.01,-2.25,0\n0,1.5,0\n",
    "cut off": CLEAN + "0.03,12",
    "sample and x": "Sample,X(ms),force (kN),eye\n0,500,1.5,0\n1,510,-2.25,0\n2,520,1234.5,1\n",
    "iso": timed("2024-12-31T23:59:59.990Z", "2025-01-01T00:00:00Z", "2025-01-01T01:00:00.01+01:00"),
    "day first": timed("01.02.2024 23:59:59,99", "02.02.2024 00:00:00,00", "02.02.2024 00:00:00,01"),
    "month first": timed("2/1/2024 11:59:59.99 PM", "2/2/2024 12:00:00.00 AM", "2/2/2024 12:00:00.01 AM"),
    "midnight": timed("23:59:59.99", "00:00:00.00", "00:00:00.01"),
    "minutes": timed("59:59.99", "00:00.00", "00:00.01"),
    "iec": timed("T#990ms", "T#1s", "t#1s10ms"),
    "epoch": timed(1709630000000, 1709630000010, 1709630000020, title="time_ms"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_trace_reads_the_same_however_it_was_saved(read, form):
    trace = read(FORMS[form])
    assert trace.times.tolist() == [0, 0.01, 0.02]
    assert trace.column("force").unit == "kN"
    assert trace.values(trace.column("force")).tolist() == [1.5, -2.25, 1234.5]
    assert trace.values(trace.column("eye")).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", None, "empty"),
        ("0,1\n1,2\n", None, "a row of titles"),
        ("a,force\n0,1\n1,2\n", 1, "--time"),
        ("time,force\n0,1\n10,2\n", 2, "steps of 10 leave it in doubt"),
        ("t [s];force\n0;1.234\n1;2.345\n", 2, "1.234 may be 1234"),
        ("t [s],force\n0,00,1,5\n0,01,2,5\n", 2, "decimal commas"),
        ("t [s];force\n0;1.5\n1;2,5\n", 3, "not a number with a decimal point"),
        ("t [s],force\n0,1\n2,1\n1,1\n", 4, "backwards"),
        ("t [s],force\n0,1\n1,#DIV/0!\n", 3, "not a number"),
        ("t [s],force\n#DIV/0!,1\n1,1\n2,1\n", 2, "not a number"),
        ("t [s],force\n0,1\n1,1e999\n", 3, "too large"),
        ("t [s],force\n0,1\nt [s],other\n1,1\n2,1\n3,1\n", 3, "amid the values"),
        ('t [s],force\n0,1\n1,"2\n2,3\n3,4\n', 3, "quote"),
        ("time,force\n10:00:01,1\n10:00:01,2\n10:00:01,3\n10:00:02,4\n", 3, "without its decimals"),
        ("time,force\n10:00:01,1\n10:61:02,2\n", 3, "not a time"),
        ("t [s],force,force\n0,1,2\n1,1,2\n", 1, "2 columns are called"),
    ],
)
def test_what_is_wrong_or_in_doubt_is_named_with_its_line(read, content, line, cause):
    with pytest.raises(plantsim.InputError, match=cause) as error:
        trace = read(content)
        trace.values(trace.column("force"))
    assert error.value.line == line


def test_options_settle_what_is_in_doubt(read):
    content = "n;force\n0;1.234\n10;2.345\n"
    for decimal, first in (("point", 1.234), ("comma", 1234)):
        trace = read(content, time="n", units={"n": "ms"}, decimal=decimal)
        assert (trace.times[1], trace.values(trace.column("force"))[0]) == (0.01, first)


def test_titles_and_units():
    titles = ("F in kN", "F/kN", "F (kN)", "F_kN", "v_mm/s", "Axis[1]", "clamp_in", "left/x.force")
    split = [("F", "kN")] * 4 + [("v", "mm/s"), ("Axis[1]", ""), ("clamp_in", ""), ("left/x.force", "")]
    assert list(map(split_title, titles)) == split
    assert factor("m/min", "mm/s") == pytest.approx(1000 / 60)
    assert (factor("Nm", "N m"), factor("mm", "N"), factor("mN", "N")) == (1, None, None)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_TITLE"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(table, limit, 2)
    with pytest.raises(plantsim.InputError, match="limit"):
        read(CLEAN)


def test_any_table_comes_back_in_any_dialect(read):
    chance = random.Random(1)
    for _ in range(60):
        (delimiter, mark), quote = chance.choice(["\t.", "\t,", ";.", ";,", ",.", "|,"]), chance.choice(['"', ""])
        times = np.cumsum([chance.randint(1, 50) for _ in range(chance.randint(3, 12))])
        columns = [[round(chance.uniform(-1, 1) * 10 ** chance.randint(0, 6), 4) for _ in times] for _ in range(3)]
        columns[1][1] = np.nan
        rows = [["time [ms]", "a", "b [mm]", "c"]]
        for time, *values in zip(times, *columns, strict=True):
            rows.append([str(time), *(f"{value:.4f}".replace(".", mark).replace("nan", "") for value in values)])
        end = chance.choice(["", delimiter]) + chance.choice(["\n", "\r\n", "\r", "\n\n"])
        text = "".join(delimiter.join(quote + cell + quote for cell in row) + end for row in rows)
        trace = read((chance.choice(["", "Trace 7\n"]) + text).encode(chance.choice(["utf-8-sig", "utf-16", "cp1252"])))
        np.testing.assert_allclose(trace.times, (times - times[0]) / 1000)
        np.testing.assert_array_equal([trace.values(column) for column in trace.columns], columns)


def test_a_damaged_file_is_read_or_refused(read):
    chance, outcomes = random.Random(2), set()
    for _ in range(600):
        text = list(chance.choice([form for form in FORMS.values() if isinstance(form, str)]))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(text))
            text[at : at + chance.randint(0, 4)] = chance.choice([*',;\t\n"#:.-9e[ ²', "", "nan", "99999"])
        try:
            trace = read("".join(text))
            outcomes.add(bool(np.all(np.diff(trace.times) > 0)))
            plantsim.check(trace.path)
        except plantsim.InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_check_says_what_it_understood(read, capsys):
    path = read(GERMAN + "0,03;1;WAHR\n0,5;2;kaputt\n").path
    found = plantsim.check(path)
    assert (found["kind"], found["rows"], found["step_s"], found["gaps"]) == ("trace", 5, 0.01, 1)
    assert [(each["type"], each["max"]) for each in found["columns"]] == [("number", 1234.5), ("unreadable", None)]
    assert main(["check", str(path)]) == 0
    printed = capsys.readouterr()
    assert "5 rows over 0.5 s" in printed.out and ":6: column 'eye': 'kaputt'" in printed.err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("t [s];f\n0.00;950\n0.01;1.050\n", "may be 1050"),
        ("t [s],f,note\n0.00,950,\n0.01,1,050,\n", "grouped thousands"),
        ("t[s] a b\n0 1 2\n0.01   3\n0.02 1 2\n", "lacks a cell"),
        ("X(ms);a;X(ms);b\n0;1;500;1\n10;2;525;3\n", "different times"),
        ("Time a [ms];a;Time b [ms];b\n0;1;5;1\n10;2;25;3\n", "different times"),
    ],
)
def test_what_would_be_misread_is_refused(read, content, cause):
    with pytest.raises(plantsim.InputError, match=cause):
        trace = read(content)
        trace.values(trace.columns[0])


def test_equal_times_for_each_channel_are_one_and_a_travel_s_is_no_time(read):
    assert read("X(ms);a;X(ms);b\n0;1;0;1\n10;2;10;3\n").times.tolist() == [0, 0.01]
    assert read("s;t;F\n0;0;1\n0,1;0,01;2\n").times.tolist() == [0, 0.01]
