"""The distance sensor, and through it the delay, noise and resolution of every analogue signal."""

from statistics import mean, stdev

import pytest
from pytest import approx

THERE = 0.001  # mm; an axis is this near its setpoint
X = "{name: x, type: axis, joint: slide}"
BOX = "box: [100, 100, 100]"


@pytest.fixture
def ranging(plant, mode):
    """The sensor looks back along x from 500 mm, at a shape on a slide."""

    def make(settings="", shape=BOX, more=""):
        slide = f"{{name: slide, mass: 5, joint: {{type: prismatic, axis: [1, 0, 0]}}, shapes: [{{{shape}}}]}}"
        sensor = f"{{name: d, type: distance_sensor, at: [500, 0, 0], direction: [-1, 0, 0], range: 600, {settings}}}"
        return plant([slide], [sensor, X], more, mode)

    return make


@pytest.mark.parametrize(
    ("shape", "surface"),
    [
        (BOX, 50),
        (f"{BOX}, rotation: [0, 0, 45], position: [0, 10, 0]", 50 * 2**0.5 - 10),
        ("sphere: 50, position: [0, 30, 0]", 40),
        ("cylinder: [50, 80], position: [0, 30, 0]", 40),
        ("capsule: [50, 80], position: [0, 30, 0]", 40),
        ("capsule: [50, 80], position: [0, 0, 70]", 40),
        ("hull: [[50, 0, 0], [0, 50, 50], [0, 50, -50], [0, -50, 0]], position: [0, -10, 0]", 40),
    ],
)
def test_it_measures_to_the_true_surface(ranging, shape, surface):
    bench = ranging(shape=shape)
    assert (bench["d.distance"], bench["d.valid"]) == (approx(500 - surface), True)
    bench.move("x", 123)
    assert bench["d.distance"] == approx(377 - surface, abs=THERE)


def test_out_of_range_too_near_and_buried_are_not_valid(ranging):
    bench = ranging("min_range: 30, noise: 0.001")
    for position, reading in [
        (-150.1, (600, False, False)),
        (-149.9, (approx(599.9, abs=0.01), True, False)),
        (419.9, (approx(30.1, abs=0.01), True, False)),
        (420.1, (0, False, True)),
        (500, (0, False, True)),
        (551, (600, False, False)),
    ]:
        bench.move("x", position)
        assert (bench["d.distance"], bench["d.valid"], bench["d.blocked"]) == reading


def test_it_takes_the_nearest_body_and_follows_a_fall(plant):
    floor = "{name: floor, position: [0, 0, -1050], shapes: [{box: [500, 500, 100]}]}"
    part = f"{{name: a, free: true, position: [0, 0, -50], shapes: [{{{BOX}}}]}}"
    bench = plant(
        [floor, part], ["{name: d, type: distance_sensor, at: [0, 0, 100], direction: [0, 0, -1], range: 2000}"]
    )
    bench.run(0.3)
    assert bench["d.distance"] == approx(100 + 9810 * 0.3**2 / 2, abs=9810 * 0.3 * 0.001)  # a step's fall


@pytest.mark.parametrize("delay", [0, 3, 10, 27])
def test_a_delayed_reading_is_that_of_an_earlier_step(ranging, delay):
    bench = ranging(f"delay: {delay / 1000}")
    for cycle in range(1, 21):
        bench.advance({"x.setpoint": 10.0 * cycle})  # 1 mm a step
    assert bench["d.distance"] == approx(450 - (200 - delay), abs=THERE)
    bench.run(0.6)
    assert bench["d.distance"] == approx(250, abs=THERE)
    assert not bench.rig.active


def test_noise_is_gaussian_and_seeded(ranging):
    def readings(seed):
        return ranging("noise: 0.5", more=f"seed: {seed}").trace("d.distance", 20)

    found = readings(1)  # each bound is three standard errors for 2,000 readings
    assert mean(found) == approx(450, abs=0.034)
    assert stdev(found) == approx(0.5, rel=0.048)
    assert mean(abs(each - 450) < 0.5 for each in found) == approx(0.683, abs=0.032)
    assert found == readings(1) != readings(2)


@pytest.mark.parametrize(("settings", "reading"), [("resolution: 0.25", 448.75), ("invert: true", 151.2)])
def test_resolution_and_inversion(ranging, settings, reading):
    bench = ranging(settings)
    bench.move("x", 1.2)
    assert bench["d.distance"] == approx(reading, abs=THERE)


def test_it_shows_a_part_going_in_the_cycle_in_which_a_sink_takes_it(plant, mode):
    sensor = "{name: d, type: distance_sensor, at: [0, 0, 100], direction: [0, 0, -1]}"
    sink = "{name: out, type: sink, size: [500, 500, 500]}"
    bench = plant([f"{{name: a, free: true, shapes: [{{{BOX}}}]}}"], [sensor, sink], "gravity: [0, 0, 0]", mode)
    assert bench.trace("d.distance", 0.2)[-1] == approx(50)
    bench.until("out.count", {"out.take": True})
    assert (bench["d.distance"], bench["d.valid"]) == (1000, False)


def test_there_is_noise_in_the_cycle_in_which_a_part_is_laid_on_the_ray(plant, mode):
    def reading(noise):
        sensor = f"{{name: d, type: distance_sensor, at: [0, 0, 300], direction: [0, 0, -1], noise: {noise}}}"
        feeder = f"{{name: in, type: feeder, at: [0, 0, 100], parts: [{{name: a, shapes: [{{{BOX}}}]}}]}}"
        floor = "{name: floor, position: [0, 0, -200], shapes: [{box: [500, 500, 10]}]}"
        bench = plant([floor], [sensor, feeder], "gravity: [0, 0, 0]", mode)
        bench.until("in.count", {"in.request": True})
        return bench["d.distance"]

    assert reading(0) == approx(100)
    assert 0 < abs(reading(0.5) - reading(0)) < 2.5
