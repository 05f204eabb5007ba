import csv
import io
import re

import pytest

from plantsim.cli.display_sweep import show_sweep
from plantsim.sweeping import draw_plots, grid_plots
from plantsim.sweeping.limits import find_limits, in_words, share_in_words, without_effect
from plantsim.sweeping.result import Run, Sweep
from plantsim.sweeping.table import as_csv

STATUS = {"p": "passed", "f": "failed", "c": "crashed", "n": "not_run"}


def line(letters, **where):
    return [Run({**where, "v": v}, STATUS[letter], measures={"m": v}) for v, letter in enumerate(letters, 1)]


def sweep_of(runs, name="name"):
    return Sweep(True, name, tuple(runs[0].settings), {}, None, None, {}, tuple(runs), find_limits(runs))


@pytest.mark.parametrize(
    ("letters", "kind", "passes", "fails", "words"),
    [
        ("ppff", "upper", 2, 3, "passes up to 2, fails from 3"),
        ("fppp", "lower", 2, 1, "fails up to 1, passes from 2"),
        ("pppp", "all_pass", None, None, "no limit in this range: passes from 1 to 4"),
        ("ffff", "all_fail", None, None, "nothing in this range passes: fails from 1 to 4"),
        ("pfpp", "not_monotonic", None, None, "no single limit: passes at 1; fails at 2; passes from 3 to 4"),
        ("ppcc", "incomplete", None, None, "not known: passes from 1 to 2; crashed from 3 to 4"),
        ("pnpf", "incomplete", None, None, "not known: passes at 1; not run at 2; passes at 3; fails at 4"),
    ],
)
def test_a_limit_is_given_only_where_there_is_one(letters, kind, passes, fails, words):
    (limit,) = find_limits(line(letters)[::-1])
    assert (limit.kind, limit.passes, limit.fails, in_words(limit)) == (kind, passes, fails, words)


def test_a_seed_or_a_word_has_no_limit():
    runs = [Run({"v": v, "seed": s, "mode": m}, "passed") for v in (1, 2) for s in (1, 2) for m in "ab"]
    assert [limit.setting for limit in find_limits(runs)] == ["v"] * 4


def test_a_setting_that_changes_nothing_is_found():
    assert without_effect(line("pf", idle=1) + line("pf", idle=2)) == ["idle"]
    assert without_effect(line("pf", idle=1) + line("pp", idle=2)) == []


def test_draws_that_are_all_alike_are_found():
    runs = [Run({"a": n, "b": -n}, "passed", trace="same") for n in (1, 2)]
    assert without_effect(runs, drawn=True) == ["a", "b"]
    assert without_effect([*runs, Run({"a": 3, "b": -3}, "passed", trace="other")], drawn=True) == []


def test_a_limit_names_the_check_that_sets_it(capsys):
    rows = {1: [(), ("slips",), ("slips", "lags")], 2: [(), (), ("lags",)]}
    runs = [
        Run({"mu": mu, "v": v}, "failed" if checks else "passed", checks, failed=checks)
        for mu, row in rows.items()
        for v, checks in enumerate(row)
    ]
    assert [limit.failed for limit in find_limits(runs)] == [("slips",), ("lags",)]
    show_sweep(sweep_of(runs))
    assert re.search(r"fails from 2 +lags", capsys.readouterr().out)


def test_the_share_of_passes_has_wilsons_interval():
    assert "from 72.2% to 100%" in share_in_words(10, 10)  # 10 / (10 + 1.96²)
    assert "from 40.3% to 59.7%" in share_in_words(50, 100)


def test_names_stay_text_in_the_table():
    runs = [
        Run({"=a": "@b", "status": -1.5}, "crashed", ("-c",)),
        Run({"=a": "é", "status": 2}, "passed", (), {"=a": 3}),
    ]
    assert list(csv.reader(io.StringIO(as_csv(sweep_of(runs)).decode("utf-8-sig")))) == [
        ["run", "'=a", "status (setting)", "status", "'=a (measure)", "alarm_kinds", "reasons", "trace"],
        ["1", "'@b", "-1.5", "crashed", "", "", "'-c", ""],
        ["2", "é", "2", "passed", "3", "", "", ""],
    ]


@pytest.fixture
def drawn(monkeypatch):
    """The figures, in place of their files."""
    figures = []
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda figure, *_, **__: figures.append(figure))
    return figures


def marks(figure):
    return {each.get_label(): each for each in figure.axes[0].collections}


def test_the_boundary_runs_between_passes_and_fails_and_not_round_a_crash(drawn, tmp_path):
    grid_plots.draw_map(sweep_of(line("pff", mu=1) + line("ppc", mu=2)), tmp_path / "map.png")
    found = marks(drawn[0])
    assert [each.tolist() for each in found["boundary, drawn halfway"].get_segments()] == [
        [[0.5, 1.5], [1.5, 1.5]],
        [[1.5, 1.5], [1.5, 2.5]],
    ]
    assert found["crashed"].get_offsets().tolist() == [[2, 3]]
    assert found["failed"].get_offsets().tolist() == [[1, 2], [1, 3]]


def test_values_that_would_hide_each_other_stand_in_a_row(drawn, tmp_path):
    runs = [Run({"mu": mu, "v": v}, "passed" if v > 10 else "failed") for mu in (1, 2) for v in (1e6, 10, 100)]
    grid_plots.draw_map(sweep_of(runs), tmp_path / "map.png")
    grid_plots.draw_limits(sweep_of(runs), tmp_path / "limits.png")
    for axes in (figure.axes[0] for figure in drawn):
        ticks = [(tick.get_position()[1], tick.get_text()) for tick in axes.get_yticklabels()]
        assert ticks == [(0, "10"), (1, "100"), (2, "1000000")] and axes.get_ylabel() == "v (not to scale)"
    assert marks(drawn[0])["failed"].get_offsets().tolist() == [[1, 0], [2, 0]]
    assert marks(drawn[1])["the limit lies between"].get_segments()[0].tolist() == [[1, 1], [1, 0]]


def test_draws_are_plotted_where_they_fell_and_a_name_is_no_formula(drawn, tmp_path):
    draw_plots.draw_measures(sweep_of(line("pfp"), r"$\nonsense$"), ["m"], tmp_path / "measures.png")
    assert marks(drawn[0])["passed"].get_offsets().tolist() == [[1, 1], [3, 3]]
    assert not drawn[0].texts[0].get_parse_math()
