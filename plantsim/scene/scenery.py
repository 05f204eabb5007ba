"""Nodes that are only drawn. A file may gain them at any time, without harm to the scenes that build on it."""

from itertools import count

from plantsim.scene.document import Map
from plantsim.scene.model import Node, Scope


def is_scenery(node: Node, item: Map) -> bool:
    """`item` is the node's entry."""
    acts = node.shapes or node.collision or node.joint or node.free or node.given_mass
    return "visual" in item and not (acts or item.get("children") or item.get("include"))


class Scenery:
    """Holds such nodes back until all others have their names."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[str, str], tuple[Node, Scope]] = {}  # by file and name

    def add(self, node: Node, scope: Scope) -> None:
        self._waiting[node.place.path, node.name] = (node, scope)

    def rival(self, node: Node, others: dict[str, Node]) -> Node | None:
        """The earlier node whose name this one may not share. Scenery gives way only to the nodes of other files."""
        if waiting := self._waiting.get((node.place.path, node.name)):
            return waiting[0]
        first = others.get(node.name)
        return None if first and node.scenery and first.place.path != node.place.path else first

    def name_all(self, nodes: dict[str, Node]) -> None:
        """Adds them to `nodes`. The last comes first, since a file is read after the one that it builds on."""
        taken = set(nodes)
        for node, _ in reversed(self._waiting.values()):
            if node.name in taken:
                node.name = next(name for number in count(2) if (name := f"{node.name}~{number}") not in taken)
            taken.add(node.name)
        for node, scope in self._waiting.values():
            scope.add(node)
