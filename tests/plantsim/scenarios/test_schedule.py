import pytest

from plantsim import load_scenario, run_scenario

STUCK = "faults: [{name: blind, kind: stuck, target: eye, value: false, %s}]\n"


@pytest.mark.parametrize(
    ("timing", "start", "end"),
    [
        ("at: 0.15", 0.15, None),
        ("at: 0.25, for: 0.02", 0.25, 0.27),
        ("when: x.position > 55, wait: 0.07, until: x.position > 175", 0.23, 0.28),
        ("at: 0.24, when: eye.blocked", 0.24, None),
    ],
)
def test_a_fault_strikes_and_ends_when_it_is_told_to(play, timing, start, end):
    verdict = play(
        STUCK % timing
        + "measure: {truth: duration(actual(eye.blocked)), seen: duration(eye.blocked)}\n"
        + "expect: [{never: eye.blocked, while: fault(blind)}]"
    )
    assert verdict.passed, verdict
    assert [(each.name, each.start, each.end) for each in verdict.faults] == [("blind", start, end)]
    assert [(each.start, each.end) for each in verdict.result.faults] == [(start, end)]
    hidden = min(end or 1, 0.3) - max(start, 0.2)
    assert (verdict.measures["truth"], verdict.measures["seen"]) == pytest.approx((0.1, 0.1 - hidden))


@pytest.mark.parametrize(
    ("timing", "more", "words"),
    [
        ("when: x.position > 400", "", "its condition never came"),
        ("at: 0.5", "until: finished\n", "the run had come to its end"),
        ("at: 0.5", "", "never came into play"),
    ],
)
def test_a_fault_that_tested_nothing_fails_unless_it_is_optional(play, failure, timing, more, words):
    assert words in failure(play(STUCK % timing + more + "expect: [alarm: none]")).message
    assert play(STUCK % f"{timing}, optional: true" + more + "expect: [alarm: none]")


def test_a_fault_gets_no_credit_for_a_later_one_like_it(play, failure):
    fault = "{kind: broken_wire, target: eye, at: %s, for: 0.05}"
    assert failure(play(f"faults: [{fault % 0}, {fault % 0.2}]\nexpect: [alarm: none]")).time == 0


def test_a_fault_that_two_entries_hold_lasts_until_both_have_ended(play):
    fault = "{kind: broken_wire, target: eye, at: %s, for: 0.05}"
    verdict = play(f"faults: [{fault % 0.2}, {fault % 0.22}]\nmeasure: {{seen: duration(eye.blocked)}}")
    assert verdict.measures["seen"] == 0.03


def test_the_end_of_one_fault_leaves_another_on_its_target(play):
    verdict = play("""
        faults:
          - {kind: stuck, target: eye, at: 0.2, for: 0.03}
          - {kind: stuck, target: eye, value: false, at: 0.22, for: 0.05, optional: true}
        expect: [{never: eye.blocked, to: 0.27}, eventually: eye.blocked]
    """)
    assert verdict.passed, verdict


def test_overrides_reach_parameters_faults_and_the_scene(write):
    path = write(
        "parameters: {start: 0.25, mu: 0.2}\nset: {grip: $mu}\n"
        + STUCK % "at: $start, for: 0.02"
        + "expect: [never: x.position > $(start * 1000)]"
    )
    scenario = load_scenario(path, {"start": 0.22, "mu": 0.1, "faults.blind.for": 0.04, "time_limit": 0.5})
    verdict = run_scenario(scenario)
    assert (scenario.scene.steel.friction, verdict.result.simulated_s) == (0.1, 0.5)
    assert (verdict.faults[0].start, verdict.faults[0].end, verdict.failures[0].time) == (0.22, 0.26, 0.33)
    assert load_scenario(path, {"grip": 0.4}).scene.steel.friction == 0.4
    assert run_scenario(path).faults[0].end == 0.27  # the overrides have left nothing behind
