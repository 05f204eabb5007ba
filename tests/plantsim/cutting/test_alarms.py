"""Each alarm comes, with its line, and none comes for what machinists do every day."""

from dataclasses import replace
from math import inf

import pytest

from plantsim.cutting.material import MATERIALS
from plantsim.cutting.setup import Fixture
from plantsim.cutting.tool import make_tool
from plantsim.geometry.convex import Box
from plantsim.geometry.transform import translation

MILL = make_tool("flat", 0.006)
RIGID = make_tool("flat", 0.006, stiffness=inf)
JAW = Fixture("the jaw", Box((0.03, 0.01, 0.01), pose=translation((0.015, 0.025, -0.01))))  # its top is at z = -5


def found(plant):
    return [(finding.kind, finding.line) for finding in plant.milling.findings]


@pytest.mark.parametrize("thickness", [0.06, 3])
def test_a_fast_rapid_across_a_wall(mill, mode, thickness):
    plant = mill(RIGID, size=(thickness, 20, 10), mode=mode)
    plant.go(-20, 10, -3)
    plant.rapid(x=20, speed=1000, line=12)
    assert found(plant) == [("rapid_into_stock", 12)]
    assert plant.alarms[0].message.startswith("line 12: tool 1 ran into the stock in a rapid move")
    assert plant.milling.findings[0].tip == pytest.approx((-0.003, 0.01, -0.003), abs=1e-4)
    assert plant.ends(1, 0, -1) == pytest.approx([0, 7, 13, 20], abs=0.01)


def test_a_slow_rapid_cannot_creep_in(mill):
    plant = mill(MILL)
    plant.go(10, 10, 0.1)
    plant.rapid(z=-0.1, speed=1, line=3)
    assert found(plant) == [("rapid_into_stock", 3)]


def test_speed_alone_tells_a_rapid(mill):
    plant = mill(RIGID, settings="run_up: 0, max_feed: 150")
    plant.go(-5, 5, -0.5)
    plant.feed(x=10, speed=140)
    assert not plant.alarms
    plant.feed(x=20, speed=200)
    assert plant.kinds == ["rapid_into_stock"]
    assert plant.alarms[0].message.startswith("tool 1 ran")


def test_peck_drilling(mill, mode):
    plant = mill(make_tool("drill", 0.005), mode=mode)
    plant.go(10.03, 10, 1)
    for depth in (3, 6, 9):
        plant.feed(z=-depth)
        plant.rapid(z=1)
        plant.rapid(z=-depth)
    plant.wait(on=False)
    plant.rapid(z=5)
    assert not plant.alarms


def test_rapids_along_the_wall_and_floor_that_a_bent_tool_left(mill, mode):
    plant = mill(make_tool("flat", 0.006, stiffness=3e5), mode=mode)
    plant.go(-4, 20, -2)
    plant.feed(x=20)
    assert plant.milling.usage[1].deflection.peak > 1e-4
    plant.rapid(x=-4)
    plant.rapid(x=15)
    plant.rapid(z=5)
    assert not plant.alarms


def test_a_rapid_straight_out_of_a_cut(mill):
    plant = mill(make_tool("flat", 0.006, stiffness=3e5))
    plant.go(-4, 10, -2)
    plant.feed(x=10)
    assert plant["deflection"] > 0.1
    plant.rapid(z=5, speed=50)
    assert not plant.alarms


@pytest.mark.parametrize(
    ("sizes", "part"),
    [({"stick_out": 0.02}, "the shank of tool 1"), ({"stick_out": 0.004}, "the holder of tool 1")],
)
def test_too_short_a_tool(mill, sizes, part):
    plant = mill(make_tool("flat", 0.006, flute_length=0.004, stiffness=inf, **sizes))
    plant.go(-15, 10, -4)
    plant.feed(x=5, line=5)
    plant.go(-15, 3, -4.2)
    assert not plant.alarms
    plant.feed(x=5, line=9)
    plant.feed(x=10, line=10)
    assert found(plant) == [("holder_collision", 9)]
    assert part in plant.alarms[0].message


def test_a_shank_follows_its_flutes_down_a_wall_and_into_a_hole(mill):
    plant = mill(make_tool("flat", 0.006, flute_length=0.004, stick_out=0.02))
    for depth in (3, 6, 9):
        plant.go(-4, 1, -depth)
        plant.feed(x=10)
    plant.go(20, 12, 0.2)
    plant.feed(z=-9)
    plant.rapid(z=5)
    assert not plant.alarms


@pytest.mark.parametrize("kind", ["flat", "ball"])
def test_the_fixture_and_the_table(mill, mode, kind):
    plant = mill(make_tool(kind, 0.006, stick_out=0.04), fixtures=(JAW,), mode=mode)
    plant.go(-10, 27, -5)
    plant.rapid(x=40)
    plant.go(-10, 27, -5.2)
    assert not plant.alarms
    plant.rapid(x=40, line=4)
    plant.feed(z=-30, speed=100)
    plant.feed(z=-30.2, line=6)
    assert found(plant) == [("fixture_collision", 4), ("fixture_collision", 6)]
    assert "tool 1 ran into the jaw" in plant.alarms[0].message
    assert "tool 1 ran into table" in plant.alarms[1].message


def test_the_holder_meets_the_fixture(mill):
    plant = mill(make_tool("flat", 0.006, flute_length=0.005, stick_out=0.01), fixtures=(JAW,))
    plant.go(15, 38, -16)
    assert plant.kinds == ["fixture_collision"]
    assert "the holder of tool 1 ran into the jaw" in plant.alarms[0].message


