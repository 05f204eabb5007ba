"""The topics of a recording, with the JSON Schemas by which other tools plot them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cnc_bridge.plant import SignalInfo, device_of
from plantsim.recording.format import FIRST_DEVICE, Channel
from plantsim.snapshots.codec import Plain
from plantsim.snapshots.layout import Layout

_TYPES = {"bool": "boolean", "int": "integer", "float": "number"}
_NUMBER, _TEXT, _FLAG = {"type": "number"}, {"type": "string"}, {"type": "boolean"}
_TEXTS = {"type": "array", "items": _TEXT}


@dataclass(frozen=True)
class Topic:
    channel: int
    name: str
    schema: Plain
    signals: dict[str, str]  # by field; empty unless it is a device's


def _object(**properties: Plain) -> Plain:
    """Lichtblick refuses an object without `properties`, even one whose keys are not known beforehand."""
    return {"type": "object", "properties": properties}


def device_topics(layout: Layout) -> list[Topic]:
    devices: dict[str, list[SignalInfo]] = {}
    for signal in (*layout.inputs, *layout.outputs):
        devices.setdefault(device_of(signal.name), []).append(signal)
    topics = []
    for channel, (name, signals) in enumerate(zip(_plain_names(devices), devices.values(), strict=True), FIRST_DEVICE):
        fields = dict(zip(_plain_names(each.name.rpartition(".")[2] for each in signals), signals, strict=True))
        schema = _object(**{field: _describe(signal) for field, signal in fields.items()})
        topics.append(Topic(channel, f"/signals/{name}", schema, {field: each.name for field, each in fields.items()}))
    return topics


def _describe(signal: SignalInfo) -> Plain:
    return {"type": _TYPES[signal.type], "title": signal.name, "description": signal.unit}


def _plain_names(names: Iterable[str]) -> list[str]:
    """Dots, slashes, brackets and blanks mean something in the tools' paths. A name without any stays as it is."""
    wanted = [(name, re.sub(r"[^A-Za-z0-9_-]", "_", name) or "_") for name in names]
    taken = {plain: 1 for name, plain in wanted if name == plain}
    chosen = []
    for name, plain in wanted:
        unique = plain
        while name != plain and unique in taken:
            taken[plain] += 1
            unique = f"{plain}_{taken[plain]}"
        taken.setdefault(unique, 1)
        chosen.append(unique)
    return chosen


def plant_topics(layout: Layout) -> list[Topic]:
    joints = _object(**{body.name: _NUMBER for body in layout.bodies if body.joint})
    numbers = {"type": "array", "items": _NUMBER}
    motion = _object(
        joints=joints,
        parts=_object(),
        colliding=_TEXTS,
        unforced=_object(),
        faults={"type": "array"},
        at_device=_object(),
        reset_at=_NUMBER,
        **({"sweeps": numbers} if layout.mill else {}),
        **({"place": numbers} if layout.program else {}),
    )
    contact = _object(part=_TEXT, other=_TEXT, point=numbers, force=numbers)
    alarm = _object(elapsed=_NUMBER, time=_NUMBER, kind=_TEXT, message=_TEXT, nodes=_TEXTS, plant=_FLAG)
    intervention = _object(action=_TEXT, signal=_TEXT, spare=_TEXTS, kind=_TEXT, message=_TEXT)
    return [
        Topic(Channel.KEY, "/plantsim/key", motion, {}),
        Topic(Channel.MOTION, "/plantsim/motion", motion, {}),
        Topic(Channel.CONTACTS, "/plantsim/contacts", _object(contacts={"type": "array", "items": contact}), {}),
        Topic(Channel.CONTROLLER, "/controller", _object(action=_TEXT, values=_object()), {}),
        Topic(Channel.ALARMS, "/alarms", alarm, {}),
        Topic(Channel.CLOCK, "/plantsim/clock", _object(elapsed=_NUMBER, time=_NUMBER), {}),
        Topic(Channel.GAPS, "/gaps", _object(start=_NUMBER, end=_NUMBER), {}),
        Topic(Channel.INTERVENTIONS, "/interventions", intervention, {}),
    ]
