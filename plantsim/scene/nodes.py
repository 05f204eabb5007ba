"""Turns one node entry into a node."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cnc_bridge.errors import unknown_name
from plantsim.fitting import Demand, Fit, Fitter
from plantsim.geometry.compound import overlaps
from plantsim.geometry.convex import Shape
from plantsim.geometry.mesh import Mesh
from plantsim.geometry.transform import Array, inverse, pose, translation
from plantsim.scene.document import Map, Warn
from plantsim.scene.fields import entries, lower_keys
from plantsim.scene.model import Material, Node, Scope
from plantsim.scene.schema import FittingEntry, NodeEntry, ShapeEntry, inertia_tensor
from plantsim.scene.shapes import ShapeBuilder
from plantsim.scene.visuals import own_colors

MAX_OVERLAPS = 10_000
_HOLLOW = 0.8  # a mesh that fills less of its hull than this collides noticeably unlike it looks


class NodeBuilder:
    def __init__(self, warn: Warn, shape_builder: ShapeBuilder) -> None:
        self._warn = warn
        self._shape_builder = shape_builder
        self._fitter = Fitter()

    def build(
        self,
        entry: NodeEntry,
        source: Map,
        parent: Node | None,
        scope: Scope,
        materials: Mapping[str, Material],
        shift: Array,
        scopes: Mapping[str, Scope],
    ) -> Node:
        """`source` is the map that `entry` was read from, and `shift` the offset of this copy of a repeated node.

        `scopes` has those of the keys that another file has changed.
        """
        name = scope.prefix + entry.name
        material = parent.material if parent and not entry.material else _material(entry, source, materials)
        listed = entry.collision if isinstance(entry.collision, list) else None
        shapes = self._shapes(
            entry.shapes, source, "shapes", scopes.get("shapes", scope), not isinstance(entry.collision, FittingEntry)
        )
        colliding = (
            shapes if listed is None else self._shapes(listed, source, "collision", scopes.get("collision", scope))
        )
        weighed = shapes or colliding
        if math.comb(len(weighed), 2) > MAX_OVERLAPS and overlaps(weighed) > MAX_OVERLAPS:
            raise source.place.error(f"over {MAX_OVERLAPS:,} pairs of this node's shapes overlap; split the node")
        fit = self._fit(entry.collision, shapes, source, name) if isinstance(entry.collision, FittingEntry) else None
        if fit:
            colliding = fit.shapes
            shapes = weighed = shapes if fit.closed else tuple(map(_with_hull, shapes))
        node = Node(
            name,
            parent,
            translation(shift) @ pose(entry.position, entry.rotation),
            source.place,
            free=entry.free,
            material=material,
            shapes=shapes,
            collision=tuple(convex for shape in colliding for convex in shape.convexes()),
            contact=entry.contact,
            color=entry.color or (parent.color if parent else None),
            given_mass=entry.mass,
            given_centre=None if entry.centre is None else np.array(entry.centre),
            given_inertia=None if entry.inertia is None else inertia_tensor(entry.inertia),
            visual=own_colors(entry.shapes or listed or [], weighed),
            fit=fit,
        )
        if entry.frame == "world" and parent:
            node.node_to_parent = inverse(parent.node_to_world) @ node.node_to_parent
        if fit:
            self._check_fit(node, fit, scope)
        else:
            self._check_meshes(node, colliding)
        return node

    def _shapes(
        self, listed: list[ShapeEntry] | None, source: Map, key: str, scope: Scope, colliding: bool = True
    ) -> tuple[Shape, ...]:
        return tuple(
            self._shape_builder.build(entry, item, scope.metres, colliding)
            for entry, (item, _) in zip(listed or [], entries(source, key), strict=True)
        )

    def _fit(self, entry: FittingEntry, shapes: tuple[Shape, ...], source: Map, name: str) -> Fit | None:
        try:
            demand = Demand(entry.tolerance, entry.max_shapes)
            return self._fitter.fit(shapes, demand, self._shape_builder.bundles.values())
        except ValueError as error:
            raise lower_keys(source).place_of("collision").error(f"node {name!r}: {error}") from None

    def _check_fit(self, node: Node, fit: Fit, scope: Scope) -> None:
        def length(metres: float) -> str:
            return f"{float(f'{metres / scope.metres:.3g}'):g} {scope.unit}"

        shapes = f"the collision shapes of {node.name!r} ({len(fit.shapes)})"
        if not fit.met:
            how = "stand out of its mesh" if fit.excess >= fit.uncovered else "fall short of its mesh"
            missed = f"by up to {length(fit.error)}, where the tolerance is {length(fit.tolerance)}"
            self._warn(node.place, f"{shapes} {how} {missed}; raise 'max_shapes' or 'tolerance' under 'collision'")
        elif not fit.flats_exact:
            over = f"stand up to {length(fit.over_flats)} over a flat face"
            self._warn(node.place, f"{shapes} {over}; if parts lie on it, raise 'max_shapes' under 'collision'")
        if not fit.closed and node.given_mass is None:
            cause = f"a mesh of {node.name!r} is not closed, so it weighs as much as its collision shapes"
            self._warn(node.place, f"{cause}; give a 'mass'")

    def _check_meshes(self, node: Node, colliding: tuple[Shape, ...]) -> None:
        for mesh in (shape.data for shape in colliding if isinstance(shape, Mesh)):
            if mesh.hull is None:
                self._warn(node.place, "a flat mesh collides with nothing; give the node 'collision' shapes")
            elif mesh.enclosed is not None and mesh.enclosed.volume() < _HOLLOW * mesh.hull_volume:
                cause = "a mesh collides as its convex hull, which fills in its openings"
                self._warn(node.place, f"{cause}; 'collision: auto' keeps them open")
        is_open = any(isinstance(shape, Mesh) and shape.data.enclosed is None for shape in node.shapes or colliding)
        if is_open and node.given_mass is None:
            self._warn(node.place, "a mesh is not closed, so it weighs as much as its convex hull; give a 'mass'")


def _with_hull(shape: Shape) -> Shape:
    """Tools cut an open mesh as its hull."""
    if not isinstance(shape, Mesh):
        return shape
    return replace(shape, data=shape.data.with_hull)


def _material(entry: NodeEntry, source: Map, materials: Mapping[str, Material]) -> Material:
    name = entry.material or "steel"
    if name not in materials:
        raise source.place_of("material").error(unknown_name("material", name, materials))
    return materials[name]
