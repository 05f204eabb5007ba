import pytest

DOOR = "Tür ##1 100%s"
ALARM_BANNER, ALARM = "#b3261e", "#ff6b63"
NOW = "state.snapshot.elapsed"


def listed(user):
    return [name.removesuffix("/row") for name in user("list(controls)") if name.endswith("/row")]


def test_the_tree_opens_filters_hides_and_lists_parts_as_they_come_and_go(replay):
    user = replay()
    assert listed(user) == ["table", "ram", "post", DOOR, "belt"]
    assert user.reads(DOOR)
    user.click("ram/open")
    user.press("Right", "Right")
    assert listed(user) == ["table", "ram", "nose", "post", DOOR, "belt", "bar_1"]
    user.click("bar_1/row")
    user.press("Home")
    assert user.reads("It is not in the plant now.")
    user.press("Escape")
    assert "bar_1" not in listed(user)
    user.click(f"{DOOR}/hide")
    assert not len(user.painted("door"))
    user.click(f"{DOOR}/isolate")
    assert len(user.painted("door")) and not len(user.painted("post"))
    user.click("Scene/Show all")
    assert len(user.painted("post"))
    user.type("Scene/filter", "NOS")
    assert listed(user) == ["ram", "nose"]


def test_the_signal_table_filters_and_draws_only_what_is_in_sight(replay):
    user = replay(more_signals=10_000)
    user.press("shift+Right")
    user.click("Signals")
    assert 10 < len(listed(user)) < 30
    user.wheel(f"{listed(user)[5]}/row", -5)
    assert listed(user)[0].startswith("rack.")
    user.click("Signals/In")
    assert "x.setpoint" in listed(user) and "x.position" not in listed(user)
    user.type("Signals/filter", "%qd")
    assert listed(user) == ["x.setpoint"]
    assert user.reads("in", "800.000", "mm", "x.setpoint", "%QD4")


