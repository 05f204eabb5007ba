from dataclasses import replace

import pytest

from plantsim.report.pieces import MAX_SHEETS

ORDERED = ["v 100 60 18", "v 300 60 18", "o 500 25 14", "v 900 100g 12"]


def test_wrong_missing_and_stray_holes_are_listed_and_drawn_where_they_are(made, report_of, read):
    report = read(report_of([made([(100.3, 60), (303, 64), (600, 120)], ORDERED[:3], nicks=[800], length=1002)]))
    assert report.rows("pieces")[0][2:] == [
        "✗ wrong",
        "I200",
        "1002.00",
        "1000.00",
        "-2.00",
        "1 of 3, and 1 stray",
        "5.00",
    ]
    rows = report.rows("piece-1")
    assert rows[0] == ["Length", "1002.00", "1000.00", "✗ -2.00", "±1"]
    assert [(row[1], row[2], row[3], row[6], row[7]) for row in rows if len(row) == 10] == [
        ("✗ missing", "o", "500.00", "", ""),
        ("✓ ok", "v", "100.00", "+0.30", "+0.00"),
        ("✗ 5.00 mm off", "v", "300.00", "+3.00", "+4.00"),
        ("✗ not ordered", "v", "600.00", "", ""),
    ]
    circles = (
        report.all(state, "piece-1")[0].findall("circle")[-1] for state in ("right", "wrong", "stray", "missing")
    )
    right, wrong, stray, missing = (complex(float(each.get("cx")), -float(each.get("cy"))) for each in circles)
    scale = (stray - right).real / 499.7
    assert (wrong - right) / scale == pytest.approx(202.7 + 4j, abs=0.3)  # the drawing has one decimal
    assert (stray - right).imag / scale == pytest.approx(60, abs=0.3)
    assert (missing - right).real / scale == pytest.approx(399.7, abs=0.3) and missing.imag > stray.imag
    assert len(report.all("bad-cut", "piece-1")) == 3  # one end of each face
    assert [flaw.get("d").count("M") for flaw in report.all("flaw", "piece-1")] == [1, 1, 1]


def test_what_the_line_leaves_qualifies_an_ok(made, report_of, read):
    report = read(report_of([made([(100, 60)], [ORDERED[0], ORDERED[3]], name="P7")]))
    assert report.texts("verdict")[0].startswith("✓ OK")
    assert "Not made on P7: hole of 12 on face v at x 900" in report.texts("cautions")[0]
    assert report.rows("pieces")[0][2] == "✓ ok ! 1 not made"


def test_the_files_own_tolerance_is_the_one_shown(made, report_of, read):
    report = read(report_of([made([], [], length=1000.5, more="TO\n  0.3\n  -0.2\n")]))
    assert report.rows("piece-1")[0] == ["Length", "1000.50", "1000.00", "✗ -0.50", "-0.2 to +0.3"]


def test_of_a_thousand_pieces_the_wrong_and_the_worst_are_drawn(made, report_of, read):
    exact, near, wrong = (made([(x, 60)], ORDERED[:1]) for x in (100, 100.4, 102))
    path = report_of([exact] * 997 + [near, replace(exact, piece="last"), wrong])
    report = read(path)
    drawn = [each.get("id") for each in report.all("piece")]
    assert len(drawn) == MAX_SHEETS and drawn[0] == "piece-1000" and {"piece-998", "piece-999"} < set(drawn)
    assert report.texts("left-out", "pieces")[0].startswith("Not drawn: 900 pieces, 0 of them wrong.")
    assert sum(len(row) == 9 for row in report.rows("pieces")) == 1000
    assert path.stat().st_size < 1e6
