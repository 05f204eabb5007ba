from itertools import pairwise

import numpy as np
import pytest

from plantsim.recording.reader import open_recording
from plantsim.report import curves
from plantsim.report.curves import Thinner, read_curves
from plantsim.report.work_log import MAX_SPANS, Spans


def thinned(values, most, pieces=37):
    thinner = Thinner()
    for cycles in np.array_split(np.arange(len(values)), pieces):
        thinner.add(cycles.astype(float), values[cycles])
    return thinner.curve(most)


def held(curve, count):
    return curve.values[np.searchsorted(curve.cycles, np.arange(count), "right") - 1]


@pytest.mark.parametrize("seed", range(6))
def test_every_stretch_keeps_its_extremes_and_no_value_is_invented(seed):
    random = np.random.default_rng(seed)
    count = 2**17
    values = np.cumsum(random.normal(size=count) * (random.random(count) < 0.5)).round(seed % 3)
    values[random.integers(count, size=30)] += random.normal(size=30) * 1000
    curve = thinned(values, 1500)
    assert 500 < len(curve.cycles) <= 1500 and curve.changes == np.count_nonzero(np.diff(values))
    assert (values[curve.cycles.astype(int)] == curve.values).all()
    true, drawn = (each.reshape(-1, curve.grain) for each in (values, held(curve, count)))
    assert (drawn.max(axis=1) >= true.max(axis=1)).all() and (drawn.min(axis=1) <= true.min(axis=1)).all()
    assert (drawn[:, -1] == true[:, -1]).all()


def test_a_pulse_of_one_cycle_in_eight_hours_stays_beside_chatter():
    values = np.zeros(2_880_000)
    values[:200_000:2] = values[2_000_001] = 1
    curve = thinned(values, 1500)
    assert len(curve.cycles) <= 1500 and curve.cycles[-2] == 2_000_001 and curve.values[-2:].tolist() == [1, 0]


def test_a_short_curve_is_exact():
    values = np.random.default_rng(0).integers(3, size=1500).astype(float)
    curve = thinned(values, 1500)
    assert curve.grain == 1 and (held(curve, 1500) == values).all()


def test_curves_do_not_depend_on_the_batches_that_they_are_read_in(jam, monkeypatch):
    def read():
        with open_recording(jam.folder) as recording:
            return [{n: held(c, 201).tolist() for n, c in each.items()} for each in read_curves(recording.store)]

    at_once = read()
    monkeypatch.setattr(curves, "_BATCH", 0)
    assert read() == at_once and list(at_once[1]) == ["eye.blocked"]


def test_joined_bars_keep_the_time_at_work_and_the_long_pauses():
    spans = Spans()
    for start in (*range(10_000), *range(20_000, 30_000)):
        spans.note(True, start)
        spans.note(False, start + 0.25)
    joined = spans.until(30_000)
    assert MAX_SPANS / 10 < len(joined) <= MAX_SPANS
    assert sum(work for _, _, work in joined) == 5000
    assert max(later[0] - earlier[1] for earlier, later in pairwise(joined)) == 10_000.75