def test_plots_keep_units_apart_show_a_pulse_of_one_cycle_and_seek(replay):
    user = replay()
    user.click("Signals")
    user.type("Signals/filter", "request")
    user.click("store.request/row")
    picture, (left, top, right, bottom) = user("picture, controls['time']")
    assert (right - left) / 3000 < 0.1  # pixels to a cycle
    above_off = picture[int(top + bottom) // 2, int(left) + 3 : int(right), 2]  # right of the cursor
    lit = 3 + (above_off > 150).nonzero()[0]
    assert 1 <= len(lit) <= 3
    assert lit.mean() == pytest.approx((right - left) / 30, abs=1.5)
    user("[state.toggle_plot(name) for name in ('x.position', 'x.velocity', 'x.setpoint')]")
    assert user("window.desk.panels.plots._groups()") == [
        ["x.position", "x.setpoint"],
        ["x.velocity"],
        ["store.request"],
    ]
    user.point((400, 20))
    user.click("time", 0.25)
    assert user(NOW) == pytest.approx(7.5, abs=0.15)  # a pixel is 0.12 s
    assert user.reads(f"{user(NOW) * 100 - 200:.3f} mm", "x.position")
    user.wheel("time", 3)
    start, end = user("window.desk.panels.plots.range.start, window.desk.panels.plots.range.end")
    assert (end - start, (start + end) / 2) == pytest.approx((30 * 0.8**3, 15), abs=0.15)
    user.drag("time", 50, 0)
    assert user("window.desk.panels.plots.range.start") < start - 2
    user.click("1 s")
    user.press("End")
    assert user("window.desk.panels.plots.range.start") == pytest.approx(29)
    user.click("x.position/remove")
    assert user("state.plots") == ["store.request", "x.velocity", "x.setpoint"]


def test_an_alarm_is_marked_visited_announced_and_dismissed(replay):
    user = replay()
    when, nodes = user("source.alarms()[0].elapsed, source.alarms()[0].event.nodes")
    assert user.count(ALARM, "scrub") >= 40
    assert user.count(ALARM_BANNER) < 100
    user.click("Alarms")
    user.click("alarm 0/row")
    assert user(NOW) == when
    assert user("{appearance.selected, *appearance.marked}") == set(nodes)
    assert user.count(ALARM_BANNER) > 10_000
    user.click("dismiss")
    assert user.count(ALARM_BANNER) < 5_000  # the colliding nodes are red too
    user.press("Home", "Next")
    assert user(NOW) == when
    assert user.count(ALARM_BANNER) > 10_000
    user.press("d", "Right")
    assert user("state.new_alarms()") == user("source.alarms()[1:]") != []  # the ram follows its nose into the post
    user.press("d", "Prior", "Prior")
    assert user(NOW) == when
    assert "new alarm" not in user("controls")


def test_a_replay_scrubs_steps_and_plays_both_ways(replay):
    user = replay()
    start = user.painted("ram").mean(axis=0)[0]
    user.drag("scrub", -30, 0, across=0.45)
    dragged = user(NOW)
    assert 3 < dragged < 11
    assert user.painted("ram").mean(axis=0)[0] > start + 15
    user.click("One cycle on")
    user.press("period", "period", "comma")
    user.click("One cycle back")
    assert user(NOW) == pytest.approx(dragged + 0.01)
    user.press("shift+Right", "Left", "shift+Left")
    assert user.reads(f"{dragged - 0.99:.2f} s")
    user.click("To the start")
    assert user.painted("ram").mean(axis=0)[0] == pytest.approx(start, abs=1)
    user.press(*["minus"] * 9)
    assert user("source.clock.speed") == 1 / 256
    user.click("Faster")
    assert user("source.clock.speed") == 1 / 128
    user.click("Speed")
    user.click("full speed")
    user.click("Pause or go on")
    user.until("'ended' in texts")
    assert user(NOW) == 30
    user.press("minus", "minus", "minus", "minus", "minus", "space")
    assert user(NOW) < 20 and not user("source.clock.paused")
    user.press("space")
    assert user.reads("paused")


def test_panels_are_resized_and_put_away_and_the_window_too(replay):
    user = replay(plots=("%QD4",))
    assert user("state.plots") == ["x.setpoint"]
    before = user("window.desk.view")
    user.drag("resize side", 60, 0)
    user.drag("resize plots", 0, -50)
    view = user("window.desk.view")
    assert (view.x, view.bottom) == pytest.approx((before.x + 60, before.bottom - 50), abs=1)
    user.click("Side panel")
    user.click("Plots")
    assert user("camera.size") == (800, 520)
    user.press("b", "p")
    for width, height in ((1000, 500), (60, 40), (900, 640)):
        user.do("windowsize", user("window.native._window"), width, height)
        user.until(f"picture.shape == {(height, width, 3)}")
    user("settle()")
    assert len(user.painted("post"))


def test_a_dense_screen_gets_larger_panels_and_clicks_still_land(replay):
    user = replay(size=(640, 400))
    user("setattr(window.native, '_dpi', 192), window._fit_to_screen((640, 400))")
    user.until("picture.shape == (800, 1280, 3)")
    assert user("camera.size") == (2 * (640 - 290), 2 * 320)
    user.click((0.7, 0.0, 0.3))
    assert user("appearance.selected") == "post"
    user.click("Hide or show")
    assert user("appearance.hidden") == {"post"}


def test_a_still_picture_is_refined_and_then_nothing_is_drawn(replay):
    user = replay(size=(400, 200))
    quick = user.view()
    user.until("window.desk.renderer.settled and window._due() == float('inf')")
    assert (user.view() != quick).any()
    assert user("frames_in(10)") == 0
    user("source.timeline.seek(8)")
    assert user("frames_in(10)") > 0
    user("window.native.dispatch_event('on_close'), settle()")  # as a window manager would
    assert not user("window.open")


def test_a_long_recording_is_read_into_a_plot_over_several_frames(replay):
    user = replay()
    helping = user("history._HELPING")
    try:
        user("setattr(history, '_HELPING', 4), state.toggle_plot('x.position'), window.draw()")
        assert any(text.startswith("reading") for text in user("texts"))
        assert not user.reads("no data")
        user.until("not any(text.startswith('reading') for text in texts)")
        trace = user("window.desk.panels.plots.traces.latest['x.position']")
        assert (trace.xs[0], trace.xs[-1], trace.ys[-1]) == (0, 30, 1100)
    finally:
        user(f"setattr(history, '_HELPING', {helping})")
