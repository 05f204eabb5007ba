"""Scripts, Python functions, and the emulated controllers."""

import json
import pickle
from threading import Event

import pytest

from plantsim import InputError, load_scenario, load_scene, run_scenario
from plantsim.scene.files import BUNDLED_SCENARIOS

NO_ALARM = "expect: [alarm: none]"


def test_a_script_keeps_its_times_and_shows_each_value_to_the_plant(play):
    steps = [
        "{at: 0.1, move: x.setpoint, by: 300, speed: 1000, acceleration: 10000, background: true}",
        "{when: eye.blocked, set: {drill.run: true}}",
        "{set: {drill.run: false}}",
        "{wait: 0.1, ramp: x.setpoint, to: 0, in: 0.2}",
    ]
    verdict = play(
        "measure: {pulse: duration(drill.run), at: time_of(drill.run), far: max(x.position), end: time_of(finished)}\n"
        "expect: [at_end: x.position == 0]",
        controller=f"{{script: [{', '.join(steps)}]}}",
    )
    assert verdict.passed, verdict
    # 50 mm of ramp take 0.1 s, so 110 mm are reached at 0.26 s; the last step takes over at 0.37 s.
    assert [verdict.measures[name] for name in ("pulse", "at", "far", "end")] == [0.01, 0.27, 220, 0.58]


def test_a_script_that_hangs_or_falls_behind_fails(play, failure):
    hung = failure(play(NO_ALARM, controller="{script: [{wait: 0.1}, {when: eye.blocked, set: {drill.run: true}}]}"))
    assert ("on step 2" in hung.message, hung.values) == (True, {"eye.blocked": False})
    steps = "{move: x.setpoint, to: 90, speed: 300, acceleration: 3000}, {at: 0.2, set: {drill.run: true}}"
    assert failure(play(NO_ALARM, controller=f"{{script: [{steps}]}}")).text == "the script keeps its times"


def test_a_generator_ends_the_run_and_sees_the_faulty_signal(play):
    seen = []

    def controller(io):
        def watch():
            for _ in io.wait(0.3):
                seen.append(io["eye.blocked"])
                yield

        yield from io.together(io.ramp("x.setpoint", 150, 0.15), watch())
        io["drill.run"] = True

    text = "faults: [{kind: broken_wire, target: eye}]\nexpect: [at_end: actual(eye.blocked) and drill.run]"
    verdict = play(text, function=controller)
    assert (verdict.passed, verdict.result.simulated_s, seen) == (True, 0.31, [False] * 30)


def test_a_plain_function_is_called_before_each_cycle(play):
    times = []

    def controller(io):
        times.append(io.time)
        io["x.setpoint"] += 0 if io["eye.blocked"] else 10

    assert play("expect: [at_end: x.position == 110]", function=controller)
    assert (len(times), times[0], times[-1]) == (100, 0, 0.99)


def test_a_generator_that_hangs_fails(play):
    assert (
        "still at work at 1 s" in play(NO_ALARM, function=lambda io: io.wait_until("eye.blocked")).failures[0].message
    )


def test_a_controller_that_does_nothing_has_tested_nothing(play, failure):
    def idle(io):
        io["x.setpoint"] = 0

    assert "never changed an input" in failure(play("expect: [never: eye.blocked]", function=idle)).message
    assert play("faults: [{kind: stuck, target: eye, value: true}]\nexpect: [never: drill.run]", function=idle)


def forgets_to_yield(io):
    io.move("x.setpoint", 100, 100, 100)
    yield


def yields_a_move(io):
    yield io.move("x.setpoint", 100, 100, 100)


async def is_async(io):
    pass


@pytest.mark.parametrize(
    ("controller", "words"),
    [
        (forgets_to_yield, "does nothing without 'yield from'"),
        (yields_a_move, "write 'yield from'"),
        (is_async, "plain function or a generator"),
        (lambda io: {"x.setpoint": 5}, "returns nothing"),
        (lambda io: io["eye.bloked"], "did you mean 'eye.blocked'"),
        (lambda io: io.ramp("x.position", 1, 1), "is an output"),
        (lambda io: io.wait_until(io["x.position"] > 1), "a signal's name or a function"),
    ],
)
def test_a_mistake_in_a_controller_is_named(play, controller, words):
    with pytest.raises(InputError, match=words):
        play(NO_ALARM, function=controller)


