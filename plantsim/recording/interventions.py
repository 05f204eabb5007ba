"""Forces, releases, faults, partial halts, eased setpoints and alarms from outside, as messages."""

from dataclasses import asdict

from plantsim.recording.format import parse, text
from plantsim.recording.state import checked_values
from plantsim.snapshots.actions import Clear, Ease, Force, Inject, Intervention, OutsideAlarm, PartialHalt, Release
from plantsim.snapshots.codec import Fields
from plantsim.snapshots.codec.faults import decode_fault

_ACTIONS = {
    Force: "force",
    Release: "release",
    PartialHalt: "halt",
    OutsideAlarm: "alarm",
    Ease: "ease",
    Inject: "inject",
    Clear: "clear",
}


def encode_intervention(intervention: Intervention) -> bytes:
    return text({"action": _ACTIONS[type(intervention)], **asdict(intervention)})


def decode_intervention(data: bytes) -> Intervention | None:
    """None for one that a later release has added."""
    fields = Fields(parse(data), "intervention")
    match fields.text("action"):
        case "force":
            signal = fields.text("signal")
            return Force(signal, checked_values({signal: fields.raw("value")})[signal])
        case "release":
            return Release(fields.text("signal"))
        case "halt":
            return PartialHalt(fields.texts("spare"))
        case "alarm":
            return OutsideAlarm(fields.text("kind"), fields.text("message"))
        case "ease":
            return Ease(fields.texts("inputs"))
        case "inject":
            return Inject(decode_fault(fields.map("fault")))
        case "clear":
            return Clear(decode_fault(fields.map("fault")))
    return None
