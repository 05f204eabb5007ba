"""Turns the joints that close loops into a scene's loops, and leaves only as many axes as there are freedoms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from cnc_bridge.errors import InputError
from plantsim.geometry.transform import IDENTITY, along, apply, inverse, vector
from plantsim.importers.model import Closure, Link, Model, Note
from plantsim.importers.writing.nodes import Line, length
from plantsim.importers.writing.sizes import bare_joint
from plantsim.importers.writing.yaml_text import fixed, flow, row, text
from plantsim.scene.document import Place
from plantsim.scene.model import Loop, Node

_NOWHERE = Place("")
_SHARE = 0.1  # of the linkage's motion, below which a joint is too near its dead point to be a good drive


@dataclass(frozen=True)
class Tied:
    model: Model
    loops: list[Loop]  # between nodes that have the links' names
    rates: dict[str, dict[str, float]]  # for each driven link of a loop: how far it moves the undriven, at the start


def tie(model: Model) -> Tied:
    """A loop that a scene would refuse is left out, with a warning."""
    if not model.closures:
        return Tied(model, [], {})
    from plantsim.linkage import check_drives, choose_drives, linkages, rates

    links = {link.name: link for link in model.links}
    nodes: dict[str, Node] = {}
    for link in model.links:
        _add(link, nodes)
    closure_of = {loop: each for each in model.closures for loop in _loops(each, links, nodes)}
    kept: list[Loop] = []
    driving: dict[str, dict[str, float]] = {}
    notes = list(model.notes)
    for linkage in linkages(closure_of, nodes):
        closures = dict.fromkeys(closure_of[loop] for loop in linkage.loops)
        usable = [node for node in linkage.joints if (joint := links[node.name].joint) and joint.driven]
        drives = choose_drives(linkage, {node: _rank(node) for node in usable}, _SHARE)
        try:
            check_drives(linkage, {node: node.name for node in drives})
        except InputError:
            cause = "it is locked, or exported in a singular pose such as a dead point"
            said = f"its loop is left out, and open: {cause}; move the assembly a little and export it again"
            notes += [Note(each.second, said, True, each.line) for each in closures]
            continue
        kept += linkage.loops
        moved = rates(linkage, [linkage.column[node] for node in drives])
        passive = [node for node in linkage.joints if node not in drives]
        for node, column in zip(drives, moved.T, strict=True):
            driving[node.name] = {each.name: float(column[linkage.column[each]]) for each in passive}
            notes.append(
                Note(node.name, "the file does not say which joints of a loop are driven; this one has an axis")
            )
        for link in (links[node.name] for node in passive):
            assert link.joint
            links[link.name] = replace(link, joint=replace(link.joint, driven=False))
    needed = {link.name for link in model.links}
    needed |= {node.name for loop in kept for node in (loop.first, *loop.first.mounts())}
    used = tuple(link for name, link in links.items() if name in needed)
    return Tied(replace(model, links=used, notes=tuple(notes)), kept, driving)


def _rank(node: Node) -> tuple[bool, int, bool]:
    """First a slide on a moving link, which is likely a cylinder; then those nearest to the ground, hinges first."""
    slides = bool(node.joint and node.joint.type == "prismatic")
    depth = sum(mount.joint is not None for mount in node.mounts())
    return not (slides and depth), depth, slides


def _add(link: Link, nodes: dict[str, Node]) -> Node:
    joint = bare_joint(link.joint) if link.joint else None
    nodes[link.name] = Node(link.name, nodes[link.parent] if link.parent else None, link.to_parent, _NOWHERE, joint)
    return nodes[link.name]


def _loops(closure: Closure, links: dict[str, Link], nodes: dict[str, Node]) -> Iterator[Loop]:
    """All but the last hinge of a row of simple joints become links without mass. Two crossed hinges hold a slide."""
    first, second, last = nodes[closure.first], nodes[closure.second], closure.steps[-1]
    to_second = inverse(second.assembled) @ first.assembled
    is_ball, turns = closure.kind == "ball", last.type == "revolute"
    for step in () if is_ball else closure.steps[: -1 if turns else None]:
        name = f"{closure.second}_loop"
        while name in links:
            name += "_"
        links[name] = Link(name, first.name, IDENTITY, replace(step, driven=False))
        first = _add(links[name], nodes)
    at = _centre(closure) if is_ball else last.at
    for axis in [last.axis] if turns else map(vector, along(last.axis)[:3, :2].T):
        to, other_axis = vector(apply(to_second, at)), vector(to_second[:3, :3] @ axis)
        yield Loop(last.name, "ball" if is_ball else "hinge", first, second, at, to, axis, other_axis, _NOWHERE)


def _centre(closure: Closure) -> tuple[float, float, float]:
    """Where the axes of its hinges meet."""
    squares = [np.eye(3) - np.outer(step.axis, step.axis) for step in closure.steps]
    points = [square @ step.at for square, step in zip(squares, closure.steps, strict=True)]
    return vector(np.linalg.solve(np.sum(squares, axis=0), np.sum(points, axis=0)))


def loop_lines(loops: list[Loop], names: Mapping[str, str]) -> Iterator[Line]:
    """Each is named after the nodes that it joins."""
    taken: set[str] = set()
    for loop in loops:
        ends = [names[loop.first.name], names[loop.second.name]]
        name = f"{ends[0][:90]}_{ends[1][:90]}"
        while name in taken:
            name += "_"
        taken.add(name)
        keys = {"name": text(name), "type": loop.type, "between": row(map(text, ends)), "at": row(map(length, loop.at))}
        keys |= {"axis": row(fixed(each, 12) for each in loop.axis)} if loop.type == "hinge" else {}
        yield f"  - {flow(keys)}", loop.second.name
