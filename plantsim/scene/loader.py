"""Puts a scene together from its file and the files that it includes."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace
from math import hypot
from os import PathLike
from pathlib import Path
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.scene.changes import Change, Changes, changes_of, removal
from plantsim.scene.closing import close_loops
from plantsim.scene.document import Map, Place
from plantsim.scene.expansion import Expansion
from plantsim.scene.fields import as_map, entries, has_control, lower_keys, validate
from plantsim.scene.files import SceneFiles, find_scene, other_use
from plantsim.scene.gcode_section import laid_over
from plantsim.scene.loops import Loops
from plantsim.scene.model import METRES_PER_UNIT, Alias, DeviceSpec, Material, Scene, Scope
from plantsim.scene.nodes import NodeBuilder
from plantsim.scene.overrides import Overrides
from plantsim.scene.pairs import exempt_pairs, read_pairs
from plantsim.scene.schema import MAX_STEPS_PER_CYCLE, DeviceEntry, MaterialEntry, SceneEntry
from plantsim.scene.shapes import ShapeBuilder
from plantsim.scene.sources import Sources
from plantsim.scene.stations import read_stations
from plantsim.scene.tree import Tree, only_drawn
from plantsim.scene.use import Use, named_twice
from plantsim.scene.views import read_views
from plantsim.scene.visuals import VisualBuilder

MAX_INCLUDE_DEPTH = 16

# Filled in later, once for each copy of what they hold; a description is prose, and is never filled in.
_DEFERRED = (
    "parameters",
    "nodes",
    "loops",
    "devices",
    "changes",
    "device_changes",
    "loop_changes",
    "views",
    "description",
)
_WHOLE_SCENE = ("step", "cycle", "gravity", "seed", "shortcuts", "physics_engine", "controller", "gcode")


def load_scene(scene: str | PathLike[str], overrides: Mapping[str, Any] | None = None) -> Scene:
    """Load a scene by its path, or a bundled one by its name.

    `overrides` replaces values, in the units of the file: a parameter, `step`, `cycle`, `gravity`, `seed`,
    `shortcuts` or `physics_engine` by its name, and `DEVICE.SETTING`, `materials.NAME.KEY`, `nodes.NAME.KEY`,
    `loops.NAME.KEY`, `controller.KEY`, `gcode.KEY` or `robot.KEY`.
    """
    sources, path = Sources(), find_scene(Path(scene), str(scene))
    try:
        return _Loader(sources.spelling(path), Overrides(overrides or {}), sources).scene
    except InputError:
        if advice := other_use(path):
            raise InputError(f"this is no scene; {advice}", path) from None
        raise


def load_sources(sources: Sources, overrides: Mapping[str, Any]) -> Scene:
    """Load a scene from the files that another was loaded from."""
    return _Loader(next(iter(sources.files)), Overrides(overrides), replace(sources, placed=set())).scene


class _Loader:
    def __init__(self, path: Path, overrides: Overrides, sources: Sources) -> None:
        self.scene = Scene(path.stem, str(path), "mm", 0.001, 0.01, (0.0, 0.0, -9.81), {}, [], [], [], None, [])
        self._overrides = overrides
        self._warnings: dict[str, None] = {}
        self._files = SceneFiles(self._warn, sources)
        self._expansion = Expansion()
        shapes = ShapeBuilder(sources)
        builder, visuals = NodeBuilder(self._warn, shapes), VisualBuilder(shapes, self._expansion)
        self._tree = Tree(builder, visuals, self._expansion, overrides, self._warn, self._include)
        self._loops = Loops(self._expansion, overrides)
        self._removed_devices: set[str] = set()
        self._orphans: dict[Alias, str] = {}  # they go with their device, unless another takes its name
        self._exempt: list[tuple[Any, Place, Use]] = []
        self._devices: dict[str, DeviceSpec] = {}
        self._pairs: list[tuple[Any, Place, Scope]] = []
        self._stations: list[tuple[Map, Scope]] = []
        self.scene.timing_place = whole = Place(str(path))

        scope = Scope(0.001, self.scene.nodes)
        _, materials = self._file(path, Map(whole), Use(scope, {}, ChainMap({"steel": self._steel(scope)}), ()))
        self._tree.settle(self.scene.nodes)
        self.scene.steel = materials["steel"]
        self.scene.devices = [overrides.device(spec) for spec in self._devices.values()]
        self.scene.controller = overrides.controller(self.scene.controller)
        self.scene.gcode = overrides.section("gcode", self.scene.gcode)
        self.scene.robot = overrides.section("robot", self.scene.robot)
        overrides.check_all_used()
        self.scene.loops = self._loops.settle()
        if self.scene.loops:
            close_loops(self.scene, self._tree.with_start(), self._warn)
        free = sum(node.free for node in self.scene.nodes.values())
        self.scene.must_not_touch = read_pairs(self._pairs, free, self._warn)
        exempt_pairs(self._exempt, self._tree.chains)
        gone = {alias for alias, device in self._orphans.items() if device not in self._devices}
        self.scene.aliases = [alias for alias in self.scene.aliases if alias not in gone]
        self.scene.stations = read_stations(self._stations, self._devices, self._removed_devices - self._devices.keys())
        self.scene.warnings = list(self._warnings)
        self._check()
        self.scene.sources, sources.overrides = sources, overrides.values
        sources.loaded = {key: getattr(self.scene, key) for key in ("step", "cycle", "gravity", "seed")}

    def _steel(self, scope: Scope) -> Material:
        """Where no file defines it."""
        given = self._overrides.member("materials", "steel", Map(self.scene.timing_place))
        return Material(**dict(validate(MaterialEntry, given, scope, "steel")))

    def _warn(self, place: Place, message: str) -> None:
        self._warnings[str(place.error(message))] = None

    def _file(self, path: Path, arguments: Map, outer: Use) -> tuple[str, ChainMap[str, Material]]:
        """Returns the file's units and materials, for the file that builds on it."""
        document = self._files.read(path)
        is_main = outer.scope.root is None
        defaults = as_map(document.get("parameters"), document.place_of("parameters"), "parameters")
        overridden = self._overrides.parameters(defaults) if is_main else {}
        variables = self._expansion.parameters(defaults, arguments, overridden)
        head = self._expansion.fill(document.without(*_DEFERRED), document.place, variables)
        head = self._overrides.timing(head) if is_main else head
        entry = validate(SceneEntry, self._overrides.materials(head), outer.scope)
        own = {name: Material(**dict(material)) for name, material in (entry.materials or {}).items()}
        self.scene.materials += [(name, each, head["materials"].place_of(name)) for name, each in own.items()]
        chain = (*outer.chain, path)
        *defined, built_in = outer.materials.maps
        use = Use(outer.scope, variables, ChainMap(*defined, own, built_in), chain, bool(arguments or overridden))
        changes = Changes(document, outer.scope, variables, chain, self._expansion)
        use = replace(use, changes=(*outer.own, *outer.changes), own=(changes,) if changes else ())
        self.scene.amended |= bool(changes)
        for each in (changes, *use.changes) if entry.units or entry.include is None else ():
            each.take_units(entry.units or "mm")
        if entry.include is None and entry.with_ is not None:
            raise head.place_of("with").error("'with' needs an 'include'")
        units, materials = ("mm", use.materials) if entry.include is None else self._include(entry.include, head, use)
        units = self.scene.file_units[document.place.path] = entry.units or units
        use = replace(use, scope=replace(use.scope, metres=METRES_PER_UNIT[units]), materials=materials)
        if is_main:
            self._settle(entry, head, path, units)
        for key in (key for key in _WHOLE_SCENE if key in head and not is_main):
            self._warn(head.places[key], f"{key!r} has no effect in a file that is included by a node")
        for item, place in entries(document, "nodes"):
            self._tree.add(item, place, use.scope.root, use)
        for item, place in entries(document, "loops"):
            self._loops.add(item, place, use, use.scope.root in self._tree.removed)
        for item, place in entries(document, "devices"):
            self._device(item, place, use)
        changes.check_all_used()
        self._exempt += [(pair, place, use) for pair, place in entries(head, "no_contact")]
        self._pairs += [(pair, place, use.scope) for pair, place in entries(head, "must_not_touch")]
        self._aliases(as_map(entry.aliases, head.place_of("aliases"), "aliases"), use)
        self._stations.append((as_map(entry.stations, head.place_of("stations"), "stations"), use.scope))
        with only_drawn(document, "views", use, self._warn):
            self._views(document, use)
        return units, materials

    def _settle(self, entry: SceneEntry, head: Map, path: Path, units: str) -> None:
        """What holds for the whole scene. A file has the last word over the one it builds on."""
        scene = self.scene
        scene.name, scene.units = entry.name or path.stem, units
        scene.step, scene.cycle = entry.step or scene.step, entry.cycle or scene.cycle
        scene.gravity = entry.gravity or scene.gravity
        scene.seed = scene.seed if entry.seed is None else entry.seed
        scene.shortcuts = scene.shortcuts if entry.shortcuts is None else entry.shortcuts
        scene.physics_engine = entry.physics_engine or scene.physics_engine
        if entry.gravity and hypot(*entry.gravity) > 100:
            self._warn(head.places["gravity"], "gravity is over 10 g; it is in m/s², whatever 'units' says")
        if entry.step or entry.cycle:
            scene.timing_place = head.place_of("cycle" if entry.cycle else "step")
        if entry.controller is not None:
            controller = lower_keys(as_map(entry.controller, head.place_of("controller"), "controller"))
            controller.merge(scene.controller or controller)
            scene.controller = controller
        if entry.gcode is not None:
            scene.gcode = laid_over(as_map(entry.gcode, head.place_of("gcode"), "gcode"), scene.gcode)
        if entry.robot is not None:
            robot = lower_keys(as_map(entry.robot, head.place_of("robot"), "robot"))
            robot.merge(scene.robot or robot)
            scene.robot = robot

    def _include(self, name: str, source: Map, use: Use) -> tuple[str, ChainMap[str, Material]]:
        place = source.place_of("include")
        path = self._files.find(name, place)
        if path in use.chain:
            loop = [*use.chain[use.chain.index(path) :], path]
            raise place.error(f"the includes form a loop: {' -> '.join(each.name for each in loop)}")
        if len(use.chain) > MAX_INCLUDE_DEPTH:
            raise place.error(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
        try:
            return self._file(path, as_map(source.get("with"), source.places.get("with", place), "with"), use)
        except InputError as error:
            # The fault may be in what the user passed to a file that is not theirs.
            if len(use.chain) > 1 or error.path == place.path:
                raise
            raise InputError(f"{error.cause} (included from {place})", error.path, error.line) from None

    def _views(self, document: Map, use: Use) -> None:
        place = document.place_of("views")
        listed = self._expansion.fill(document.get("views"), place, use.variables)
        views = read_views(as_map(listed, place, "views"), use.scope)
        if use.scope.root is None:
            self.scene.views = views | self.scene.views  # for the order
        self.scene.views.update(views)

    def _device(self, item: Any, place: Place, use: Use) -> None:
        item = lower_keys(as_map(item, place, "a device"))
        if "children" in item:
            raise item.places["children"].error("a device has no children")
        for source in self._expansion.copies_in_place(item, use.variables, use.scope):
            settings = source.without("name", "type")
            entry = validate(DeviceEntry, source.without(*settings), use.scope, "device")
            name = use.scope.device_name(entry.name)
            if "." in name or name == "plant":
                raise source.place_of("name").error(f"a device's name has no dot in it, and is not 'plant': {name!r}")
            changes = changes_of("device", name, use.changes)
            if removal(changes) or use.scope.root in self._tree.removed:
                self._removed_devices.add(name)
                continue
            for change in changes:
                settings = self._changed(settings, change, use.scope)
            if first := self._devices.get(name):
                raise source.place_of("name").error(named_twice("device", name, first.place, source.place_of("type")))
            self._devices[name] = DeviceSpec(
                name, entry.type, settings, use.scope, source.place_of("type"), use.materials
            )

    def _changed(self, settings: Map, change: Change, scope: Scope) -> Map:
        """An empty value drops a setting."""
        keys = change.keys
        if keys and change.by.scope.metres != scope.metres:
            self._warn(
                keys.place, f"any length in this change is read in {scope.unit}, as the device's own file has it"
            )
        changed = settings.without(*keys)
        changed.merge(keys.without(*(key for key, value in keys.items() if value is None)))
        return changed

    def _aliases(self, aliases: Map, use: Use) -> None:
        scope = use.scope
        for name, signal in aliases.items():
            place = aliases.places[name]
            if not isinstance(signal, str) or not name.strip() or has_control(name):
                raise place.error(f"the alias {name[:60]!r} must be a name for a signal, as in 'Axis1_Set: x.setpoint'")
            device, dot, key = signal.rpartition(".")
            device = scope.device_name(device)
            self.scene.aliases.append(Alias(scope.prefix + name, device + dot + key, place))
            if use.changes and device in self._removed_devices:
                self._orphans[self.scene.aliases[-1]] = device

    def _check(self) -> None:
        steps = self.scene.cycle / self.scene.step
        if abs(steps - round(steps)) > 1e-6 or not 1 <= round(steps) <= MAX_STEPS_PER_CYCLE:
            raise self.scene.timing_place.error(
                f"the cycle ({self.scene.cycle:g} s) must be a whole number of steps ({self.scene.step:g} s), "
                f"from 1 to {MAX_STEPS_PER_CYCLE:,}"
            )
        for node in self.scene.nodes.values():
            if node.free and not any(each.inertial.mass > 0 for each in node.subtree()):
                raise node.place.error(f"the free node {node.name!r} needs 'shapes' or a 'mass'")
