import numpy as np
import pytest

from plantsim.viewer.panels import curves, wording
from plantsim.viewer.panels.pace import Pace


def test_a_value_holds_until_the_next_and_the_ends_are_cut():
    xs, ys = curves.steps(np.array([0.0, 2, 3, 9]), np.array([5.0, 6, 7, 8]), 1, 4, 100)
    assert list(zip(xs, ys, strict=True)) == [(1, 5), (2, 5), (2, 6), (3, 6), (3, 7), (4, 7)]


def test_a_gap_breaks_the_line_for_just_its_time():
    times, values = np.array([0.0, 2, 3, 5]), np.array([1.0, np.nan, 1, np.inf])
    assert curves.gaps(*curves.steps(times, values, 0, 6, 100)) == [(2, 3), (5, 6)]
    assert np.isnan(curves.value_at(times, values, 2.5))
    assert curves.value_at(times, values, 3) == 1


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_every_columns_extremes_and_gaps_and_invents_nothing(seed):
    random, columns = np.random.default_rng(seed), 50
    times, values = np.sort(random.uniform(0, columns, 20_000)), random.normal(size=20_000).round(1)
    values[random.choice(len(values), 20)] = np.nan
    xs, ys = curves.steps(times, values, 0, columns, columns)
    assert len(xs) <= 10 * columns
    kept_times, kept = xs[::2], ys[::2]
    np.testing.assert_array_equal(values[np.searchsorted(times, kept_times)], kept)
    for column in range(columns):
        whole, thin = values[times // 1 == column], kept[kept_times // 1 == column]
        assert (np.nanmin(thin), np.nanmax(thin)) == (np.nanmin(whole), np.nanmax(whole))
        assert np.isnan(thin).any() == np.isnan(whole).any()
        np.testing.assert_array_equal(thin[-1], whole[-1])


@pytest.mark.parametrize("values", [[], [np.nan], [0.0], [-0.9, 0.9], [1e17], [5.0, 5 + 1e-13], [-1.7e308, 1.7e308]])
def test_any_values_get_an_axis_with_a_few_ticks(values):
    low, high = curves.bounds([np.array(values)])
    assert 2 <= len(wording.scale(low, high, 2)) <= 5


def test_numbers_are_written_without_false_signs_or_lost_cycles():
    assert wording.reading(-1e-9, "float") == "0.000"
    assert wording.reading(0.000012, "float", "m") == "0.000012"
    assert wording.reading(float("nan"), "bool") == "no data"
    assert [wording.seconds(1.0025, cycle) for cycle in (0.1, 0.0025)] == ["1.00 s", "1.0025 s"]
    assert [text for _, text in wording.ticks(-0.11, 0.11, 3)] == ["-0.1", "0.0", "0.1"]


@pytest.mark.parametrize("speed", [1 / 256, 0.25, 1, 16])
def test_the_pace_is_measured_at_any_speed_and_a_plant_that_stands_is_noticed(speed):
    pace, due = Pace(), 0.01 / speed
    for now in np.arange(0, 12, 0.05):
        pace.note(now, elapsed := now // due * 0.01, due)
        assert pace.moving or now < due + 0.05
    assert pace.achieved == pytest.approx(speed, rel=0.03)  # it looks every 0.05 s, and remembers 2 s
    pace.note(14 + due, elapsed, due)
    assert not pace.moving and pace.achieved is None
