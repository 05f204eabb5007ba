"""Puts the machine data together."""

from math import inf

from cnc_bridge.emulator.nc.machine import ROTARY, AxisData, Machine, ProbeData, SpindleData, Step, Steps
from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import device_of
from plantsim.devices.device import MAX_WIRE_NUMBER
from plantsim.nc_data.axes import read_axes
from plantsim.nc_data.plant import Offer, Side, with_device
from plantsim.nc_data.schema import ChangeEntry, SectionEntry, SpindleEntry
from plantsim.nc_data.steps import StepReader
from plantsim.scene.document import Map, Place
from plantsim.scene.fields import as_map, as_number, lower_keys
from plantsim.scene.model import Scene

_CHANGE_MARGIN = 30.0  # s that the CNC waits for a changer, beyond what that is known to take


def gcode_machine(scene: Scene) -> Machine:
    """Raises InputError, also if the scene has no axis that a program could move."""
    offer = Offer(scene)
    axes = read_axes(offer, offer.entry(SectionEntry, scene.gcode, Place(scene.path), "gcode")[1])
    if not axes:
        cause = "name the axis devices x, y, z, a, b or c, or map them, as in 'gcode: {axes: {x: DEVICE}}'"
        raise InputError(f"the scene has no axis for G-code to move: {cause}", scene.path)
    return machine_with(offer, axes)


def machine_with(offer: Offer, axes: tuple[AxisData, ...]) -> Machine:
    """A planned path has no axes of the CNC's, and needs all the rest."""
    entry, section = offer.entry(SectionEntry, offer.scene.gcode, Place(offer.scene.path), "gcode")
    device, spindle = _spindle(offer, section)
    probes = _probes(offer, entry.probe, section.place_of("probe"), device, axes)
    reader = StepReader(offer, list(probes), {f"{axis.device}.setpoint" for axis in axes})
    position, change = _tool_change(offer, section, reader, device, axes)
    numbers = [signal for signal in offer.signals["input"].values() if signal.type != "bool"]

    def coolant(name: str | None) -> str | None:
        return name and offer.signal(name, "input", section.place_of("coolant"), "gcode: coolant", True).name

    return Machine(
        axes,
        entry.tolerance * offer.mm(section.places["tolerance"]) if entry.tolerance else Machine.tolerance,
        entry.in_position_time,
        spindle,
        offer.own(device, "input", "line"),
        offer.own(device, "input", "rapid"),
        position,
        change,
        coolant(entry.coolant.mist),
        coolant(entry.coolant.flood),
        reader.m_codes(section),
        reader.steps(entry.program_stop, section.place_of("program_stop"), "gcode: program_stop", ""),
        entry.optional_stop,
        reader.steps(entry.after_alarm, section.place_of("after_alarm"), "gcode: after_alarm", ""),
        reader.lines(section, "outputs"),
        reader.lines(section, "inputs"),
        reader.lines(section, "analog_outputs"),
        reader.lines(section, "analog_inputs"),
        probes,
        {
            signal.name: (
                -MAX_WIRE_NUMBER if signal.minimum is None else signal.minimum,
                MAX_WIRE_NUMBER if signal.maximum is None else signal.maximum,
            )
            for signal in numbers
        },
        frozenset(signal.name for signal in numbers if signal.type == "int"),
        entry.stop_on_alarm,
        entry.dialect,
        entry.block_delete,
    )


def _spindle(offer: Offer, section: Map) -> tuple[str | None, SpindleData | None]:
    """Without an entry, the scene's only milling spindle, or else its only spindle."""
    place, value, subject = section.place_of("spindle"), section.get("spindle"), "gcode: spindle"
    if value is False:
        return None, None
    entry, given = offer.entry(SpindleEntry, with_device(value, place), place, subject)
    found = offer.of_type("milling_spindle") or offer.of_type("spindle")
    device = entry.device or (found[0] if len(found) == 1 and not entry.on else None)
    if device:
        offer.device(device, given.place_of("device"), subject)

    def signal(key: str, side: Side, *others: str) -> str | None:
        if name := getattr(entry, key):
            return offer.signal(name, side, given.places[key], f"{subject}: {key}", key != "speed").name
        return offer.own(device, side, key, *others)

    if not (on := signal("on", "input", "run")):
        if given:
            raise place.error(f"{subject}: name a 'device' that has the input 'on' or 'run', or give 'on' a signal")
        return None, None
    settings = offer.settings(device) if device in offer.of_type("milling_spindle") else None
    return device, SpindleData(
        on,
        signal("reverse", "input"),
        signal("speed", "input"),
        signal("at_speed", "output"),
        signal("stopped", "output"),
        offer.own(device, "output", "actual_speed"),
        settings.max_speed if settings else inf,
        settings.max_speed / settings.run_up if settings and settings.run_up else inf,
        entry.timeout,
    )


