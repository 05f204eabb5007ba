"""The compiled loops: the conditions of closure, their Jacobian, and Newton's method along a motion.

All is without units here. Lengths count in the linkage's size, and each coordinate in its own scale.
"""

import math

import numpy as np
from numpy.typing import NDArray

from plantsim.geometry.compiled import inner, kernel
from plantsim.geometry.transform import Array

Indices = NDArray[np.int64]

# A row of `links` is one joint on the way from a loop's root to one of its two ends.
ROTATION, SHIFT, AXIS, RATIO, OFFSET, SLIDES, COLUMN = 0, 9, 12, 15, 16, 17, 18
# A row of `ends` is such an end: its links, its rows of conditions, and its point and axis after the last link.
FIRST, LAST, ROW, ROWS, SIGN, POINT, DIRECTION = 0, 1, 2, 3, 4, 5, 8
SPARE_LINES = 4

EXACT = 1e-11
PLAY = 2e-5  # by which redundant conditions may disagree, as they do where a CAD export has rounded its numbers
GAIN = 0.9  # an iteration that leaves more of the error has stalled
_STRIDE = 0.05  # that a drive goes between two closed poses, at most
_LEAP = 0.2  # that any other joint does; more may be another branch
_SHORTEST = 1e-7  # stride that is worth a try
_MOMENTUM = 0.95  # below 1, so that an idle freedom comes to rest
_ITERATIONS, _STRIDES = 30, 100_000
BLOCKED, REACHED = -1, -2


@kernel
def evaluate(links: Array, ends: Array, x: Array, residual: Array, jacobian: Array, lines: Array) -> None:
    """Each loop gives the way from its second point to its first, and a hinge also that between the axes' tips.

    `lines` is room to work in: six numbers for each link's origin and axis, and SPARE_LINES more.
    """
    residual[:] = 0.0
    jacobian[:] = 0.0
    frame, tip = lines[-4:-1], lines[-1]
    for end in ends:
        frame[:] = 0.0
        frame[0, 0] = frame[1, 1] = frame[2, 2] = 1.0
        for k in range(int(end[FIRST]), int(end[LAST])):
            link = links[k]
            position = link[RATIO] * x[int(link[COLUMN])] + link[OFFSET]
            cos, sin = math.cos(position), math.sin(position)
            u, v, w = link[AXIS], link[AXIS + 1], link[AXIS + 2]
            for i in range(3):
                p, q, r = frame[i, 0], frame[i, 1], frame[i, 2]
                frame[i, 3] += p * link[SHIFT] + q * link[SHIFT + 1] + r * link[SHIFT + 2]
                a = p * link[0] + q * link[3] + r * link[6]
                b = p * link[1] + q * link[4] + r * link[7]
                c = p * link[2] + q * link[5] + r * link[8]
                along = a * u + b * v + c * w
                lines[k, i], lines[k, 3 + i] = frame[i, 3], along
                if link[SLIDES]:
                    frame[i, 0], frame[i, 1], frame[i, 2] = a, b, c
                    frame[i, 3] += along * position
                else:  # Rodrigues' formula, for one row
                    rest = along * (1 - cos)
                    frame[i, 0] = a * cos + (b * w - c * v) * sin + u * rest
                    frame[i, 1] = b * cos + (c * u - a * w) * sin + v * rest
                    frame[i, 2] = c * cos + (a * v - b * u) * sin + w * rest
        for i in range(3):
            p, q, r = frame[i, 0], frame[i, 1], frame[i, 2]
            tip[i] = frame[i, 3] + p * end[POINT] + q * end[POINT + 1] + r * end[POINT + 2]
            tip[3 + i] = p * end[DIRECTION] + q * end[DIRECTION + 1] + r * end[DIRECTION + 2]
        row, rows = int(end[ROW]), int(end[ROWS])
        for i in range(rows):
            residual[row + i] += end[SIGN] * tip[i]
        for k in range(int(end[FIRST]), int(end[LAST])):
            column, rate, line = int(links[k, COLUMN]), end[SIGN] * links[k, RATIO], lines[k]
            for i in range(3):
                m, n = (i + 1) % 3, (i + 2) % 3
                if links[k, SLIDES]:
                    jacobian[row + i, column] += rate * line[3 + i]
                    continue
                swept = line[3 + m] * (tip[n] - line[n]) - line[3 + n] * (tip[m] - line[m])
                jacobian[row + i, column] += rate * swept
                if rows == 6:
                    jacobian[row + 3 + i, column] += rate * (line[3 + m] * tip[3 + n] - line[3 + n] * tip[3 + m])


