from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from cnc_bridge.errors import InputError
from plantsim.geometry.convex import Box
from plantsim.geometry.transform import translation
from plantsim.scene.model import Viewpoint, Visual
from plantsim.snapshots.layout import DeviceInfo
from plantsim.snapshots.snapshot import Form, PartView
from plantsim.viewer.camera import Camera
from plantsim.viewer.opening import opening
from plantsim.viewer.options import STANDARD_VIEWS, ViewOptions
from plantsim.viewer.stage import Stage

POINT = np.array([0.7, 0.4, -0.3])


@pytest.fixture(params=["perspective", "orthographic"])
def camera(request):
    camera = Camera((800, 500))
    camera.orthographic = request.param == "orthographic"
    return camera


def test_the_matrix_the_projection_and_the_ray_agree(camera):
    x, y, _, w = camera.world_to_clip() @ [*POINT, 1]
    assert camera.project(POINT) == approx((400 + 400 * x / w, 250 - 250 * y / w))
    origin, direction = camera.ray(*camera.project(POINT))
    assert np.cross(POINT - origin, direction) == approx(0, abs=1e-9)


def test_what_is_behind_the_eye_has_no_pixel():
    camera = Camera()
    assert camera.project(2 * camera.eye) is None


def test_the_pivot_keeps_its_pixel_and_z_stays_up(camera):
    pixel, eye = camera.project(POINT), camera.eye
    camera.orbit(130, 1000, POINT)
    assert camera.project(POINT) == approx(pixel)
    assert np.linalg.norm(camera.eye - eye) > 1
    assert camera.axes[2] == approx([0, 0, 1])
    assert camera.axes[0, 2] == 0


def test_a_panned_point_stays_under_the_cursor(camera):
    x, y = camera.project(POINT)
    camera.pan(31, -17, POINT)
    assert camera.project(POINT) == approx((x + 31, y - 17))


def test_zooming_keeps_the_point_under_the_cursor_and_never_passes_it(camera):
    pixel, width = camera.project(POINT), camera.pixel_at(POINT)
    camera.zoom(0.5, *pixel, POINT)
    assert camera.pixel_at(POINT) == approx(width / 2)
    for _ in range(40):
        camera.zoom(0.5, *pixel, POINT)
    assert camera.project(POINT) == approx(pixel)


@pytest.mark.parametrize("view", STANDARD_VIEWS)
def test_a_fit_fills_the_picture(camera, view):
    points = np.random.default_rng(1).uniform(0, 1, (40, 3)) * (60, 4, 3) + 100
    camera.look(view)
    camera.fit(points)
    shares = np.abs(np.array([camera.project(point) for point in points]) / (400, 250) - 1)
    assert 0.6 < shares.max() < 0.9


def test_a_view_from_straight_above_has_x_to_the_right():
    camera = Camera()
    camera.go_to(Viewpoint((1, 2, 9), (1, 2, 0)))
    assert camera.eye == approx([1, 2, 9])
    assert camera.axes[0] == approx([1, 0, 0])


def test_a_followed_part_may_come_be_sawn_and_leave(small_cell):
    _, capture = small_cell
    stage, first = Stage(capture.layout), capture.snapshot()
    camera, _ = opening(stage, first, ViewOptions(follow="bar_1"))

    def target_with(x=None, start=0.0):
        box = Box((6 - start, 0.2, 0.2), pose=translation(((6 + start) / 2, 0, 0)))
        form = Form((Visual(box),), (), (box,), 1.0, (0, 0, 0))
        stage.update(replace(first, parts={} if x is None else {"bar_1": PartView(translation((x, 0, 1)), form)}))
        camera.track(stage)
        return camera.target

    assert target_with() == approx([0, 0, 0.5])
    assert target_with(10) == approx([13, 0, 1])
    camera.target = camera.target + np.array([0, 1, 0])  # as by a pan, which is kept
    assert target_with(8) == approx([11, 1, 1])
    assert target_with(8, start=1) == approx([11, 1, 1])
    assert target_with(8, start=5) == approx([13, 1, 1])
    assert target_with() == approx([13, 1, 1])


def test_a_standard_view_fits_the_plant_without_its_floor(small_cell):
    _, capture = small_cell
    camera, appearance = opening(Stage(capture.layout), capture.snapshot(), ViewOptions(camera="top", hide=("po*",)))
    assert appearance.hidden == {"post", "cap"}
    assert camera.distance < 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"camera": "dor"}, "no view, node or part 'dor'; did you mean 'door'"),
        ({"follow": "blok"}, "did you mean 'block'"),
        ({"follow": "blok_2"}, "did you mean 'block'"),
        ({"hide": ("gaurd*",)}, "did you mean 'guard'"),
        ({"plots": ("x.positon",)}, "did you mean 'x.position'"),
        ({"overlays": ("frame",)}, "did you mean 'frames'"),
    ],
)
def test_an_unknown_name_is_refused(small_cell, options, message):
    _, capture = small_cell
    with pytest.raises(InputError, match=message):
        opening(Stage(capture.layout), capture.snapshot(), ViewOptions(**options))


@pytest.mark.parametrize(("follow", "hide"), [("carton_3", "carton_*"), ("bar_2.1", "bar*"), ("block.1", "block.*")])
def test_parts_that_enter_later_can_be_followed_and_hidden(small_cell, follow, hide):
    _, capture = small_cell
    layout = replace(capture.layout, devices=(*capture.layout.devices, DeviceInfo("feed", "feeder", ())))
    camera, appearance = opening(Stage(layout), capture.snapshot(), ViewOptions(follow=follow, hide=(hide,)))
    appearance.admit([follow, "tin_1"])
    assert camera.following == follow
    assert appearance.hidden & {follow, "tin_1", "block"} == {follow}


def test_without_a_feeder_only_bars_may_come(small_cell):
    _, capture = small_cell
    with pytest.raises(InputError, match="no node or part 'carton_"):
        opening(Stage(capture.layout), capture.snapshot(), ViewOptions(hide=("carton_*",)))
