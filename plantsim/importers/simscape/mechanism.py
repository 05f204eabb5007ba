"""Arranges rigid groups as a tree of joints, and says what has no place in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush

import numpy as np

from cnc_bridge.wording import counted, first_few
from plantsim.geometry.transform import IDENTITY, inverse
from plantsim.importers.model import Note
from plantsim.importers.simscape.assembly import Assembly
from plantsim.importers.simscape.conditions import Condition, survive
from plantsim.importers.simscape.freedom import Joint, freedoms, joint_of
from plantsim.importers.simscape.groups import Groups
from plantsim.importers.simscape.mates import Mate

_NO_JOINT = 7  # ranks after every count of freedoms


@dataclass(frozen=True, eq=False)
class Connection:
    """All mates between two groups."""

    groups: tuple[int, int]
    ends: tuple[int, int]  # an instance of each
    mates: Sequence[Mate] = ()
    conditions: Sequence[Condition] = ()
    joint: Joint | None = None


class Mechanism:
    def __init__(self, assembly: Assembly, masses: Sequence[float]) -> None:
        self._instances = assembly.instances
        self._groups = groups = Groups(len(masses), assembly.welds, assembly.mates)
        self.ground = groups.of(0)
        self.parts: dict[int, list[int]] = defaultdict(list)  # of each group, the heaviest first
        for index in sorted(range(len(masses)), key=lambda index: -masses[index]):
            if self._instances[index].is_part:
                self.parts[groups.of(index)].append(index)
        self.tree: list[Connection] = []  # from the ground outward; one without a joint is held
        self.closures: list[Connection] = []
        self.notes: list[Note] = []
        self._depth: dict[int, int] = {}
        self._spare: list[Connection] = []
        self._grow(self.ground)
        for group, parts in list(self.parts.items()):
            if group not in self._depth:
                self.tree.append(Connection((self.ground, group), (0, parts[0])))
                self._grow(group)
                loose = self._instances[parts[0]]
                text = "is neither grounded nor mated to anything that is; it is fixed where it stands"
                self.notes.append(Note(loose.name, text, True, loose.line))
        self._judge_loops()
        for mate in assembly.mates:
            self._name_unusable(mate)
        self._name_possible_limits(assembly.mates)

    def _grow(self, start: int) -> None:
        """By Prim's method: joints with the fewest freedoms first, and among those the nearest to the ground."""
        waiting: list[tuple[int, int, int, tuple[int, int], Connection]] = []

        def reach(group: int, depth: int) -> None:
            self._depth[group] = depth
            for other in self._groups.between[group]:
                if other not in self._depth:
                    new = self._connect(group, other)
                    rank = len(new.joint.steps) if new.joint else _NO_JOINT
                    heappush(waiting, (rank, depth, new.mates[0].line, new.groups, new))

        reach(start, 0)
        while waiting:
            _, depth, _, (_, child), connection = heappop(waiting)
            if child in self._depth:
                self._spare.append(connection)
                continue
            self.tree.append(connection)
            reach(child, depth + 1)
            if connection.joint is None:
                self._say(connection, f"{_misfit(connection)}; the two are fixed to each other")

    def _connect(self, parent: int, child: int) -> Connection:
        mates = sorted(self._groups.between[parent][child], key=lambda mate: mate.line)
        conditions = self._groups.conditions(parent, child)
        joint = joint_of(conditions)
        (first, second), forward = mates[0].ends, mates[0].forward
        if self._groups.of(first) != parent:
            first, second, forward = second, first, None if forward is None else -forward
        if joint and forward is not None:
            steps = (replace(step, axis=-step.axis) if step.axis @ forward < -0.999 else step for step in joint.steps)
            joint = replace(joint, steps=tuple(steps))
        return Connection((parent, child), (first, second), mates, conditions, joint)

    def _judge_loops(self) -> None:
        """Mates that hold however the tree moves, as a second bearing on one axis does, close no loop."""
        random = np.random.default_rng(0)
        trials = [{self.ground: IDENTITY} for _ in range(2)]
        for moved in trials:
            for each in self.tree:
                moved[each.groups[1]] = moved[each.groups[0]] @ (each.joint.trial(random) if each.joint else IDENTITY)
        for each in self._spare:
            first, second = each.groups
            if not each.conditions:
                continue  # its mates are named as unusable
            if all(survive(each.conditions, inverse(moved[first]) @ moved[second]) for moved in trials):
                self._say(each, "are met wherever the joints stand, and add nothing", warning=False)
            elif each.joint:
                self.closures.append(each)
                self._say(each, f"make a {each.joint.kind} joint that closes a loop", warning=False)
            else:
                self._say(each, f"{_misfit(each)}; they close a loop, and are left out")

    def _say(self, connection: Connection, text: str, warning: bool = True) -> None:
        first, second = (self._instances[end].name for end in connection.ends)
        names = first_few(mate.name for mate in connection.mates)
        self.notes.append(Note(second, f"its mates with {first} ({names}) {text}", warning, connection.mates[0].line))

    def _name_unusable(self, mate: Mate) -> None:
        if mate.fault:
            first, second = (self._instances[end].name for end in mate.ends)
            harmless = first != second and len({self._groups.of(end) for end in mate.ends}) == 1
            result = "the two are rigid without it" if harmless else "parts may move in ways that it forbids"
            partner = "" if first == second else f" with {first}"
            text = f"the mate {mate.name}{partner} {mate.fault}; it is left out, and {result}"
            self.notes.append(Note(second, text, not harmless, mate.line))

    def _name_possible_limits(self, mates: Sequence[Mate]) -> None:
        """The file tells a limit mate from a fixed one by nothing but its name. It matters where it takes a freedom."""
        certain: dict[frozenset[int], list[Condition]] = defaultdict(list)
        for mate in mates:
            if not mate.may_be_limit:
                certain[frozenset(mate.ends)] += mate.conditions
        holding = []
        for mate in mates:
            others = certain[frozenset(mate.ends)]
            if mate.may_be_limit and not (others and freedoms([*others, *mate.conditions]) == freedoms(others)):
                holding.append(mate)
        if holding:
            text = (
                f"the distance or angle of {first_few(mate.name for mate in holding)} is taken as fixed, though the "
                "file does not tell it from a limit mate. If one allows a range, begin its name with LimitDistance or "
                "LimitAngle, and the parts can move"
            )
            self.notes.append(Note("", text, True, holding[0].line))


def _misfit(connection: Connection) -> str:
    if not connection.conditions:
        return "cannot be used, and give no joint"
    return f"leave {counted(freedoms(connection.conditions), 'degree')} of freedom in this pose, and fit no joint"
