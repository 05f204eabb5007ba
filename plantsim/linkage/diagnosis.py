"""Whether a linkage can do what its drives will ask."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from plantsim.geometry.transform import Array
from plantsim.linkage import kernel, wording
from plantsim.linkage.freedom import NEGLIGIBLE, independent, motions, ordinary
from plantsim.linkage.structure import Linkage

if TYPE_CHECKING:
    from plantsim.scene.model import Loop, Node


def check_drives(linkage: Linkage, drives: Mapping[Node, str]) -> None:
    """Refuse one that is open, over-constrained or singular at the start. `drives` has each driven joint's device."""
    q = linkage.start
    x = q / linkage.scale
    if np.linalg.norm(linkage.conditions(x)[0]) > kernel.PLAY:
        index = linkage.widest(q)
        loop, gap = linkage.loops[index], wording.gap(*linkage.gaps(q)[index])
        raise loop.place.error(f"{wording.title(loop)} is open: {gap}; move a node that carries all its links")
    driven = [column for column, node in enumerate(linkage.joints) if node in drives]
    aside, basis = ordinary(linkage, x)
    check_mobile(linkage, basis)
    able = independent(basis, driven)
    for column in (column for column in driven if column not in able):
        raise _over_constrained(linkage, basis, able, column, drives)
    usual, here = motions(linkage, aside, driven), motions(linkage, x, driven)
    if here.shape[1] > usual.shape[1]:
        raise _singular(linkage, here, usual, driven)


def choose_drives(linkage: Linkage, ranks: Mapping[Node, tuple[int, ...]], share: float) -> list[Node]:
    """One for each freedom: by rank, and then those that move most. Any with less than that share in it come last."""
    basis = motions(linkage, linkage.start / linkage.scale)
    moves = np.linalg.norm(basis, axis=1).round(3)
    columns = sorted(map(linkage.column.__getitem__, ranks), key=lambda i: (ranks[linkage.joints[i]], -moves[i]))
    return [linkage.joints[each] for each in independent(basis, [*independent(basis, columns, share), *columns])]


def check_mobile(linkage: Linkage, basis: Array) -> None:
    """Refuse a loop in which none of the motions `basis` moves a joint."""
    moves = np.linalg.norm(basis, axis=1) > NEGLIGIBLE
    for loop, columns in zip(linkage.loops, linkage.columns, strict=True):
        if not moves[columns].any():
            hinge = "lay its 'axis' along those of the other hinges, make it a ball, " if loop.type == "hinge" else ""
            raise loop.place.error(
                f"{wording.title(loop)} is over-constrained, and locks "
                f"{wording.names(linkage.joints[each] for each in columns)}; "
                f"{hinge}give the loop one more joint, or make one rigid node of its links"
            )


def _loop_with(linkage: Linkage, columns: list[int]) -> Loop:
    return linkage.loops[int(np.argmax([len({*columns} & {*each}) for each in linkage.columns]))]


def _over_constrained(
    linkage: Linkage, basis: Array, able: list[int], column: int, drives: Mapping[Node, str]
) -> Exception:
    node = linkage.joints[column]
    if np.linalg.norm(basis[column]) <= NEGLIGIBLE:
        loop = _loop_with(linkage, [column])
        return loop.place.error(
            f"{wording.title(loop)} is over-constrained, and locks {node.name!r}, which {drives[node]!r} drives; "
            "correct the axes of the loop's joints, give it one more joint, or drive another"
        )
    weights = np.linalg.lstsq(basis[able].T, basis[column])[0]
    rivals = [*(each for each, weight in zip(able, weights, strict=True) if abs(weight) > NEGLIGIBLE), column]
    loop, joints = _loop_with(linkage, rivals), [linkage.joints[each] for each in rivals]
    return loop.place.error(
        f"{wording.title(loop)} is over-constrained: {wording.names(joints)} have {len(rivals) - 1} "
        f"freedom{'s' * (len(rivals) != 2)} between them, but {len(rivals)} drives; "
        f"remove one of the devices {wording.listed(repr(drives[each]) for each in joints)}"
    )


def _singular(linkage: Linkage, here: Array, usual: Array, driven: list[int]) -> Exception:
    gained = np.sum(here**2, axis=1) - np.sum(usual**2, axis=1)
    loose = [int(column) for column in np.flatnonzero(gained > 0.05 * gained.max())]
    loop, joints = _loop_with(linkage, loose), linkage.joints
    held = [(joints[each], joints[each].moving_joint.start) for each in driven]
    where = f"with {wording.standing(held)}, " if held else ""
    mend = f"give {wording.names(node for node, _ in held)}" if held else "give one of them"
    return loop.place.error(
        f"{wording.title(loop)} starts in a singular pose, such as a dead point: {where}nothing says which way "
        f"{wording.names(joints[each] for each in loose)} will go; {mend} a 'start' some way off"
    )
