"""What is asked of the tip, and how far a pose is from it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from plantsim.geometry.transform import Array, Transform, cross, turn, vector

Match = Literal["pose", "direction", "position"]

MAX_DISTANCE = 5e-6  # m; a goal counts as reached within both. Where it can be met exactly, it is, to about 1e-10
MAX_ANGLE = 1e-5  # rad; this leaves room for the right angles that files give as 1.5708
_HALF_TURN = 1e-7  # with a smaller sine, rounding would choose the axis


@dataclass(frozen=True, eq=False)
class Goal:
    tip_to_base: Transform
    match: Match

    def errors(self, poses: Array) -> Array:
        """For each pose, the shift and the rotation vector that would take it there, in the base's frame."""
        errors = np.zeros((len(poses), 6))
        errors[:, :3] = self.tip_to_base[:3, 3] - poses[:, :3, 3]
        if self.match == "position":
            return errors
        if self.match == "direction":
            axes, cosines = cross(poses[:, :3, 2], self.tip_to_base[:3, 2]), poses[:, :3, 2] @ self.tip_to_base[:3, 2]
        else:
            turns = self.tip_to_base[:3, :3] @ poses[:, :3, :3].swapaxes(1, 2)
            axes = (turns[:, (2, 0, 1), (1, 2, 0)] - turns[:, (1, 2, 0), (2, 0, 1)]) / 2
            cosines = (turns.trace(axis1=1, axis2=2) - 1) / 2
        sines = np.sqrt((axes * axes).sum(axis=1))
        angles = np.arctan2(sines, cosines)
        errors[:, 3:] = axes * (angles / np.maximum(sines, 1e-300))[:, None]
        for row in np.flatnonzero((sines < _HALF_TURN) & (cosines < 0)):
            errors[row, 3:] = angles[row] * self._half_turn_axis(poses[row])
        return errors

    def _half_turn_axis(self, pose: Transform) -> Array:
        if self.match == "direction":
            return pose[:3, 0]
        along = self.tip_to_base[:3, :3] @ pose[:3, :3].T + np.eye(3)  # each row is a multiple of the axis
        axis: Array = along[along.diagonal().argmax()]
        return axis / float(np.linalg.norm(axis))

    def part_way(self, start: Transform, share: float) -> "Goal":
        """On the straight line from `start`, turning evenly about one axis."""
        error = self.errors(start[None])[0]
        angle = float(np.linalg.norm(error[3:]))
        pose = turn(vector(error[3:] / angle), share * angle) @ start if angle else start.copy()
        pose[:3, 3] = start[:3, 3] + share * error[:3]
        return Goal(pose, self.match)


def misses(errors: Array) -> tuple[Array, Array]:
    """The distances and the angles."""
    return np.linalg.norm(errors[..., :3], axis=-1), np.linalg.norm(errors[..., 3:], axis=-1)


def reached(errors: Array) -> Array:
    distances, angles = misses(errors)
    return np.asarray((distances <= MAX_DISTANCE) & (angles <= MAX_ANGLE))


def matched_rows(jacobians: Array, poses: Array, match: Match) -> Array:
    """The Jacobians without the rotations that are left free."""
    if match == "pose":
        return jacobians
    rows = jacobians.copy()
    if match == "position":
        rows[:, 3:] = 0
    else:
        direction = poses[:, :3, 2:3]
        rows[:, 3:] -= direction @ (direction.swapaxes(1, 2) @ rows[:, 3:])
    return rows
