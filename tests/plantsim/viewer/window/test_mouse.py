import numpy as np
import pytest

POST_TOP = (0.7, 0.0, 0.3)
RAM_TOP = (-0.5, 0.0, 0.11)


def test_a_drag_orbits_about_the_point_that_was_grabbed(replay):
    user = replay()
    azimuth, elevation = user("camera.azimuth, camera.elevation")
    post, ram = user.place(POST_TOP), user.painted("ram").mean(axis=0)
    user.drag(POST_TOP, 100, 30)
    assert user("camera.azimuth") < azimuth - 0.3
    assert user("camera.elevation") > elevation + 0.1
    assert user.place(POST_TOP) == pytest.approx(post, abs=2)
    assert np.hypot(*(user.painted("ram").mean(axis=0) - ram)) > 30
    assert user("appearance.selected") is None


def test_three_kinds_of_drag_pan_and_the_grabbed_point_stays_under_the_mouse(replay):
    user = replay()
    for button, shift in ((3, False), (2, False), (1, True)):
        before = user.painted("post").mean(axis=0)
        user.do("keydown" if shift else "keyup", "shift")
        user.drag(POST_TOP, -40, 20, button)
        user.do("keyup", "shift")
        assert user.painted("post").mean(axis=0) - before == pytest.approx((-40, 20), abs=4)  # its foot is further off


def test_the_wheel_zooms_to_the_cursor_but_not_over_a_panel(replay):
    user = replay()
    place, size = user.place(RAM_TOP), len(user.painted("ram"))
    user.wheel(RAM_TOP, 4)
    assert user.place(RAM_TOP) == pytest.approx(place, abs=2)
    assert len(user.painted("ram")) == pytest.approx(size / 0.85**8, rel=0.2)
    distance = user("camera.distance")
    user.wheel("table/row", 3)
    assert user("camera.distance") == distance


def test_a_click_selects_and_shows_pose_mass_joint_and_signals(replay):
    user = replay()
    plain = len(user.painted("post"))
    user.click(POST_TOP)
    assert user("appearance.selected") == "post"
    assert len(user.painted("post")) < plain / 2  # it is highlighted
    assert user.reads("Position", "700.00", "0.00", "150.00", "mm", "Rotation", "0.00", "0.00", "30.00", "deg")
    user.press("Right", "Right", "Right")
    user.click((-0.4, 0.1, 0.11))
    assert user.reads("Position", "-400.00", "0.00", "60.00", "mm")
    assert user.reads("Mass", "52", "kg", "Prismatic joint", "100.000", "mm")
    user.drag("resize details", 0, -150)
    assert user.reads("out", "100.000", "mm", "x.position")
    user.click((780, 60))
    assert user("appearance.selected") is None


def test_a_double_click_fits_and_the_details_show_without_the_side_panel(replay):
    user = replay()
    user.press("b")
    distance = user("camera.distance")
    user.click(POST_TOP, times=2)
    assert user("appearance.selected") == "post"
    assert user("camera.distance") < distance / 2
    assert user.reads("Position", "700.00")
    user.click("deselect")
    assert user("appearance.selected") is None