def test_an_interrupted_scenario_does_not_pass(write):
    stop = Event()
    verdict = run_scenario(write(NO_ALARM), controller=lambda io: stop.set() if io.time > 0.2 else None, stop=stop)
    assert "interrupted" in verdict.failures[0].message
    assert verdict.result.simulated_s == 0.21


def test_a_scenario_repeats_and_its_folder_has_the_checks(write, tmp_path):
    scenario = load_scenario(write("expect: [never: eye.blocked]"))
    first, second = run_scenario(scenario), run_scenario(scenario, out=tmp_path / "out")
    assert (first.checks, first.result.trace) == (second.checks, second.result.trace)
    stored = json.loads((tmp_path / "out" / "result.json").read_text())["scenario"]
    assert (stored["passed"], stored["checks"]) == (False, second.as_json()["checks"])
    assert "never eye.blocked" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


SORTER = {"scene": "sorting-conveyor", "controller": "emulated"}


def test_the_sorter_brings_its_boxes_to_the_bins(play):
    verdict = play("set: {controller.batch: 1}\nexpect: [cycle_time_under: 30]", limit=60, **SORTER)
    assert verdict.passed, verdict
    (box,) = verdict.result.parts
    text = "set: {controller.batch: 1}\nexpect: [%s]"
    wrong = next(
        each.name
        for each in load_scene("sorting-conveyor").devices
        if each.type == "sink" and each.name != box.taken_by
    )
    entries = [f"{{part: '*', inside: {box.taken_by}, count: {count}}}" for count in (1, 2)]
    entries += [f"{{part: {box.name}, inside: {wrong}}}", f"never: x({box.name}0) > 0"]
    verdict = play(text % ", ".join(entries), limit=60, **SORTER)
    assert [check.passed for check in verdict.checks[1:]] == [True, False, False, False, False, True]
    assert verdict.checks[-2].text == f"there is a part {box.name}0"


def test_a_job_that_outlasts_the_time_limit_fails_and_has_no_cycle_time(play):
    verdict = play("expect: [cycle_time_under: 30]", limit=1, **SORTER)
    assert "still at work at 1 s" in verdict.failures[0].message
    assert "did not finish" in verdict.failures[1].message


def test_a_controller_that_gives_up_says_why(play, failure):
    text = "faults: [{kind: stuck, target: plant.alarm, value: true, at: 0.2}]\n" + NO_ALARM
    assert "plant_alarm came" in failure(play(text, limit=20, **SORTER)).message


def test_pieces(play, failure):
    """One run for each outcome, with every way to expect it."""
    line = {"scene": BUNDLED_SCENARIOS / "small-line.yaml", "controller": "{job: bundled/small/S1.nc1}", "limit": 200}
    every = "expect: [pieces: in tolerance, {pieces: in_tolerance, count: 1}, pieces: rejected]"
    good = play(every, **line)
    assert failure(good).message == "1 piece made, and none rejected"
    assert good.measures["worst_deviation"] < 0.1
    assert pickle.loads(pickle.dumps(good)).as_json() == good.as_json()
    unmade = play(f"until: time >= 0.1\n{every}", **line)
    assert [check.message for check in unmade.failures] == ["no piece was made"] * 3

    wrong_kerf = {"controller.kerf": 6}  # the CNC then cuts the piece too long
    bad = play(every, wrong_kerf, **line)
    assert [check.passed for check in bad.checks] == [True, False, False, True, True]
    assert (bad.measures["bad_pieces"], bad.measures["worst_deviation"] > 1) == (1, True)
    assert failure(play(NO_ALARM, wrong_kerf, **line)).text == "no piece is bad"


def test_a_job_that_nobody_makes_is_missing(play):
    line = {"scene": BUNDLED_SCENARIOS / "small-line.yaml", "controller": "{job: bundled/small/S1.nc1}"}
    assert play(NO_ALARM, function=lambda io: io.wait(0.1), **line).failures[-1].message == "1 of S1 missing"
    with pytest.raises(InputError, match="did you mean 'timeout'"):
        play("expect: [alarm: timeaut]", **line)
