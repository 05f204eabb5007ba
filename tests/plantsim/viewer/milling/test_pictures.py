"""Pixels under EGL."""

from dataclasses import replace

import numpy as np
import pytest

from plantsim.cutting.deviation.scale import GOUGE, LEFTOVER, WITHIN
from plantsim.viewer.display import Surface, opengl
from plantsim.viewer.easel import Easel
from plantsim.viewer.marks.milling import DONE, FEED, RAPID
from plantsim.viewer.options import ViewOptions

OPTIONS = ViewOptions((480, 320), hide=("tool", "head"))


@pytest.fixture(scope="module", autouse=True)
def context():
    with opengl(Surface(egl_device=0)):
        yield


def colours(easel, *point, radius=2):
    """Round a point of the stock, in mm."""
    pixels = easel.draw()[1].astype(int)
    to_world = easel._renderer.stage.pose("stock")
    x, y = map(int, easel._camera.project(to_world[:3, :3] @ point / 1000 + to_world[:3, 3]))
    return pixels[y - radius : y + radius + 1, x - radius : x + radius + 1].reshape(-1, 3)


def nearest(pixel, *known):
    return min(known, key=lambda color: np.abs(pixel - list(bytes.fromhex(color[1:]))).sum())


def test_the_path_rides_with_the_stock_and_turns_green_behind_the_tool(job, replay):
    def ink(*point, radius=2):
        found = max(colours(easel, *point, radius=radius), key=np.ptp)
        return nearest(found, FEED, DONE, RAPID) if np.ptp(found) > 75 else None

    replay.seek(0.01 * next(k for k, each in enumerate(job.seen) if each.line == 7 and each.tip[0] > 0.028))
    with Easel(replay, OPTIONS, False, "fast") as easel:
        assert (ink(12, 6, -2), ink(36, 6, -2), ink(35, 20, 1.5, radius=6)) == (DONE, FEED, RAPID)
        easel._appearance.overlays.clear()
        assert (ink(12, 6, -2), ink(36, 6, -2)) == (None, None)
        assert np.ptp(colours(easel, 12, 7, -2), axis=1).max() < 25 < np.ptp(colours(easel, 36, 6, 0), axis=1).min()


def test_the_end_shows_each_deviation_in_the_colour_of_the_legend(replay):
    replay.seek(replay.end)
    with Easel(replay, replace(OPTIONS, size=(640, 400)), False, "fast") as easel:
        shown = [
            nearest(colours(easel, *point, radius=0)[0], *GOUGE, WITHIN, *LEFTOVER)
            for point in ((20, 7, -2), (20, 20, 0), (2.5, 27.5, 0))
        ]
        scale, legend = replay.snapshot().deviation.scale, dict(easel._renderer.legend())
        assert shown == [f"#{bytes(color).hex()}" for color in scale.palette[scale.bands(np.array([-0.7, 0, 1.4]))]]
        assert [legend[color].split()[0] for color in shown] == ["gouge", "within", "leftover"]
        easel._appearance.overlays.remove("target")
        easel.draw()
        assert WITHIN not in dict(easel._renderer.legend())