@inner
def _correct(residual: Array, jacobian: Array, free: Indices, damping: float, x: Array, lower: Array) -> None:
    """One damped step of least squares. So redundant conditions do no harm, and idle freedoms stay where they are."""
    size = len(free)
    lower[:] = 0.0
    step = lower[size]
    for row in range(len(residual)):
        for i in range(size):
            value = jacobian[row, free[i]]
            if value != 0:
                step[i] -= value * residual[row]
                for j in range(i + 1):
                    lower[i, j] += value * jacobian[row, free[j]]
    for i in range(size):  # Cholesky's factor, and the way down through it
        for j in range(i + 1):
            value = lower[i, j]
            for k in range(j):
                value -= lower[i, k] * lower[j, k]
            lower[i, j] = value / lower[j, j] if j < i else math.sqrt(max(value, 0.0) + damping)
        for k in range(i):
            step[i] -= lower[i, k] * step[k]
        step[i] /= lower[i, i]
    for i in range(size - 1, -1, -1):
        for k in range(i + 1, size):
            step[i] -= lower[k, i] * step[k]
        step[i] /= lower[i, i]
        x[free[i]] += step[i]


@kernel
def is_closed(residual: Array, jacobian: Array) -> bool:
    """Exactly, or but for a little play that no joint, driven or not, could take up."""
    error = 0.0
    for value in residual:
        error += value * value
    error = math.sqrt(error)
    if not EXACT < error < PLAY:
        return error <= EXACT
    for column in range(jacobian.shape[1]):
        slope = 0.0
        for row in range(len(residual)):
            slope += jacobian[row, column] * residual[row]
        if abs(slope) > 1e-3 * error:
            return False
    return True


@kernel
def follow(
    links: Array,
    ends: Array,
    driven: Indices,
    free: Indices,
    bounds: Array,
    poses: Array,
    room: tuple[Array, Array, Array, Array],
) -> int:
    """Take the pose towards the driven coordinates of the goal, from one closed pose to the next, as far as it goes.

    `poses` has the pose, the goal, the latest stride, and a row to work in. Going on with that stride keeps the branch,
    also where two cross. Returns REACHED, BLOCKED, or the coordinate that is at one of its `bounds`.
    """
    x, goal, trend, trial = poses[0], poses[1], poses[2], poses[3]
    residual, jacobian, lines, lower = room
    stride, outcome = _STRIDE, BLOCKED
    for _ in range(_STRIDES):
        way, along, before = 0.0, 0.0, 1e-300
        for i in driven:
            way = max(way, abs(goal[i] - x[i]))
            along += (goal[i] - x[i]) * trend[i]
            before += trend[i] * trend[i]
        if way == 0:
            return REACHED
        share = min(1.0, stride / way)
        for i in driven:
            trial[i] = goal[i] if share == 1 else x[i] + share * (goal[i] - x[i])
        for i in free:
            trial[i] = x[i] + _MOMENTUM * share * along / before * trend[i]
        closed, least = False, math.inf
        for iteration in range(_ITERATIONS):
            evaluate(links, ends, trial, residual, jacobian, lines)
            closed, error = is_closed(residual, jacobian), 0.0
            for value in residual:
                error = max(error, abs(value))
            if (closed and error <= EXACT) or ((closed or iteration > 4) and error > GAIN * least):
                break
            least = min(least, error)
            _correct(residual, jacobian, free, 1e-13 + 0.01 * error, trial, lower)
        else:
            closed = False
        for i in free:
            closed = closed and abs(trial[i] - x[i]) <= _LEAP
        if not closed:
            outcome = BLOCKED
        for i in free:
            if closed and not bounds[i, 0] <= trial[i] <= bounds[i, 1]:
                closed, outcome = False, i
        if closed:
            if share * way > _SHORTEST / 100:  # less would be mostly rounding
                for i in range(len(x)):
                    trend[i] = trial[i] - x[i]
            for i in range(len(x)):
                x[i] = trial[i]
            stride = min(1.5 * stride, _STRIDE)
        else:
            stride = share * way / 4
            if stride < _SHORTEST:
                break
    return outcome
