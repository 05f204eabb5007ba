"""For each kind of expectation, a right one passes and a wrong one fails, with its time and values."""

import pytest

# It meets the block at 0.35 s, and stands from 0.5 s.
CRASH = "{script: [{ramp: x.setpoint, to: 500, in: 0.5}]}"
TWICE = "{script: [{ramp: x.setpoint, to: 150, in: 0.15}, {ramp: x.setpoint, to: 0, in: 0.15}, {wait: 0.1, ramp: x.setpoint, to: 150, in: 0.3}]}"  # noqa: E501
ABSENT = {"alarm": False, "eye.blocked": False, "time_of(alarm or eye.blocked)": None}


def test_right_expectations_pass(play, mode):
    verdict = play(
        """
        regions: {start: {from: [-101, -101, 0], to: [101, 101, 100]}}
        expect:
          - always: -1 < x.position < 310
          - {always: eye.blocked, while: 110 <= x.position <= 190}
          - {never: eye.blocked, from: 0.5, to: 1}
          - eventually: eye.blocked
          - at_end: abs('Ram-Position' - 300) < 0.1 and at_rest and inside(block, start)
          - {within: 0.2, of: eye.blocked, then: not eye.blocked, for: 0.3}
          - in_order: [x.position > 50, eye.blocked, not eye.blocked, finished]
          - alarm: none
          - cycle_time_under: 0.6
          - {part: block, inside: start}
        """,
        mode=mode,
        controller="{script: [{move: x.setpoint, to: 300, speed: 900, acceleration: 9000}]}",
    )
    assert verdict.passed, verdict
    assert [check.line for check in verdict.checks] == [None, *range(8, 18)]


@pytest.mark.parametrize(
    ("entry", "time", "values", "words"),
    [
        ("always: x.position < 250", 0.35, {"x.position": 250}, "does not hold at 0.35 s"),
        ("never: not time_of(alarm or eye.blocked) > 0", 0, ABSENT, "holds at 0 s"),
        ("always: x.position > 0", 0, {"x.position": 0}, "does not hold at 0 s"),
        ("never: eye.blocked and x.velocity > 1", 0.21, {"eye.blocked": True, "x.velocity": 1000}, "holds at 0.21 s"),
        ("{never: eye.blocked, from: 0.3}", 0.3, {"eye.blocked": True}, "holds at 0.3 s"),
        ("{never: eye.blocked, to: 0.21}", 0.21, {"eye.blocked": True}, "holds"),
        ("{always: at_rest, while: eye.blocked}", 0.21, {"at_rest": False, "eye.blocked": True}, "does not hold"),
        ("eventually: x.position > 300", 1, {"x.position": 300}, "never did"),
        ("{eventually: eye.blocked, to: 0.2}", 1, {"eye.blocked": False}, "never did"),
        ("at_end: eye.blocked", 1, {"eye.blocked": False}, "does not hold at 1 s"),
        ("{within: 0.09, of: eye.blocked, then: not eye.blocked}", 0.3, {"eye.blocked": True}, "true at 0.21 s"),
        ("{within: 0.095, of: eye.blocked, then: not eye.blocked}", 0.31, {"eye.blocked": False}, "only at 0.31 s"),
        ("{within: 0, of: eye.blocked, then: eye.blocked, for: 0.1}", 0.31, {"eye.blocked": False}, "does not hold"),
        ("in_order: [x.position > 250, eye.blocked]", 0.21, {"eye.blocked": True, "x.position": 110}, "before x.pos"),
        ("in_order: [x.position > 105, eye.blocked]", 0.21, {"eye.blocked": True, "x.position": 110}, "same cycle"),
        ("in_order: [eye.blocked, not eye.blocked, eye.blocked]", 1, {"eye.blocked": False}, "blocked at 0.31 s"),
        ("in_order: [eye.blocked, x.position >= 0]", 1, {"x.position": 300}, "did not come true"),
        ("alarm: collision", 1, {}, "no collision had come"),
        ("cycle_time_under: 0.25", 1, {"cycle_time": pytest.approx(0.3, abs=0.011)}, "it is 0.3"),
        (
            "{part: block, inside: {from: [1, -9, 0], to: [90, 9, 90]}}",
            1,
            {"x(block)": 0, "y(block)": 0, "z(block)": 50},
            "it is not there",
        ),
    ],
)
def test_a_wrong_expectation_fails(play, failure, entry, time, values, words):
    check = failure(play(f"expect:\n  - {entry}"))
    assert (check.time, check.values, check.line) == (time, values, 7)
    assert words in check.message


