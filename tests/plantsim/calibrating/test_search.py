"""The search and its verdicts, with formulas in place of the plant: so hundreds of runs cost nothing."""

import numpy as np
import pytest

from cnc_bridge.plant import SignalInfo
from plantsim.calibrating.channels import channel_of
from plantsim.calibrating.conclusion import conclude
from plantsim.calibrating.landscape import Landscape
from plantsim.calibrating.parameters import parameters_of
from plantsim.calibrating.runs import UnfinishedError
from plantsim.calibrating.trial import Course
from plantsim.calibrating.wiring import Series

CYCLE = 0.01
T = CYCLE * np.arange(201)
SEEDS = range(3)


class Formula:
    def __init__(self, model, most):
        self.model, self.most, self.count, self.failures = model, most, 0, []

    def __call__(self, batch):
        self.count += len(batch)
        if self.count > self.most:
            raise UnfinishedError("out of runs")
        courses = [self.model(**dict(each)) for each in batch]
        return [None if each is None else Course(np.atleast_2d(each).astype(float), ()) for each in courses]

    def warnings(self):
        return []


def fit(model, truth, bounds, seed=0, noise=1.0, every=1, offset=None, most=None, tolerance=0.05, doubt=0.0):
    """`truth` is the measured signals without their noise, which may be a function of the random generator."""
    chance, channels = np.random.default_rng(seed), []
    for index, values in enumerate(truth if isinstance(truth, list) else [truth]):
        switched = values.dtype == bool
        added = 0.0 if switched else noise(chance) if callable(noise) else chance.normal(0, noise, len(T))
        signal = SignalInfo(f"y{index}", "bool" if switched else "float")
        channels.append(channel_of(Series(signal, "", T[::every], (values + added)[::every]), CYCLE, doubt))
    parameters = parameters_of(bounds | ({"--offset": offset} if offset else {}))
    runs = Formula(model, most or 300 * len(parameters))
    return conclude(Landscape(parameters, channels, 0.0, runs), runs, {}, tolerance, len(T) - 1, CYCLE)[0]


def holds(estimate, truth, within):
    assert estimate.status == "determined", estimate
    assert estimate.low <= truth <= estimate.high
    assert estimate.value == pytest.approx(truth, rel=within)


def statuses(found):
    return [each.status for each in found.parameters.values()]


def drag(mu=0.4, force=1000.0):
    return mu * force * np.sin(T)


def slip(mu=0.4, force=1000.0):
    """A grip that lets go while the load is above its friction."""
    return np.cumsum(np.maximum(300 * np.sin(np.pi * T / 2) - mu * force, 0)) * CYCLE


def barrier(delay=0.0):
    return (T - delay > 0.503) & (T - delay < 1.207)


def chaos(*values):
    """Another for the least change of a value, as with a part that rattles."""
    return np.random.default_rng(abs(hash(values))).normal(0, 1, len(T))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_smooth_parameter_is_found_in_few_runs_and_its_interval_is_three_sigma(seed):
    found = fit(drag, drag(0.23), {"mu": (0.05, 0.8)}, seed, noise=20)
    holds(mu := found.parameters["mu"], 0.23, 0.03)
    sigma = 20 / np.linalg.norm(drag(1.0))
    assert 2.5 * sigma < (mu.high - mu.low) / 2 < 6 * sigma
    assert found.ok and found.overrides == {"mu": mu.value} and found.runs < 40


@pytest.mark.parametrize("seed", SEEDS)
def test_noise_that_drifts_widens_the_interval(seed):
    def drifting(chance):
        return np.convolve(chance.normal(0, 8 / np.sqrt(20), len(T) + 19), np.ones(20), "valid")

    mu, white = (
        fit(drag, drag(0.23), {"mu": (0.05, 0.8)}, seed, each, tolerance=0.2).parameters["mu"] for each in (drifting, 8)
    )
    holds(mu, 0.23, 0.05)  # three times the 1.6% that this noise leaves
    assert mu.high - mu.low > 1.5 * (white.high - white.low)  # twenty rows drift together: 4.5 times, ideally


