"""The window on a running plant, over the link that `plantsim view SCENE` uses."""

from threading import Event, Thread

import pytest

from plantsim import Simulation, load_scene
from plantsim.live import process
from plantsim.live.operating import operate

AT = "state.snapshot.values['x.position']"
STANDS = "state.snapshot.values['x.velocity'] == 0"
NOW = "state.snapshot.elapsed"


@pytest.fixture(scope="module")
def operator(xvfb, seat, cell):
    stop = Event()
    with (
        Simulation(load_scene(cell), "kinematics") as simulation,
        seat() as (arguments, sit),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(process, "PROGRAM", arguments)
        patch.setattr(process, "_NICENESS", 0)
        patch.setenv("DISPLAY", xvfb)
        plant = Thread(target=operate, args=(simulation, ["--linked"], stop))
        plant.start()
        try:
            user = sit()
            user.simulation = simulation
            yield user
        finally:
            stop.set()
            plant.join()


@pytest.fixture
def user(operator):
    operator.click("Operate/Reset")
    operator.until(f"{AT} == 0 and not state.snapshot.parts and 'LIVE' in texts")
    return operator


def test_an_axis_runs_while_its_button_is_held_at_the_chosen_speed(user):
    start = user.painted("ram").mean(axis=0)[0]
    user.click("Operate/override", 0.1)
    percent = user("window.desk.panels._operating._percent")
    assert 5 < percent < 15
    user.do("mousemove", *user.place("x/forward"), "mousedown", 1)
    user.until(f"{AT} > 100 and abs(state.snapshot.values['x.velocity'] - {10 * percent}) < 1e-6")
    user.do("mouseup", 1)
    assert user("window.desk.panels._operating._jogging") is None
    user.until(STANDS)
    reached = user.simulation.values["x.position"]
    assert 100 < reached < 1000
    user("window.draw()")
    assert user.painted("ram").mean(axis=0)[0] > start + 10
    user.do("mousemove", *user.place("x/back"), "mousedown", 1)
    user.until(f"{AT} < {reached - 20}")
    user("window.native.dispatch_event('on_deactivate'), settle()")  # another window is put in front
    assert user("window.desk.panels._operating._jogging") is None
    user.do("mouseup", 1)
    user("window.native.dispatch_event('on_activate')")


def test_a_typed_position_counts_only_when_entered_and_within_the_limits(user):
    user.click("Operate/override", 0.99)
    for wrong in ("1600", "nan", "ten"):
        user.type("x/number", wrong, enter=True)
        assert user("state.note") == f"x takes a number from 0 up to 1500, not {wrong!r}"
    user.type("x/number", "123.5")
    user.until(f"{NOW} > {user(NOW) + 0.1}")
    assert user.simulation.values["x.setpoint"] == 0
    user.press("Return")
    user.until("'123.500 mm' in texts")
    assert user.simulation.values["x.position"] == pytest.approx(123.5)
    user.click("x/travel", 0.2)
    user.until(f"{AT} > 250 and {STANDS}")
    assert user(AT) == pytest.approx(300, abs=15)  # a pixel is 18 mm


def test_inputs_are_switched_and_set(user):
    user.click("Operate/Inputs")
    user.type("Operate/filter", "request")
    user.click("store.request/row")
    user.until("'bar_1' in state.snapshot.parts")
    user.click("store.request/row")
    user.until("not state.snapshot.values['store.request']")
    user.click("Operate/filter")
    user.press("ctrl+a", "BackSpace", "s", "p", "e", "Return")
    user.type("x.speed/number", "42", enter=True)
    user.until("state.snapshot.values['x.speed'] == 42")
    user.click("Operate/filter")
    user.press("Escape")
    user.click("Operate/Axes")


def test_the_plant_is_paused_stepped_and_slowed(user):
    user.until("any(text.startswith('running at') for text in texts)")
    user.press("space")
    user.until("'PAUSED' in texts and not state.pace.moving")
    stopped = user.simulation.elapsed
    user.press("period", "period")
    user.until(f"{NOW} > {stopped + 0.015}")
    assert user.simulation.elapsed == pytest.approx(stopped + 0.02)
    user.press("Home")
    assert user.reads("Only a recording can do that")
    user.press("minus", "minus", "minus", "space")
    user.until("0.1 < (state.pace.achieved or 0) < 0.15")
    user.press("plus", "plus", "equal")


def test_every_panel_survives_a_window_with_no_room_for_it(user):
    user("state.toggle_plot('x.position'), state.toggle_plot('eye.blocked'), state.select('ram'), state.tell('note')")
    for size in ((1, 1), (64, 64), (320, 200), (210, 600), (800, 90)):
        for tab in ("Scene", "Signals", "Alarms", "Operate"):
            user(f"vars(state).update(tab={tab!r}, side_open={tab != 'Alarms'}, help_open={tab == 'Scene'})")
            user(f"window.desk._build({size})")
            assert user("window.desk.view.width > 0 and window.desk.view.height > 0")
    user("state.toggle_plot('x.position'), state.toggle_plot('eye.blocked'), state.select(None), window.draw()")
    assert user.reads("Operate", "Scene", "Signals")
