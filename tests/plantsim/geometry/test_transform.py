from math import pi

import numpy as np
import pytest
from trimesh import transformations

from plantsim.geometry.transform import along, apply, from_quaternion, inverse, pose, roll_pitch_yaw, turn

ROUNDING = 1e-12  # a few operations on numbers near 1


def test_poses_agree_with_another_library():
    rng = np.random.default_rng(0)
    for _ in range(50):
        position, angles, point = rng.uniform(-3, 3, (3, 3))
        expected = transformations.compose_matrix(angles=angles, translate=position)
        w, x, y, z = transformations.quaternion_from_matrix(expected)
        assert pose(position, angles) == pytest.approx(expected, abs=ROUNDING)
        assert from_quaternion(position, (x, y, z, w)) == pytest.approx(expected, abs=ROUNDING)
        assert inverse(expected) == pytest.approx(np.linalg.inv(expected), abs=ROUNDING)
        assert apply(expected, point) == pytest.approx((expected @ [*point, 1])[:3], abs=ROUNDING)
        axis = point / np.linalg.norm(point)
        assert turn(axis, angles[0]) == pytest.approx(transformations.rotation_matrix(angles[0], axis), abs=ROUNDING)


@pytest.mark.parametrize("pitch", [0.3, -1.2, pi / 2, -pi / 2, pi / 2 - 1e-9, pi / 2 - 1e-13, 2.5])
def test_angles_give_the_rotation_back_even_in_gimbal_lock(pitch):
    rng = np.random.default_rng(1)
    for roll, yaw in rng.uniform(-pi, pi, (20, 2)):
        detour = pose(rotation=rng.uniform(-3, 3, 3))  # leaves rounding noise where the exact matrix has zeros
        rotation = pose(rotation=(roll, pitch, yaw)) @ detour @ inverse(detour)
        assert pose(rotation=roll_pitch_yaw(rotation)) == pytest.approx(rotation, abs=ROUNDING)


@pytest.mark.parametrize("direction", [(0, 0, 1), (0, 0, -2), (1, 0, 0), (-1, 2, -3)])
def test_along_points_z(direction):
    assert along(direction)[:3, 2] == pytest.approx(direction / np.linalg.norm(direction), abs=ROUNDING)
