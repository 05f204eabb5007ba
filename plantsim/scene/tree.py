"""Builds a scene's tree of nodes from the entries of its files, with the changes that other files make to them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.geometry.transform import IDENTITY, Array, Transform, inverse
from plantsim.scene.amended import Amended
from plantsim.scene.balls import unfold_balls
from plantsim.scene.changes import Change, changes_of, removal
from plantsim.scene.document import Map, Place, Warn
from plantsim.scene.expansion import Expansion
from plantsim.scene.expression import names_in
from plantsim.scene.fields import as_map, as_name, entries, lower_keys
from plantsim.scene.joints import Joints
from plantsim.scene.model import Node, Visual
from plantsim.scene.nodes import NodeBuilder
from plantsim.scene.overrides import Overrides
from plantsim.scene.scenery import Scenery, is_scenery
from plantsim.scene.schema import NodeEntry
from plantsim.scene.use import Use, named_twice
from plantsim.scene.visuals import VisualBuilder

MAX_TREE_DEPTH = 64
_KEPT_OF_REMOVED = ("name", "position", "rotation", "frame", "material", "color", "include")  # for what is taken off it


class Tree:
    def __init__(
        self,
        builder: NodeBuilder,
        visuals: VisualBuilder,
        expansion: Expansion,
        overrides: Overrides,
        warn: Warn,
        include: Callable[[str, Map, Use], object],
    ) -> None:
        self._builder, self._visuals, self._expansion, self._overrides = builder, visuals, expansion, overrides
        self._warn, self._include = warn, include
        self._scenery, self._joints = Scenery(), Joints(warn)
        self.removed: dict[Node, Place] = {}  # with the change that removes each, or a node above it
        self.chains: dict[Node, tuple[Path, ...]] = {}  # each node's file, after those that include it
        self._rehung: dict[Node, Change] = {}
        self._in_world: dict[Node, Transform] = {}  # the poses of those with `frame: world`

    def add(self, item: Any, place: Place, parent: Node | None, use: Use) -> None:
        item = lower_keys(as_map(item, place, "a node"))
        for source, variables, shift in self._expansion.copies(item.without("visual"), use.variables, use.scope):
            self._add_copy(item, source, shift, parent, replace(use, variables=variables), use)

    def _add_copy(self, item: Map, source: Map, shift: Array, parent: Node | None, use: Use, file: Use) -> None:
        scope, name = use.scope, f"{use.scope.prefix}{source.get('name')}"
        subject = f"node {source['name'][:60]!r}" if isinstance(source.get("name"), str) else "node"
        changes = changes_of("node", name, use.changes)
        rehung = next((change for change in reversed(changes) if "parent" in change.keys), None)
        removed = removal(changes) or (self.removed.get(parent) if parent and not rehung else None)
        amended = Amended(source, scope, subject, changes)
        source = self._overrides.node(name, amended.source)
        entry = amended.entry(source)
        if removed:
            entry = NodeEntry.model_construct(**{key: getattr(entry, key) for key in _KEPT_OF_REMOVED})
            source = source.without("shapes", "collision")
        node = self._builder.build(entry, source, parent, scope, use.materials, shift, amended.scopes)
        if _depth(node) > MAX_TREE_DEPTH:
            raise item.place.error(f"nodes are nested more than {MAX_TREE_DEPTH} deep")
        if removed:
            self.removed[node] = removed
            scope.remove(node, removed)
        else:
            scopes = (amended.scope_of(key) for key in ("joint", "joint.frame", "joint.follows"))
            self._joints.add(node, entry.joint, source.place_of("joint"), scope, *scopes)
            self._draw(node, item, use, subject, changes)
            node.scenery = is_scenery(node, item) and not any("children" in change.item for change in changes)
            self._enter(node, source, use)
            self.chains[node] = use.chain
            if entry.frame == "world":
                self._in_world[node] = (parent.node_to_world if parent else IDENTITY) @ node.node_to_parent
            if rehung:
                self._rehung[node] = rehung
        if entry.include is not None:
            self._include(entry.include, source, replace(file, scope=scope.below(node)))
        for child, place in entries(item, "children"):
            self.add(child, place, node, use)
        for change in changes:
            by, outer = change.by, use.changes[use.changes.index(change.by) + 1 :]
            for child, place in entries(change.item, "children"):
                self.add(child, place, node, Use(by.scope, by.variables, use.materials, by.chain, False, outer, (by,)))

    def _draw(self, node: Node, item: Map, use: Use, subject: str, changes: list[Change]) -> None:
        drawn = next((change for change in reversed(changes) if "visual" in change.item), None)
        if not drawn and "visual" in item:
            with only_drawn(item, "visual", use, self._warn):
                visual = self._visuals.build(item, use.variables, use.scope, subject)
                node.visual = node.visual if visual is None else visual
        if node.visual and any(change.keys.get("color") for change in changes):  # an import's own would hide it
            node.visual = tuple(Visual(each.shape) for each in node.visual)
        if drawn:
            visual = self._visuals.build(drawn.item, drawn.by.variables, drawn.by.scope, subject)
            node.visual = node.visual if visual is None else visual

    def _enter(self, node: Node, source: Map, use: Use) -> None:
        if first := self._scenery.rival(node, use.scope.outermost.nodes):
            raise source.place_of("name").error(named_twice("node", node.name, first.place, source.place))
        if node.scenery:
            self._scenery.add(node, use.scope)
        else:
            use.scope.add(node)
        if node.parent:
            node.parent.children.append(node)

    def settle(self, nodes: dict[str, Node]) -> None:
        """Once all files are read. `nodes` are the scene's."""
        self._scenery.name_all(nodes)
        if self._rehung:
            self._rehang(nodes)
        if self._joints.settle(nodes) or self._rehung:  # the joints above a node may now start elsewhere
            for node in nodes.values():
                if node in self._in_world:
                    to_parent = inverse(node.parent.node_to_world) if node.parent else IDENTITY
                    node.node_to_parent = to_parent @ self._in_world[node]
        self.chains |= {swing: self.chains[node] for swing, node in unfold_balls(nodes).items()}

    def with_start(self) -> list[Node]:
        """Those whose joints are given a `start`."""
        return self._joints.with_start()

    def _rehang(self, nodes: dict[str, Node]) -> None:
        poses = {node: node.assembled for node in self._rehung}
        parents = {node: _new_parent(node, change) for node, change in self._rehung.items()}
        to_parents = {
            node: inverse(new.assembled) @ poses[node] if new else poses[node] for node, new in parents.items()
        }
        for old in {node.parent for node in parents if node.parent}:
            old.children = [child for child in old.children if child not in parents]
        for node, parent in parents.items():
            node.parent, node.node_to_parent = parent, to_parents[node]
            if parent:
                parent.children.append(node)
                parent.scenery = False
        ordered: dict[Node, None] = {}
        for node in nodes.values():
            ordered |= dict.fromkeys(reversed(self._lineage(node)))
        nodes.clear()
        nodes |= {node.name: node for node in ordered}

    def _lineage(self, node: Node) -> list[Node]:
        """The node and all above it."""
        line = [node]
        while (parent := line[-1].parent) and parent not in line and len(line) < MAX_TREE_DEPTH:
            line.append(parent)
        if parent is None:
            return line
        if parent in line:
            line = line[line.index(parent) :]
            cause = f"nodes hang on each other in a loop: {' -> '.join(each.name for each in (*line, parent))}"
        else:
            cause = f"nodes are nested more than {MAX_TREE_DEPTH} deep"
        raise next(self._rehung[each] for each in line if each in self._rehung).keys.places["parent"].error(cause)


def _new_parent(node: Node, change: Change) -> Node | None:
    name, scope = change.keys["parent"], change.by.scope
    try:
        if name == "world" and "world" not in scope.nodes:
            return scope.root
        return scope.node(as_name(name))
    except ValueError as error:
        raise change.keys.places["parent"].error(f"node {node.name!r}: parent: {error}") from None


@contextmanager
def only_drawn(source: Map, key: str, use: Use, warn: Warn) -> Iterator[None]:
    """A file may gain detail later, and must still take all the parameters that it took without."""
    try:
        yield
    except InputError as error:
        if not use.adapted or names_in(source[key]).isdisjoint(use.variables):
            raise
        warn(
            Place(str(error.path), error.line),
            f"{key!r} is left out, since it does not fit the parameters: {error.cause}",
        )


def _depth(node: Node) -> int:
    return 1 + _depth(node.parent) if node.parent else 1
