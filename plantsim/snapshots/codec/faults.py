"""Faults as maps."""

from collections.abc import Iterable

from cnc_bridge.plant import Value
from plantsim.snapshots.codec.fields import Fields, Plain
from plantsim.snapshots.faults import Fault


def encode_faults(faults: Iterable[Fault]) -> list[Plain]:
    return [encode_fault(fault) for fault in faults]


def encode_fault(fault: Fault) -> Plain:
    return {"kind": fault.kind, "target": fault.target, "settings": dict(fault.settings)}


def decode_faults(fields: Fields) -> tuple[Fault, ...]:
    return tuple(map(decode_fault, fields.maps("faults")))


def decode_fault(fields: Fields) -> Fault:
    """Its kind may be one that a later release has added. Only a plant refuses that."""
    settings = fields.optional_map("settings")
    return Fault(
        fields.text("kind"),
        fields.optional_text("target") or "",
        {key: _value(settings, key) for key in settings.names()},
    )


def _value(settings: Fields, key: str) -> Value:
    value = settings.raw(key)
    if isinstance(value, bool):
        return value
    number = settings.number(key)
    return value if isinstance(value, int) else number
