"""Fills a scenario's parameters in, and applies the overrides that are its own and not its scene's."""

from collections.abc import Mapping
from typing import Any

from cnc_bridge.errors import unknown_name
from plantsim.scenarios.entry import Entry
from plantsim.scene.document import Map, Place, Seq
from plantsim.scene.expansion import Expansion
from plantsim.scene.expression import names_in
from plantsim.scene.fields import as_map
from plantsim.scene.overrides import Overrides

_KEYS = ("time_limit", "mode")


def filled_in(written: Entry, overrides: Mapping[str, Any]) -> tuple[Entry, dict[str, Any], dict[str, Any]]:
    """The scenario, its parameters, and the overrides that are left for the scene."""
    given, expansion = Overrides(overrides).values, Expansion()
    defaults = as_map(written.map.get("parameters"), written.place_of("parameters"), "parameters")
    body = written.map.without("parameters", "description")
    used = names_in(body) | names_in(defaults)
    for name in (name for name in defaults if name not in used):  # to vary it would change nothing
        hint = f"write ${name} where it belongs, or for the scene's own, put it under 'set'"
        raise defaults.places[name].error(f"the parameter {name[:60]!r} is not used; {hint}")
    own = {name: given.pop(name) for name in defaults if name in given}
    parameters = dict(expansion.parameters(defaults, Map(written.place), own))
    entry = Entry(expansion.fill(body, written.place, parameters), written.place, "a scenario")
    if "description" in written:
        entry.map.put("description", written["description"], written.place_of("description"))
    settings = as_map(entry.map.get("set"), entry.place_of("set"), "set").without(*given)
    entry.map.put("set", settings, entry.place_of("set"))
    for name in list(given):
        place = Place(f"override {name}")
        if name in _KEYS:
            entry.map.put(name, given.pop(name), place)
        elif name.startswith("faults."):
            _override_fault(entry, name, given.pop(name), place)
    return entry, parameters, given


def _override_fault(scenario: Entry, name: str, value: Any, place: Place) -> None:
    which, _, key = name.removeprefix("faults.").rpartition(".")
    if not which:
        raise place.error("write faults.NAME.KEY, or with the fault's number, faults.1.KEY")
    faults, known = Seq(scenario.place_of("faults")), dict[str, Map]()
    for number, (item, item_place) in enumerate(scenario.items("faults"), 1):
        fault = Entry(item, item_place, "a fault")
        faults.add(fault.map, item_place)
        known |= dict.fromkeys((str(number), *fault.names("name")), fault.map)
    if which not in known:
        raise place.error(unknown_name("fault", which, known))
    known[which].put(key.lower(), value, place)
    scenario.map.put("faults", faults, faults.place)