def test_a_stopped_spindle_alarms_once_and_still_cuts(mill):
    plant = mill(MILL)
    plant.wait(on=False)
    plant.go(10, 10, 0.05)
    plant.feed(z=-0.2, speed=0.5, line=8)
    plant.feed(x=15, line=9)
    assert found(plant) == [("spindle_stopped", 8)]
    assert plant.ends(2, 14, 10)[1] == pytest.approx(-0.2, abs=1e-3)
    plant.wait(on=True)
    plant.feed(x=16)
    plant.wait(on=False)
    plant.feed(x=18, line=11)
    assert found(plant)[1:] == [("spindle_stopped", 11)]


@pytest.mark.parametrize(("limit", "text"), [("max_torque: 1", "N m"), ("max_power: 600", "kW")])
def test_overload(mill, limit, text):
    plant = mill(RIGID, settings=f"run_up: 0, {limit}", material=MATERIALS["steel"])
    plant.go(-4, 5, -1)
    plant.feed(x=8, line=2)
    plant.go(-4, 14, -3)
    plant.feed(x=8, line=4)
    assert found(plant) == [("spindle_overload", 4)]
    assert text in plant.alarms[0].message


def test_a_force_that_would_break_the_tool(mill):
    plant = mill(make_tool("flat", 0.001, flute_length=0.02), material=MATERIALS["steel"])
    plant.go(-1, 10, -5)
    plant.feed(x=5, line=2)
    assert found(plant) == [("tool_overload", 2)]


@pytest.mark.parametrize(
    ("depth", "guessed", "alarms"), [(3, False, []), (6, False, [("tool_overload", 2)]), (6, True, [])]
)
def test_a_stubby_tool_breaks_long_before_it_bends_far(mill, depth, guessed, alarms):
    """By Kienzle, a slot takes 177 N and 0.33 N m for each mm. At the flutes' top that is 3,000 and 4,900 N/mm²."""
    plant = mill(make_tool("flat", 0.003), material=replace(MATERIALS["steel"], guessed=guessed))
    plant.go(-2, 10, -depth)
    plant.feed(x=3, speed=25, line=2)
    assert found(plant) == alarms
    assert plant.milling.usage[1].deflection.peak < 0.03 * plant.milling.tool.stick_out


@pytest.mark.parametrize(("stiffness", "alarms"), [(None, [("tool_overload", 2)]), (inf, [])])
def test_a_spindle_that_hardly_turns(mill, stiffness, alarms):
    plant = mill(make_tool("flat", 0.01, stiffness=stiffness))
    plant.wait(speed=10.0)
    plant.go(-6, 10, -1)
    plant.feed(x=-2, line=2)
    assert found(plant) == alarms
    assert all("mm per tooth" in alarm.message for alarm in plant.alarms)


@pytest.mark.parametrize("kind", ["tap", "reamer"])
def test_a_tap_or_a_reamer_needs_a_hole_that_is_deep_enough(mill, kind):
    plant = mill(make_tool("drill", 0.0048), make_tool(kind, 0.005))
    plant.go(10, 10, 0.1)
    plant.feed(z=-4)
    plant.rapid(z=20)
    plant.wait(tool=2)
    plant.rapid(z=0.1)
    plant.feed(z=-3, line=5)
    plant.feed(z=-4.5, line=6)
    assert found(plant) == [("tool_overload", 6)]
    assert "hole is missing or too shallow" in plant.alarms[0].message


def test_no_tool(mill):
    plant = mill(MILL, first_tool=0)
    plant.wait(1)
    plant.rapid(x=5)
    assert not plant.alarms
    plant.feed(x=6, line=3)
    plant.wait(tool=7, line=4)
    assert found(plant) == [("no_tool", 3), ("no_tool", 4)]
    assert plant["loaded_tool"] == 7


def test_a_long_tool_is_loaded_into_the_stock(mill):
    plant = mill(MILL, make_tool("flat", 0.006, stick_out=0.03))
    plant.go(10, 10, 5)
    plant.wait(tool=2)
    assert plant.kinds == ["holder_collision"]


def test_a_drill_may_engrave_with_its_point_but_not_mill(mill):
    plant = mill(make_tool("drill", 0.006))
    plant.go(5, 10, 0.1)
    plant.feed(z=-1)
    plant.feed(x=10)
    plant.feed(z=-4)
    assert not plant.alarms
    plant.feed(x=12, line=7)
    assert found(plant) == [("wrong_tool", 7)]


@pytest.mark.parametrize(
    ("kind", "hand", "reverse", "alarmed"),
    [("drill", None, True, 1), ("drill", "left", True, 0), ("flat", "left", False, 1), ("flat", None, True, 0)],
)
def test_a_tool_that_turns_against_its_hand(mill, kind, hand, reverse, alarmed):
    plant = mill(make_tool(kind, 0.006, hand=hand))
    plant.wait(reverse=reverse)
    plant.go(5, 10, 0.1)
    assert not plant.alarms
    plant.feed(z=-2, line=4)
    assert found(plant) == [("wrong_direction", 4)] * alarmed


def test_a_boring_bar_backs_off_the_wall_and_out(mill):
    plant = mill(make_tool("bore", 0.012, stiffness=inf))
    plant.go(15, 10, 0.1)
    plant.feed(z=-5)
    plant.wait(on=False)
    plant.rapid(x=14.5)
    plant.rapid(z=5)
    assert not plant.alarms
    assert plant.ends(0, 10, -2)[1] == pytest.approx(9, abs=0.002)
    plant.go(12, 10, -3)
    assert plant.kinds == ["rapid_into_stock"]
