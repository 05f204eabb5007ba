"""How a file finds nodes by name."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import translate
from heapq import nlargest
from operator import eq

from cnc_bridge.errors import unknown_name
from plantsim.scene.document import Place
from plantsim.scene.model.node import Node

METRES_PER_UNIT = {"mm": 0.001, "m": 1.0, "inch": 0.0254}
MAX_PATTERNS = 1_000  # each is tried on every node of its file


def no_such(what: str, name: str, known: Iterable[str]) -> str:
    # Finding the nearest of thousands of names takes seconds, so those that start or end alike are picked first.
    alike = nlargest(200, known, lambda each: sum(map(eq, each, name)) + sum(map(eq, each[::-1], name[::-1])))
    return unknown_name(what, name, alike)


def fitting(pattern: str) -> Callable[[str], object]:
    """A test for names. Only * is special: brackets are common in names."""
    return re.compile(translate(re.sub(r"[\[?]", r"[\g<0>]", pattern))).match


@dataclass(frozen=True, eq=False)
class Scope:
    """How one use of one file reads lengths and names."""

    metres: float  # per length unit of the file
    nodes: dict[str, Node]  # of this file and those it includes, by the names that this file has for them
    root: Node | None = None  # the node that the file hangs on; None for the world
    outer: "Scope | None" = None  # of the file that has the root
    removed: dict[str, Place] = field(default_factory=dict)  # the nodes that a change has taken out, and where
    _matches: dict[str, list[Node]] = field(default_factory=dict, init=False)

    @property
    def unit(self) -> str:
        return next(name for name, metres in METRES_PER_UNIT.items() if metres == self.metres)

    @property
    def prefix(self) -> str:
        """What the whole scene puts before this file's names."""
        return f"{self.root.name}_" if self.root else ""

    def device_name(self, name: str) -> str:
        """What the whole scene calls the device that this file calls `name`."""
        if name == "self" and self.root:
            return self.root.name
        return name if name == "plant" else self.prefix + name

    def below(self, root: Node) -> "Scope":
        return Scope(self.metres, {}, root, self)

    def add(self, node: Node) -> None:
        for scope in self._outwards():
            scope.nodes[node.name.removeprefix(scope.prefix)] = node

    def remove(self, node: Node, place: Place) -> None:
        for scope in self._outwards():
            scope.removed[node.name.removeprefix(scope.prefix)] = place

    def is_removed(self, pattern: str) -> bool:
        """Whether a name or pattern fits only nodes that a change has taken out."""
        if "*" not in pattern:
            return pattern in self.removed and pattern not in self.nodes
        return bool(self.removed) and not self._own_matches(pattern) and any(map(fitting(pattern), self.removed))

    @property
    def outermost(self) -> "Scope":
        return self.outer.outermost if self.outer else self

    def node(self, name: str) -> Node:
        """The file's own, or else that of the nearest file that includes it."""
        if found := [scope.nodes[name] for scope in self._outwards() if name in scope.nodes]:
            return min(found, key=lambda node: node.scenery)
        if place := self.removed.get(name):
            raise ValueError(f"the node {name!r} is removed at {place}; change or remove what uses it too")
        raise ValueError(
            no_such("node", name, dict.fromkeys(each for scope in self._outwards() for each in scope.nodes))
        )

    def matching(self, pattern: str) -> list[Node]:
        """The node of that name, or all that fit a pattern with `*`. For use once all nodes are added."""
        for scope in self._outwards() if "*" in pattern else ():
            if found := scope._own_matches(pattern):
                return found
        return [self.node(pattern)]

    def _own_matches(self, pattern: str) -> list[Node]:
        if pattern not in self._matches:
            if len(self._matches) >= MAX_PATTERNS:
                raise ValueError(f"a file may use at most {MAX_PATTERNS:,} different patterns")
            fits = fitting(pattern)
            self._matches[pattern] = [node for name, node in self.nodes.items() if fits(name) and not node.scenery]
        return self._matches[pattern]

    def _outwards(self) -> "Iterator[Scope]":
        yield self
        if self.outer:
            yield from self.outer._outwards()
