"""Reads `must_not_touch`."""

from collections.abc import Iterable
from math import prod
from typing import Any

from plantsim.scene.document import Place
from plantsim.scene.fields import patterns
from plantsim.scene.model import Group, Node, Scope

MAX_PAIRS = 100_000  # of nodes; each is watched on its own
MAX_LISTED = 500_000  # nodes on all sides together, with or without shapes


def read_pairs(entries: Iterable[tuple[Any, Place, Scope]], free_nodes: int) -> list[tuple[Group, Group]]:
    pairs, count, listed = [], 0, 0
    for entry, place, scope in entries:
        try:
            if not isinstance(entry, list) or len(entry) != 2:
                raise ValueError("each entry is a pair, as in [head, table] or [[head, ram], parts]")
            (first, first_listed), (second, second_listed) = _group(entry[0], scope), _group(entry[1], scope)
            if (listed := listed + first_listed + second_listed) > MAX_LISTED:
                raise ValueError(f"written out in full, the pairs name over {MAX_LISTED:,} nodes")
            if first.parts and second.parts:
                raise ValueError("only one side of a pair can be 'parts'")
            if len({*first.nodes, *second.nodes}) + first.parts + second.parts < 2:
                raise ValueError(f"both sides come down to {first.nodes[0].name!r}, so nothing would be watched")
            count += prod(len(side.nodes) + side.parts * (free_nodes + 1) for side in (first, second))
            if count > MAX_PAIRS:
                raise ValueError(f"over {MAX_PAIRS:,} pairs of nodes would be watched")
        except ValueError as error:
            raise place.error(f"must_not_touch: {error}") from None
        pairs.append((first, second))
    return pairs


def _group(side: Any, scope: Scope) -> tuple[Group, int]:
    """Also counts the nodes that the names stand for."""
    names = list(dict.fromkeys(patterns(side)))
    parts = "parts" in names and "parts" not in scope.nodes
    found: dict[Node, None] = {}
    for name in names:
        for root in [] if parts and name == "parts" else scope.matching(name):
            if root not in found:
                found |= dict.fromkeys(root.subtree())
    nodes = tuple(node for node in found if node.collision)
    if not nodes and not parts:
        raise ValueError(f"there is no collision shape in {', '.join(names[:5]) or 'an empty list'}")
    return Group(nodes, parts), len(found)
