"""The way to a tip that goes through closed loops. The loops' drives take the place of their other joints."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cnc_bridge.errors import InputError
from plantsim import linkage as loops
from plantsim.chains.linkage import Linkage
from plantsim.geometry.transform import Array
from plantsim.linkage import wording
from plantsim.linkage.freedom import NEGLIGIBLE, motions
from plantsim.scene.closing import driven_joints
from plantsim.scene.model import Scene

_REMEMBERED = 4096  # poses; a planner asks for the same rows several times
_FAR = 1e6  # m; where the tip is said to be if the loops do not close, so that no descent goes there
_NEAR_LIMIT = 2e-3  # rad, or sizes of the linkage


@dataclass(frozen=True)
class State:
    """Of all joints that follow no other, driven or not."""

    positions: Array
    rates: Array  # a row for each, and a column for each drive
    drives: Array
    stuck: loops.Tracker | None  # if the loops do not close; the rest is then of the last pose at which they do


class ClosedLinkage:
    """Has what a `Linkage` has. A pose is that which the drives reach on a straight line from their start."""

    rounds = (6, 24)  # of starts for a search: each costs more than an open chain's, and the drives have few solutions

    def __init__(self, scene: Scene, tree: Linkage, groups: list[loops.Linkage]) -> None:
        self._tree, self._groups, driven = tree, groups, driven_joints(scene)
        looped = {node for group in groups for node in group.joints}
        self._all = [node for node in scene.nodes.values() if node in looped or node in tree.joints]
        self.joints = [node for node in self._all if node in driven or node not in looped]
        index = {node: row for row, node in enumerate(self._all)}
        self._drives, self._route = [index[node] for node in self.joints], [index[node] for node in tree.joints]
        self._rows = [np.array([index[node] for node in group.joints]) for group in groups]
        self._held = [np.array([node in driven for node in group.joints]) for group in groups]
        self._start = np.array([node.moving_joint.start for node in self._all])
        self._bounds = np.array([node.moving_joint.limits or (-np.inf, np.inf) for node in self._all])
        self.start, self.limits = self._start[self._drives], self._bounds[self._drives]
        turns = self._turns = np.array([node.moving_joint.type == "revolute" for node in self._all])
        self.revolute, self.periodic = turns[self._drives], np.zeros(len(self.joints), bool)
        self.size: float | None = max(group.size for group in groups) / 2
        self._units = np.where(turns, 1.0, self.size)
        self._coupled = {node.name: (row, 1.0, 0.0) for node, row in index.items()}
        for node in scene.nodes.values():
            if node.joint and (follows := node.joint.follows) and (leader := scene.nodes[follows.joint]) in index:
                self._coupled[node.name] = index[leader], follows.ratio, follows.offset
        self._solved = lru_cache(_REMEMBERED)(self._solve)
        for group in groups:
            loops.check_drives(group, driven)
        pairs = zip(groups, self._held, strict=True)
        idle = [motions(group, group.start / group.scale, np.flatnonzero(held).tolist()) for group, held in pairs]
        self._ranks = [int((~held).sum()) - own.shape[1] for held, own in zip(self._held, idle, strict=True)]
        self._check_held(scene, idle)

    def _check_held(self, scene: Scene, idle: list[Array]) -> None:
        """A rod may spin between two ball joints, but no such freedom may move the tip."""
        jacobian = np.zeros((6, len(self._all)))
        jacobian[:, self._route] = self._tree.poses_and_jacobians(self._start[None, self._route])[1][0]
        for group, rows, held, spins in zip(self._groups, self._rows, self._held, idle, strict=True):
            moves = jacobian[:, rows] * group.scale @ spins
            moves[:3] /= group.size
            if left := int(np.linalg.matrix_rank(moves, 10 * NEGLIGIBLE)) if moves.size else 0:
                loose = wording.names(node for node, own in zip(group.joints, held, strict=True) if not own)
                cause = f"the drives of {wording.title(group.loops[0])} do not hold the tip"
                raise InputError(f"{cause}: give {left} more of {loose} an axis", scene.path)

    def state(self, q: Array) -> State:
        return self._solved(np.asarray(q, np.float64).tobytes())

    def _solve(self, key: bytes) -> State:
        positions, rates, stuck = self._start.copy(), np.zeros((len(self._all), len(self.joints))), None
        positions[self._drives], rates[self._drives] = np.frombuffer(key), np.eye(len(self.joints))
        for group, rows, held, rank in zip(self._groups, self._rows, self._held, self._ranks, strict=True):
            tracker = loops.Tracker(group, self.joints)
            if not tracker.move(positions[rows]):
                stuck = tracker
            positions[rows] = tracker.q
            slopes = group.conditions(tracker.q / group.scale)[1]
            pull = -slopes[:, held] @ (rates[rows[held]] / group.scale[held, None])
            # With the start's rank: to drop a value for being small would hide a singularity.
            left, values, right = np.linalg.svd(slopes[:, ~held], full_matrices=False)
            inverse = right[:rank].T / np.maximum(values[:rank], 1e-12) @ left[:, :rank].T
            rates[rows[~held]] = inverse @ pull * group.scale[~held, None]
        return State(positions, rates, positions[self._drives], stuck)

    def positions(self, q: Array) -> dict[str, float]:
        values = self.state(q).positions.tolist()
        return {name: ratio * values[row] + offset for name, (row, ratio, offset) in self._coupled.items()}

    def poses(self, q: Array) -> Array:
        states = [self.state(row) for row in q]
        return _sent_away(self._tree.poses(np.array([each.positions[self._route] for each in states])), states)

    def poses_and_jacobians(self, q: Array) -> tuple[Array, Array]:
        states = [self.state(row) for row in q]
        poses, jacobians = self._tree.poses_and_jacobians(np.array([each.positions[self._route] for each in states]))
        rates = np.array([each.rates[self._route] * (not each.stuck) for each in states])
        return _sent_away(poses, states), jacobians @ rates

    def at_limits(self, q: Array) -> list[tuple[str, int, float, bool]]:
        """The undriven joints that stand at a limit, each with 0 or 1 for which, its value, and whether it turns."""
        near = np.abs(self.state(q).positions[:, None] - self._bounds) < _NEAR_LIMIT * self._units[:, None]
        near[self._drives] = False
        return [(self._all[k].name, side, self._bounds[k, side], self._turns[k]) for k, side in np.argwhere(near)]

    def leverage(self, q: Array) -> float:
        """How many times as fast as the drives the other joints can go: without bound near a singularity."""
        return float(np.linalg.norm(self.state(q).rates * self._units[self._drives] / self._units[:, None], 2))


def _sent_away(poses: Array, states: list[State]) -> Array:
    poses[[bool(each.stuck) for each in states], :3, 3] = _FAR
    return poses


def through_loops(scene: Scene, tree: Linkage) -> ClosedLinkage | None:
    """None if the way to the tip has no joint of a loop."""
    groups = [group for group in loops.linkages(scene.loops, scene.nodes) if group.column.keys() & tree.joints]
    return ClosedLinkage(scene, tree, groups) if groups else None
