"""Closes a linkage for the start."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from plantsim.geometry.transform import Array
from plantsim.linkage import kernel, wording
from plantsim.linkage.diagnosis import check_mobile
from plantsim.linkage.freedom import close, independent, motions, ordinary
from plantsim.linkage.structure import Linkage

if TYPE_CHECKING:
    from plantsim.scene.document import Warn
    from plantsim.scene.model import Node

_TRIES = 12  # from other poses than the given one


def assemble(linkage: Linkage, driven: Sequence[Node], given: Sequence[Node], warn: Warn) -> Array:
    """The closed pose nearest to the joints' `start`.

    The `driven` joints keep theirs. So do the first of those that are `given` one, as far as freedoms are left.
    """
    guess = linkage.start / linkage.scale
    anywhere = _anywhere(linkage, guess)
    _, basis = ordinary(linkage, anywhere)
    check_mobile(linkage, basis)
    drives = independent(basis, [linkage.column[node] for node in driven])
    wishes = independent(basis, [*drives, *(linkage.column[node] for node in given)])
    best: Array | None = None
    outside: Array | None = None
    for held in [wishes, drives] if wishes != drives else [drives]:
        for attempt, start in enumerate(_starts(guess, held)):
            x, closed = close(linkage, start, held)
            x = _unwound(linkage, x, guess) if closed else x
            if closed and _beyond(linkage, x) is None:
                if attempt or _is_ambiguous(linkage, guess, x, held):
                    _warn_of_branch(linkage, x, guess, warn)
                return x * linkage.scale
            outside = x if closed and outside is None else outside
            best = x if not attempt or best is None or _error(linkage, x) < _error(linkage, best) - 1e-6 else best
    assert best is not None
    raise _beyond_limits(linkage, outside) if outside is not None else _out_of_reach(linkage, best, anywhere, drives)


def _starts(guess: Array, held: Sequence[int]) -> Iterator[Array]:
    yield guess
    random = np.random.default_rng(0)
    for spread in np.linspace(0.2, 2.0, _TRIES):
        shift = random.normal(0, spread, len(guess))
        shift[list(held)] = 0.0
        yield guess + shift


def _error(linkage: Linkage, x: Array) -> float:
    return float(np.linalg.norm(linkage.conditions(x)[0]))


def _anywhere(linkage: Linkage, guess: Array) -> Array:
    """A closed pose, whatever the drives and the limits say."""
    tried = []
    for start in _starts(guess, ()):
        x, closed = close(linkage, start)
        if closed:
            return x
        tried.append(x)
    q = min(tried, key=lambda x: _error(linkage, x)) * linkage.scale
    index = linkage.widest(q)
    loop, joints = linkage.loops[index], wording.names(linkage.joints[each] for each in linkage.columns[index])
    apart, angle = linkage.gaps(q)[index]
    axis = "check that its 'axis' lies along the other hinges, and " if angle > wording.STRAIGHT else ""
    raise loop.place.error(
        f"{wording.title(loop)} cannot close: {wording.gap(apart, angle)} at best; "
        f"{axis}correct its 'at' and 'to', or the positions and axes of {joints}"
    )


def _unwound(linkage: Linkage, x: Array, guess: Array) -> Array:
    """Without the whole turns that the search has added, or with those that the limits ask for."""
    x = x.copy()
    for column, node in enumerate(linkage.joints):
        if node.moving_joint.type == "revolute" and x[column] != guess[column]:
            turn, (low, high) = math.tau / linkage.scale[column], linkage.bounds[column]
            nearest = x[column] - turn * round((x[column] - guess[column]) / turn)
            trial = x.copy()
            trial[column] = next((a for a in (nearest, nearest - turn, nearest + turn) if low <= a <= high), nearest)
            if trial[column] != x[column] and _error(linkage, trial) < kernel.PLAY:  # not so behind a gear
                x = trial
    return x


def _beyond(linkage: Linkage, x: Array) -> int | None:
    return next((column for column, (low, high) in enumerate(linkage.bounds) if not low <= x[column] <= high), None)


def _is_ambiguous(linkage: Linkage, guess: Array, x: Array, held: Sequence[int]) -> bool:
    """Whether the given pose lies between two branches, as one with its links in a line does."""
    return motions(linkage, guess, held).size > motions(linkage, x, held).size


def _warn_of_branch(linkage: Linkage, x: Array, guess: Array, warn: Warn) -> None:
    moved = [(node, x[i] * linkage.scale[i]) for i, node in enumerate(linkage.joints) if abs(x[i] - guess[i]) > 1e-3]
    if moved := [(node, value) for node, value in moved if not node.moving_joint.ball]:
        loop = linkage.loops[linkage.widest(guess * linkage.scale)]
        warn(
            loop.place,
            f"the joints' starts do not say which way loop {loop.name!r} closes, so it starts with "
            f"{wording.standing(moved)}; give these joints a 'start' near the pose that you mean",
        )


def _beyond_limits(linkage: Linkage, x: Array) -> Exception:
    column = _beyond(linkage, x)
    assert column is not None
    loop = next(loop for loop, columns in zip(linkage.loops, linkage.columns, strict=True) if column in columns)
    where = wording.standing([(linkage.joints[column], x[column] * linkage.scale[column])])
    return loop.place.error(
        f"{wording.title(loop)} cannot close within the limits: it needs {where}; "
        "widen that joint's limits, or give the driven joints another 'start'"
    )


def _out_of_reach(linkage: Linkage, x: Array, anywhere: Array, drives: Sequence[int]) -> Exception:
    q, (near, closed) = x * linkage.scale, close(linkage, x)
    near = near if closed else anywhere
    index = linkage.widest(q)
    loop = linkage.loops[index]

    def drives_at(pose: Array) -> str:
        return wording.standing((linkage.joints[each], pose[each]) for each in drives)

    held = f" with {drives_at(q)}" if drives else ""
    hint = f" (it closes with {drives_at(near * linkage.scale)})" if drives else ""
    return loop.place.error(
        f"{wording.title(loop)} cannot close{held}: {wording.gap(*linkage.gaps(q)[index])}; "
        f"give another 'start'{hint}, or correct the lengths of the links"
    )
