"""Linkages as a CAD export gives them: hinges 0.01 degrees askew, and pins 0.01 mm off."""

from math import degrees

import pytest

from plantsim import InputError, Mechanism

ASKEW = "[0.0001, 0.00014, 1]"
PARALLELOGRAM = (("start: -60", "start: -90"), ("start: 110", "start: 90"), ("at: [350,", "at: [400,"))


def rocker_at(bench, angle):
    """By the kinematic engine, which the equations of motion must agree with."""
    bench.advance({"c.setpoint": angle})
    found = degrees(bench.rig.world.joints["rocker"].position)
    solved = Mechanism(bench.scene).positions(bench.rig.world.joints["crank"].position)["rocker"]
    assert degrees(solved) == pytest.approx(found, abs=1e-6) and not bench.alarms
    return found


@pytest.mark.parametrize(
    "edit",
    [
        ("[0, 0, 1], start: 90", f"{ASKEW}, start: 90"),
        ("[0, 0, 1], start: 110", f"{ASKEW}, start: 110"),
        ("axis: [0, 0, 1]}", f"axis: {ASKEW}}}"),
        ("[400, 0, 0]", "[400, 0, 0.01]"),
    ],
)
def test_a_nearly_planar_loop_turns_as_the_planar_one(four_bar, edit):
    assert rocker_at(four_bar(edit), 300) == pytest.approx(rocker_at(four_bar(), 300), abs=1e-5)


@pytest.mark.parametrize("length", [99.99, 100.01])
def test_a_near_parallelogram_goes_through_its_flat_positions(four_bar, length):
    assert rocker_at(four_bar(*PARALLELOGRAM, ("to: [250,", f"to: [{length},")), 400) == pytest.approx(400, abs=1e-5)


@pytest.mark.parametrize(
    ("edits", "told"),
    [
        ([("axis: [0, 0, 1]}", f"axis: {ASKEW}}}")], "planar, with its axes turned by up to 0.0099 degrees"),
        ([("[400, 0, 0]", "[400, 0, 0.01]")], "planar, with its pin moved along its axis by 0.01 mm"),
        ([*PARALLELOGRAM, ("to: [250,", "to: [100.01,")], "a parallelogram, with its pin moved by 0.01 mm"),
        ([*PARALLELOGRAM, ("to: [250,", "to: [100.0001,")], None),
    ],
)
def test_a_warning_says_what_was_made_exact(four_bar, edits, told):
    warnings = four_bar(*edits).scene.warnings
    assert [f":17: loop 'pin' is made {told}:" in warning for warning in warnings] == [True] * bool(told)


@pytest.mark.parametrize("edit", [("axis: [0, 0, 1]}", "axis: [0, 0.004, 1]}"), ("[400, 0, 0]", "[400, 0, 0.3]")])
def test_more_than_rounding_is_an_error(four_bar, edit):
    with pytest.raises(InputError, match="loop 'pin'"):
        four_bar(edit)
