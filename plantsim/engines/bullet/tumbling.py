"""Keeps a tumbling part from gaining energy.

Bullet takes the gyroscopic torque at the start of a step. A part that spins off its principal axes then speeds up,
until a thin one runs away. A torque is added that moves it to the middle of the step, where it conserves energy.
"""

from collections.abc import Iterable
from math import hypot

import numpy as np

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import Member
from plantsim.geometry.transform import Array

_SLOWEST = 0.002  # rad in a step; with less, the gain is under 0.4% in a thousand steps
_FASTEST = 0.2  # rad in one piece of a step
_ROUNDS = 4


class Tumbling:
    def __init__(self, client: int, step: float) -> None:
        self._client, self._step = client, step
        self.parts: dict[Assembly, Array] = {}  # with their principal moments

    def review(self, moving: Iterable[Assembly]) -> None:
        self.parts = {}
        for part in moving:
            if part.floating and not (part.joints or part.linked) and part.stride > _SLOWEST * part.thinnest / 2:
                spin = bullet.getBaseVelocity(part.id, self._client)[1]
                if hypot(*spin) * self._step > _SLOWEST and np.ptp(moments := part.moments()) > 1e-6 * moments.max():
                    self.parts[part] = moments

    def forget(self, member: Member) -> None:
        self.parts = {part: moments for part, moments in self.parts.items() if part is not member}

    def pieces(self) -> int:
        """Into how many the next step must be cut."""
        spins = (hypot(*bullet.getBaseVelocity(part.id, self._client)[1]) for part in self.parts)
        return 1 + int(max(spins, default=0.0) * self._step / _FASTEST)

    def apply(self, share: float) -> None:
        half = share * self._step / 2
        for part, moments in self.parts.items():
            to_world = np.reshape(bullet.getMatrixFromQuaternion(part.base[1]), (3, 3))
            spin = bullet.getBaseVelocity(part.id, self._client)[1] @ to_world
            first = middle = _gyroscopic(spin, moments)
            for _ in range(_ROUNDS):
                middle = _gyroscopic(spin + half * middle / moments, moments)
            torque = to_world @ (middle - first)
            part.twist(-1, torque.tolist())


def _gyroscopic(spin: Array, moments: Array) -> Array:
    (x, y, z), (a, b, c) = spin.tolist(), moments.tolist()
    return np.array(((b - c) * y * z, (c - a) * z * x, (a - b) * x * y))