def _probes(
    offer: Offer, names: list[str] | None, place: Place, spindle: str | None, axes: tuple[AxisData, ...]
) -> dict[str, ProbeData]:
    """Without an entry, a probe in the spindle, or else the scene's only touch probe."""
    if names is None:
        found = [spindle] if spindle and offer.own(spindle, "output", "probe") else offer.of_type("touch_probe")
        names = found if len(found) == 1 else []
    probes = {}
    for name in names:
        if name not in offer.rig.devices:
            if "." not in name and name not in (alias.name for alias in offer.scene.aliases):
                raise place.error(f"gcode: probe: {unknown_name('device', name, offer.rig.devices)}")
            probes[name] = ProbeData(offer.signal(name, "output", place, "gcode: probe", True).name)
        elif signal := offer.own(name, "output", "probe"):
            travel, arm = offer.own(name, "output", "probe_travel"), offer.own(name, "input", "probing")
            probes[name] = ProbeData(signal, False, None, travel, offer.wire_mm, arm)
        elif offer.own(name, "output", "rises"):
            signal = next(each for each in offer.rig.switches if device_of(each) == name)
            latched = getattr(offer.settings(name), "latch", None)
            spec = next(spec for spec in offer.scene.devices if spec.name == name)
            letters = [a.letter for a in axes if latched and a.device in (spec.scope.device_name(latched), latched)]
            probes[name] = ProbeData(signal, True, letters[0] if letters else None)
        else:
            raise place.error(f"gcode: probe: {name!r} is no binary sensor; name one, or a signal")
    return probes


def _tool_change(
    offer: Offer, section: Map, reader: StepReader, spindle: str | None, axes: tuple[AxisData, ...]
) -> tuple[dict[str, float], Steps]:
    """A spindle that takes tool numbers changes its tool by a handshake, with Z at its reference."""
    subject = "gcode: tool_change"
    entry, given = offer.entry(ChangeEntry, section.get("tool_change"), section.place_of("tool_change"), subject)
    steps = reader.steps(entry.steps, given.place_of("steps"), subject, "T")
    order, answer = offer.own(spindle, "input", "tool"), offer.own(spindle, "output", "loaded_tool")
    if spindle and order and answer and "steps" not in given:
        wait = {answer: "T"} | ({busy: False} if (busy := offer.own(spindle, "output", "changing")) else {})
        timeout = getattr(offer.settings(spindle), "change_time", 0.0) + _CHANGE_MARGIN
        steps = (Step({order: "T"}, wait, timeout=timeout),)
    position = {
        axis.letter: axis.reference for axis in axes if axis.letter == "Z" and order and "position" not in given
    }
    places = lower_keys(as_map(entry.position, given.place_of("position"), f"{subject}: position"))
    letters = {axis.letter.lower(): axis for axis in axes}
    for key, value in places.items():
        place = places.places[key]
        if key not in letters:
            raise place.error(f"{subject}: position: {unknown_name('axis', key, letters)}")
        axis = letters[key]
        try:
            position[axis.letter] = at = as_number(value) * (1.0 if axis.letter in ROTARY else offer.mm(place))
        except ValueError as error:
            raise place.error(f"{subject}: position: {key} {error}") from None
        if not axis.limits[0] <= at <= axis.limits[1]:
            reach = f"from {axis.limits[0]:g} to {axis.limits[1]:g} {axis.unit}"
            raise place.error(f"{subject}: position: axis {axis.letter} goes only {reach}")
    return position, (*steps, Step(time=entry.time)) if entry.time else steps
