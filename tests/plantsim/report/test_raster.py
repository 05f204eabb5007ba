import numpy as np
import pytest

from plantsim.report import raster
from plantsim.report.raster import TooCrowdedError, nearest

SIZE = (64, 48)


@pytest.mark.parametrize("seed", range(3))
def test_each_pixel_shows_what_its_ray_meets_first_also_where_triangles_pass_the_eye(seed, monkeypatch):
    monkeypatch.setattr(raster, "_AT_ONCE", 200)
    random = np.random.default_rng(seed)
    points = random.normal(size=(60, 1, 3)) * 2 + random.normal(size=(60, 3, 3)) * 1.5 + (0, 0, 3)
    corners = points @ np.array([[40, 0, 0], [0, 40, 0], [32, 24, 1]])
    rays = np.array([(x, y, 1) for y in range(SIZE[1]) for x in range(SIZE[0])], float)
    weights = rays @ np.linalg.inv(corners)  # of the corners, in each ray
    met = (weights > 0).all(axis=2) & (np.linalg.det(corners) < 0)[:, None]
    nearness = np.vstack([np.zeros(len(rays)), np.where(met, weights.sum(axis=2), 0)])
    numbers, near = nearest(corners, SIZE)
    assert (corners[..., 2] < 0).any() and len(np.unique(numbers)) > 5
    assert (numbers.ravel() == nearness.argmax(axis=0)).all()
    assert near.ravel() == pytest.approx(nearness.max(axis=0), rel=1e-5)  # single precision, less the bits of a tie


def test_too_much_work_is_refused(monkeypatch):
    monkeypatch.setattr(raster, "MAX_WORK", 10_000)
    with pytest.raises(TooCrowdedError):
        nearest(np.array([[(-9, -9, 1), (-9, 200, 1), (200, -9, 1)]] * 4, float), SIZE)
