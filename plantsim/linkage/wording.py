"""Joints, positions and gaps as messages give them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plantsim.scene.model import Loop, Node

STRAIGHT = 1e-5  # rad between two axes
_MOST = 8


def listed(items: Iterable[str]) -> str:
    *rest, last = dict.fromkeys(items)
    if len(rest) >= _MOST:
        rest, last = rest[: _MOST - 1], f"{len(rest) - _MOST + 2} more"
    return f"{', '.join(rest)} and {last}" if rest else last


def names(nodes: Iterable[Node]) -> str:
    """The three hinges of a ball joint go by its node's name."""
    return listed(repr(_owner(node).name) for node in nodes)


def _owner(node: Node) -> Node:
    is_swing = node.moving_joint.ball and node.name.endswith((".swing1", ".swing2")) and node.children
    return _owner(node.children[0]) if is_swing else node


def title(loop: Loop) -> str:
    return f"loop {loop.name!r} between {loop.first.name!r} and {loop.second.name!r}"


def position(node: Node, value: float) -> str:
    return f"{value * 1000:z.6g} mm" if node.moving_joint.type == "prismatic" else f"{math.degrees(value):z.5g} degrees"


def standing(joints: Iterable[tuple[Node, float]]) -> str:
    return listed(f"{node.name!r} at {position(node, round(value, 9))}" for node, value in joints)


def gap(apart: float, angle: float) -> str:
    points, axes = f"its points stay {apart * 1000:.4g} mm apart", f"its axes stay {math.degrees(angle):.3g} degrees"
    if angle <= STRAIGHT:
        return points
    return f"{points}, and {axes} askew" if apart > 1e-6 else f"{axes} askew"