@pytest.mark.parametrize(
    "entry",
    [
        "{within: 0.1, of: eye.blocked, then: not eye.blocked}",
        "{within: 0, of: eye.blocked, then: eye.blocked, for: 0.09}",
        "{never: eye.blocked, to: 0.2}",
        "{never: eye.blocked, from: 0.31}",
        "{in_order: [x.position > 150, at_rest or eye.blocked], strict: false}",
    ],
)
def test_the_last_cycle_of_a_window_counts(play, entry):
    assert play(f"expect:\n  - {entry}")


def test_within_judges_each_cause(play, failure):
    entry = "expect: [{within: %s, of: x.position > 55, then: eye.blocked}]"
    assert "2 times, after 0.09 s at most" in play(entry % 0.1, controller=TWICE).checks[1].message
    assert "came true at 0.52 s" in failure(play(entry % 0.06, controller=TWICE)).message


@pytest.mark.parametrize(
    ("entry", "passed", "words"),
    [
        ("in_order: [x.position > 55, eye.blocked]", True, "2 rounds, the last at 0.52 s, 0.61 s"),
        ("in_order: [x.position > 55, time > 0.1]", False, "in round 2, time > 0.1 did not come true"),
        ("in_order: [0.05 < time < 0.2, eye.blocked]", False, "in round 2, eye.blocked came true at 0.61 s, before"),
        ("in_order: [x.position > 55, eye.blocked, finished]", False, "x.position > 55 came true at 0.52 s, before"),
        ("in_order: [time > 0.05, eye.blocked]", True, "2 rounds"),
        ("{in_order: [x.position > 55, eye.blocked, finished], once: true}", True, "at 0.06 s, 0.11 s, 0.7"),
    ],
)
def test_each_round_keeps_the_order(play, entry, passed, words):
    check = play(f"expect:\n  - {entry}", controller=TWICE).checks[1]
    assert (check.passed, words in check.message) == (passed, True), check


def test_a_part_that_juts_out_is_not_inside(play):
    """The block reaches from -100 to 100 mm in x, and the ram to -150 mm at the end."""
    verdict = play("""
        regions:
          short: {from: [-200, -200, 0], to: [99, 200, 200]}
          edge: {from: [99, -200, 0], to: [200, 200, 200]}
          gap: {from: [-151, -200, 0], to: [-101, 200, 200]}
        expect:
          - {part: block, inside: short}
          - {part: block, inside: short, whole: false}
          - {part: block, inside: short, count: 0}
          - {part: block, inside: gap, count: 0}
          - at_end: inside(block, short)
          - never: touches(block, edge)
          - never: touches(block, gap)
          - never: touches(ram, gap)
    """)
    assert [check.passed for check in verdict.checks[1:-1]] == [False, True, False, True, False, False, True, False]
    assert "block is only partly" in verdict.checks[1].message
    assert verdict.checks[-2].time == 0.4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("expect: [{within: 1, of: x.position > 400, then: at_rest}]", "never went from false to true"),
        ("expect: [{within: 1, of: x.position >= 0, then: at_rest}]", "never went from false to true"),
        ("expect: [{within: 0.5, of: time > 0.8, then: eye.blocked}]", "ended before this was decided"),
        ("expect: [{within: 0, of: time > 0.8, then: at_rest, for: 0.5}]", "ended before this was decided"),
        ("expect: [{never: eye.blocked, while: x.position > 400}]", "never held"),
        ("expect: [safe_stop: 0.5]", "no alarm came"),
        ("expect: [never: 'eye.blocked and max(x.velocity, x.position > 400) > 1']", "never had one"),
        ("expect: [{never: 'max(x.position, eye.blocked) > 1', to: 0.1}]", "no value in any of its cycles"),
        ("expect: [{always: 'not max(x.position, eye.blocked) > 1', to: 0.1}]", "no value in any of its cycles"),
        ("expect: [eventually: not time_of(eye.blocked) > 0.1]", "it never did"),
        ("expect: [{within: 0.05, of: time > 0, then: not time_of(eye.blocked) > 0.1}]", "does not hold"),
        ("until: time > 0.8\nrun_on: 0.5\nexpect: [alarm: none]", "the time limit came at 1 s"),
        ("expect: [never: 1 / x.position < 0]", "divides by 0 at 0 s"),
        ("measure: {far: max(x.position)}", "nothing to check"),
        ("until: x.position > 400\nexpect: [alarm: none]", "had not come at 1 s"),
        ("until: at_rest\nexpect: [alarm: none]", "before the first cycle"),
    ],
)
def test_nothing_passes_for_want_of_a_test(play, failure, text, words):
    assert words in failure(play(text)).message


