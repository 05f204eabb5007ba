"""Reads `must_not_touch` and `no_contact`."""

from collections.abc import Iterable, Iterator, Mapping
from math import prod
from pathlib import Path
from typing import Any

from plantsim.scene.document import Place, Warn
from plantsim.scene.fields import patterns
from plantsim.scene.model import Group, Node, Scope
from plantsim.scene.use import Use

MAX_PAIRS = 100_000  # of nodes; each is watched on its own
MAX_EXEMPT = 1_000_000
MAX_LISTED = 500_000  # nodes on all sides together, with or without shapes


def read_pairs(entries: Iterable[tuple[Any, Place, Scope]], free_nodes: int, warn: Warn) -> list[tuple[Group, Group]]:
    pairs, count, listed = [], 0, 0
    for entry, place, scope in entries:
        try:
            if not isinstance(entry, list) or len(entry) != 2:
                raise ValueError("each entry is a pair, as in [head, table] or [[head, ram], parts]")
            if any(patterns(side) and not _present(side, scope) for side in entry):
                warn(place, "must_not_touch: this pair is not watched, since one side is removed")
                continue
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


def exempt_pairs(entries: Iterable[tuple[Any, Place, Use]], chains: Mapping[Node, tuple[Path, ...]]) -> None:
    """Note on each node the sides of `no_contact` that it is on.

    What another file mounts on a side is not on it: a stop that is added to an imported machine must still stop it.
    """
    sides: dict[Node, list[int]] = {}
    count = listed = 0
    for index, (entry, place, use) in enumerate(entries):
        scope, depth = use.scope, len(use.chain)
        try:
            if not isinstance(entry, list) or len(entry) != 2:
                raise ValueError("each entry is a pair, as in [door, frame] or [door, [frame, seal_*]]")
            sizes, below = [], Node.subtree if entry[0] == entry[1] else _fixed_below
            for number, side in enumerate(entry, 2 * index):
                found: dict[Node, None] = {}
                for root in (root for name in _present(side, scope) for root in scope.matching(name)):
                    if root not in found:
                        found |= {n: None for n in below(root) if n is root or chains[n][:depth] == use.chain}
                if (listed := listed + len(found)) > MAX_LISTED:
                    raise ValueError(f"written out in full, the pairs name over {MAX_LISTED:,} nodes")
                solid = [node for node in found if node.collision]
                for node in solid:
                    sides.setdefault(node, []).append(number)
                sizes.append(len(solid))
            if (count := count + prod(sizes)) > MAX_EXEMPT:
                raise ValueError(f"over {MAX_EXEMPT:,} pairs of nodes would be exempt")
        except ValueError as error:
            raise place.error(f"no_contact: {error}") from None
    for node, numbers in sides.items():
        node.exempt = frozenset(numbers)


def _fixed_below(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        if not (child.joint or child.free):
            yield from _fixed_below(child)


def _present(side: Any, scope: Scope) -> list[str]:
    return [name for name in dict.fromkeys(patterns(side)) if not scope.is_removed(name)]


def _group(side: Any, scope: Scope) -> tuple[Group, int]:
    """Also counts the nodes that the names stand for."""
    names = _present(side, scope)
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