@pytest.mark.parametrize(("delay", "every"), [(0.045, 1), (0.131, 1), (0.045, 5), (0.092, 5)])
def test_a_delay_is_found_from_edges_as_closely_as_the_rows_allow(delay, every):
    found = fit(barrier, barrier(delay), {"delay": (0, 0.4)}, every=every).parameters["delay"]
    assert found.low <= delay <= found.high
    assert found.high - found.low < 3 * (every + 1) * CYCLE


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slight_slip_is_found_beside_the_level_ground_where_nothing_slips(seed):
    holds(fit(slip, slip(0.28), {"mu": (0.05, 0.9)}, seed, noise=0.3).parameters["mu"], 0.28, 0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_grip_that_never_slipped_gives_only_a_lower_bound(seed):
    found = fit(slip, slip(0.5), {"mu": (0.05, 0.9)}, seed, noise=0.3)
    mu = found.parameters["mu"]
    assert (mu.status, mu.value, mu.high) == ("at_least", None, None)
    assert 0.27 < mu.low <= 0.3
    assert not found.ok and found.overrides == {}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("low", [0.05, 0.0])
@pytest.mark.parametrize("model", [drag, slip])
def test_two_parameters_that_act_as_a_product_get_no_values(model, low, seed):
    found = fit(model, model(0.23), {"mu": (low, 0.8), "force": (4000 * low, 3000)}, seed)
    assert statuses(found) == ["coupled", "coupled"]
    assert found.parameters["mu"].coupled_with == ("force",)
    assert "product with force, about 23" in found.parameters["mu"].message.replace("229", "230")
    assert found.overrides == {}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("grain", [1e9, 300])
def test_a_rough_floor_does_not_make_a_pit_of_a_valley(seed, grain):
    def rough(mu=0.4, force=1000.0):
        return drag(mu, force) + 2 * chaos(round(mu * grain), round(force / 3000 * grain))

    found = fit(rough, drag(0.23), {"mu": (0.05, 0.8), "force": (200, 3000)}, seed, noise=0.5)
    assert found.overrides == {}
    holds(fit(rough, drag(0.23), {"mu": (0.05, 0.8)}, seed, noise=0.5).parameters["mu"], 0.23, 0.02)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_steep_and_curved_valley_is_followed(seed):
    def grip(mu=0.4, force=1000.0):
        """The friction of the table works against that of the jaws."""
        return np.clip(mu * (2 * force - 600), 0, 600) * T**2

    assert statuses(fit(grip, grip(0.23), {"mu": (0.05, 0.8), "force": (300, 3000)}, seed, 0.3)) == ["coupled"] * 2


@pytest.mark.parametrize("seed", SEEDS)
def test_a_parameter_without_influence_does_not_spoil_the_others(seed):
    def model(mu=0.4, idle=0.0, delay=0.0):
        return [drag(mu), barrier(delay)]

    found = fit(model, model(0.23, 0, 0.085), {"mu": (0.05, 0.8), "idle": (1, 5), "delay": (0, 0.3)}, seed, noise=10)
    assert statuses(found) == ["determined", "no_influence", "determined"]
    holds(found.parameters["mu"], 0.23, 0.02)
    holds(found.parameters["delay"], 0.085, 0.1)
    assert list(found.overrides) == ["mu", "delay"] and not found.ok


@pytest.mark.parametrize("truth", [0.297, 0.2])
def test_a_value_beyond_the_bounds_is_not_passed_off_as_the_bound(truth):
    found = fit(drag, drag(truth), {"mu": (0.3, 0.8)}, noise=5)
    assert statuses(found) == ["at_bound"]
    assert "widen the bounds" in found.parameters["mu"].message


def test_a_value_that_makes_up_for_one_at_its_bound_is_in_doubt():
    def model(slope=1.0, level=1.0):
        return slope * T + level

    found = fit(model, model(103, 50), {"slope": (10, 100), "level": (10, 100)}, noise=1)
    assert found.explained and statuses(found) == ["at_bound", "in_doubt"]


@pytest.mark.parametrize(
    ("model", "truth", "name"),
    [(drag, drag(0.23) + 20 * np.cos(9 * T), "mu"), (barrier, barrier(0.1) | (T > 1.7), "delay")],
)
def test_a_trace_of_something_else_gives_no_value(model, truth, name):
    found = fit(model, truth, {name: (0.05, 0.8)})
    assert not found.explained and found.signals[0].message
    assert statuses(found) == ["in_doubt"] and found.overrides == {}


@pytest.mark.parametrize("bounds", [(0.02, 2), (0, 10), (1e-6, 10)])
def test_a_trace_that_is_mostly_noise_gives_no_value_however_wide_the_bounds(bounds):
    assert fit(drag, drag(0.23), {"mu": bounds}, noise=600).parameters["mu"].status == "loose"


@pytest.mark.parametrize("spike", [-300, 3000, 1e9])
def test_outliers_are_left_out_and_named(spike):
    measured = drag(0.23)
    measured[[60, 140, 141]] += spike
    found = fit(drag, measured, {"mu": (0.05, 0.8)}, noise=5)
    holds(mu := found.parameters["mu"], 0.23, 0.01)
    assert mu.high - mu.low < 0.006 and "at 0.6, 1.4, 1.41 s" in found.warnings[0]


def test_a_spike_that_the_plant_shows_is_no_outlier():
    def breakaway(peak=100.0):
        return drag(0.2) + peak * (np.arange(len(T)) == 30)

    found = fit(breakaway, breakaway(700), {"peak": (50, 2000)}, noise=5)
    holds(found.parameters["peak"], 700, 0.03)
    assert found.warnings == ()


def test_a_time_offset_is_fitted_too_and_cannot_be_told_from_a_delay():
    def model(mu=0.4):
        return mu * 1000 * np.exp(-(((T - 1) / 0.2) ** 2))

    found = fit(model, np.interp(T - 0.234, T, model(0.23)), {"mu": (0.05, 0.8)}, noise=5, offset=(-0.5, 0.5))
    holds(found.parameters["mu"], 0.23, 0.02)
    holds(found.offset, 0.234, 0.02)
    assert fit(barrier, barrier(0.1), {"delay": (0, 0.3)}, offset=(-0.3, 0.3)).overrides == {}


def test_a_friction_does_not_make_up_for_a_trace_that_is_late():
    def slide(mu=0.4):
        """A box on a belt that starts, and then stops."""
        speeds = np.clip(mu * 9810 * (T - 0.2), 0, 1000) - np.clip(mu * 9810 * (T - 1.1), 0, 1000)
        return np.cumsum(speeds) * CYCLE

    mu = fit(slide, np.interp(T - 0.04, T, slide(0.23)), {"mu": (0.05, 0.8)}, noise=0.5).parameters["mu"]
    assert (mu.status, mu.low) == ("in_doubt", None) and "offset of about 0.0" in mu.message


def test_steps_that_are_late_by_the_inputs_doubt_are_explained():
    def force(mu=0.4):
        return mu * 500 + 300 * np.sign(np.sin(2 * T - 1))

    late = np.interp(T - 2 * CYCLE, T, force(0.23))
    assert "needs --tolerance" in fit(force, late, {"mu": (0.05, 0.8)}).signals[0].message
    found = fit(force, late, {"mu": (0.05, 0.8)}, doubt=2 * CYCLE)
    assert found.explained and found.parameters["mu"].low < 0.23 < found.parameters["mu"].high


def test_runs_that_fail_rule_nothing_out():
    found = fit(lambda mu=0.1: slip(mu) if mu < 0.6 else None, slip(0.5), {"mu": (0.05, 0.9)}, noise=0.3)
    assert (statuses(found), found.parameters["mu"].high) == (["at_least"], None)


def test_a_search_that_is_cut_short_gives_no_value():
    found = fit(drag, drag(0.23), {"mu": (0.05, 0.8)}, most=14)
    assert statuses(found) == ["in_doubt"] and not found.ok