def test_an_idle_plant_has_no_cycle_time(play, failure):
    verdict = play("expect: [cycle_time_under: 5]", controller="none")
    assert "no device was ever at work" in failure(verdict).message
    assert verdict.measures["cycle_time"] is None


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("alarm: collision", None),
        ("{alarm: Collision, saying: RAM and block}", None),
        ("alarm: {one_of: [collision, unstable]}", None),
        ("{alarm: none, also: [collision]}", None),
        ("always: x.position < 600", "collision came at 0.35 s"),
        ("alarm: none", "collision came at 0.35 s"),
        ("alarm: unstable", "collision came at 0.35 s"),
        ("{alarm: unstable, also: collision}", "no unstable had come"),
        ("alarm: {all_of: [collision, unstable]}", "no unstable had come"),
        ("{alarm: collision, saying: table}", "ram and block collided"),
    ],
)
def test_this_alarm_and_no_other(play, failure, entry, words):
    verdict = play(f"expect:\n  - {entry}", controller=CRASH)
    assert verdict.passed if words is None else words in failure(verdict).message


def test_an_alarm_that_came_before_the_fault_is_no_answer_to_it(play, failure):
    text = "faults: [{kind: stuck, target: eye, value: true, %s}]\nexpect: [alarm: collision]"
    assert "before any fault" in failure(play(text % "at: 0.4", controller=CRASH)).message
    assert play(text % "at: 0.34", controller=CRASH)
    assert play(text % "when: alarm(collision)", controller=CRASH)


def test_a_safe_stop_needs_all_drives_and_tools_to_rest_and_stay_so(play, failure):
    text = "expect: [alarm: collision, safe_stop: %s]"
    assert play(text % 0.2, controller=CRASH)
    late = failure(play(text % 0.1, controller=CRASH))
    assert (late.time, late.values) == (0.45, {"x.velocity": 1000})
    restart = failure(play(text % 0.2, controller=CRASH.replace("]", ", {at: 0.8, set: {drill.run: true}}]")))
    assert (restart.time, restart.values) == (0.81, {"drill.run": True})
    assert "ended before" in failure(play(text % 0.9, controller=CRASH)).message


def test_until_waits_for_open_windows(play):
    assert play("until: eye.blocked\nexpect: [at_end: eye.blocked]").result.simulated_s == 0.21
    assert play("until: eye.blocked\nrun_on: 0.3\nexpect: [at_end: at_rest]").result.simulated_s == 0.51
    verdict = play("until: eye.blocked\nexpect: [{within: 0.5, of: eye.blocked, then: not eye.blocked}]")
    assert (verdict.passed, verdict.result.simulated_s) == (True, 0.31)


def test_measures(play):
    verdict = play("""
        measure:
          far: max(x.position)
          near: min(x.position, eye.blocked)
          middle: mean(x.position, eye.blocked)
          last: x(ram)
          edge: first(x.position, falls(eye.blocked))
          between: time_of(x.position > 295) - time_of(eye.blocked)
          dark: duration(eye.blocked)
          pulses: count(eye.blocked)
          steady: time_of(held(eye.blocked, 0.05))
          capped: min(x.position, 20) + max(-1, 2 * -3) / 2
          nothing: time_of(alarm)
    """)
    expected = {"far": 300, "near": 110, "middle": 155, "last": -200, "edge": 210, "between": 0.19, "dark": 0.1}
    expected |= {"pulses": 1, "steady": 0.26, "capped": 19.5, "nothing": None, "simulated_time": 1, "alarms": 0}
    assert verdict.measures == expected | {"cycle_time": pytest.approx(0.3, abs=0.011)}
