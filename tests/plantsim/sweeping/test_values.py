import random
import statistics

import numpy as np
import pytest

from plantsim import InputError
from plantsim.sweeping.points import points
from plantsim.sweeping.values import read_values, shown


def planned(draws=None, seed=0, max_runs=5000, **vary):
    return points({name: read_values(name, given) for name, given in vary.items()}, draws, seed, max_runs)


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("0.1..0.4:0.1", [0.1, 0.2, 0.3, 0.4]),
        (" -2 .. 2 : 2", [-2, 0, 2]),
        ("1E-3..3e-3:1e-3", [0.001, 0.002, 0.003]),
        ("1..2:0.5", [1, 1.5, 2]),  # as 1..2:1 has them, whose runs it reuses
        ("3, 1, 2.5", [3, 1, 2.5]),
        ("[0,1], [0,2]", [[0, 1], [0, 2]]),
        ("true,1,physics,../a.nc1", [True, 1, "physics", "../a.nc1"]),
        ("[0,1],[0,2]", [[0, 1], [0, 2]]),
        (np.array([1.5, 2]), [1.5, 2.0]),
        (range(2), [0, 1]),
    ],
)
def test_values_are_what_was_written(given, values):
    assert repr([point["a"] for point in planned(a=given)]) == repr(values)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("0.1:0.4:0.1", "FROM..TO:STEP"),
        ("0,1..0,4:0,1", "decimal points"),
        ("0,1;0,2", "decimal points"),
        ("0,05", "with a comma"),
        ("0,1,0,2", "given twice"),
        ("0,5, 1,25", "with a comma"),
        ("0.1-0.4", "FROM..TO:STEP"),
        ("1 2 3", "cannot read"),
        ("normal(1, 2)", "normal:MEAN"),
        ("0.1..0.4", "needs steps"),
        ("1..2:0.3", "do not land on 2"),
        ("2..1:1", "low to high"),
        ("1..2:0", "above 0"),
        ("normal:1:0", "above 0"),
        ("0..1e99:1e-99", "over 100,000"),
        ("1,.nan", "no value for a setting"),
        ("1,null", "empty"),
        ([], "from 1 to"),
        (range(10**12), "from 1 to"),
        (3, "a list"),
        ("1..6000:1", "6,000 runs"),
    ],
)
def test_what_is_mistyped_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        planned(a=given)


def test_any_text_is_read_or_refused():
    chance, read = random.Random(1), 0
    for _ in range(1500):
        text = "".join(chance.choices([*"0119.,:-e []{'\0", "..", "normal:", "1e99"], k=chance.randint(1, 8)))
        try:
            read += len(planned(draws=1, a=text))
        except InputError:
            continue
    assert 100 < read < 1400


def test_the_last_setting_changes_fastest():
    assert [(p["a"], p["b"]) for p in planned(a="1,2", b="x,y")] == [(1, "x"), (1, "y"), (2, "x"), (2, "y")]


def test_draws_have_their_distribution_and_repeat():
    found = planned(3000, 5, a="1..3", b="normal:10:2", c="x,y")
    a, b, c = ([point[name] for point in found] for name in "abc")
    # Each bound is about four standard errors.
    assert 1 <= min(a) < 1.01 and 2.99 < max(a) <= 3 and statistics.mean(a) == pytest.approx(2, abs=0.045)
    assert (statistics.mean(b), statistics.stdev(b)) == pytest.approx((10, 2), abs=0.15)
    assert c.count("x") == pytest.approx(1500, abs=110) and abs(statistics.correlation(a, b)) < 0.075
    assert all(float(shown(value)) == value for value in a + b)
    assert [point["a"] for point in planned(9, 5, a="1..3")] == a[:9] != [p["a"] for p in planned(9, 6, a="1..3")]
