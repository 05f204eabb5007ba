"""The clock, the hand, forces and faults across the private link, from both ends. No server takes these messages."""

import math
from collections.abc import Callable

from cnc_bridge.plant import Value
from cnc_bridge.protocol import Message
from plantsim.snapshots.codec import Fields
from plantsim.snapshots.codec.faults import decode_fault, encode_fault
from plantsim.snapshots.faults import Fault
from plantsim.snapshots.source import SPEEDS, Clock, Forcer, Hand, JogAxis

Post = Callable[[Message], None]


def describe_controls(clock: Clock | None, hand: Hand | None) -> Message:
    """Further keys of the greeting."""
    message: Message = {"forcing": True}
    if clock:
        message["clock"] = _pace(clock.paused, clock.speed)
    if hand:
        message["hand"] = {"axes": [vars(axis) for axis in hand.axes]}
    return message


def obey(message: Fields, clock: Clock | None, hand: Hand | None, forcer: Forcer) -> None:
    """Raises DecodeError. The hand checks its own arguments, since they are what the user has typed."""
    match message.text("type"):
        case "clock" if clock:
            clock.set(paused=message.flag("paused"), speed=_speed(message))
        case "step" if clock:
            clock.step(min(message.count("cycles"), 1_000_000))
        case "write" if hand:
            hand.write(message.text("signal"), message.raw("value"))
        case "jog" if hand:
            hand.jog(message.text("device"), message.raw("share"))
        case "move" if hand:
            hand.move(message.text("device"), message.raw("position"), message.raw("share"))
        case "reset" if hand:
            hand.reset()
        case "force":
            forcer.force(message.text("signal"), message.raw("value"))
        case "release":
            forcer.release(message.optional_text("signal"))
        case "inject":
            forcer.inject(decode_fault(message.map("fault")))
        case "clear":
            forcer.clear(decode_fault(message.map("fault")) if "fault" in message else None)
        case _:
            raise message.error("is not one that this plant takes", "type")


def _pace(paused: bool, speed: float) -> Message:
    return {"paused": bool(paused), "speed": None if speed == math.inf else speed}


def _speed(fields: Fields) -> float:
    return fields.number("speed", 1e-9) if "speed" in fields else math.inf


class RemoteClock(Clock):
    """Only this viewer sets the plant's clock, so it need not ask what that is."""

    def __init__(self, start: Fields, post: Post) -> None:
        self.paused, self.speed, self._post = start.flag("paused"), _speed(start), post

    def set(self, *, paused: bool, speed: float) -> None:
        self.paused, self.speed = paused, max(SPEEDS[0], speed)
        self._post({"type": "clock", **_pace(self.paused, self.speed)})

    def step(self, cycles: int = 1) -> None:
        self.paused = True
        self._post({"type": "step", "cycles": max(cycles, 0)})


class RemoteHand(Hand):
    def __init__(self, hand: Fields, post: Post) -> None:
        self.axes, self._post = tuple(map(_decode_axis, hand.maps("axes"))), post

    def write(self, signal: str, value: Value) -> None:
        self._post({"type": "write", "signal": signal, "value": packable(value)})

    def jog(self, device: str, share: float) -> None:
        self._post({"type": "jog", "device": device, "share": float(share)})

    def move(self, device: str, position: float, share: float) -> None:
        self._post({"type": "move", "device": device, "position": float(position), "share": float(share)})

    def reset(self) -> None:
        self._post({"type": "reset"})


class RemoteForcer(Forcer):
    def __init__(self, post: Post) -> None:
        self._post = post

    def force(self, signal: str, value: Value) -> None:
        self._post({"type": "force", "signal": signal, "value": packable(value)})

    def release(self, signal: str | None) -> None:
        self._post({"type": "release", "signal": signal})

    def inject(self, fault: Fault) -> None:
        self._post({"type": "inject", "fault": encode_fault(fault)})

    def clear(self, fault: Fault | None) -> None:
        self._post({"type": "clear", "fault": fault and encode_fault(fault)})


def packable(value: Value) -> Value:
    """A whole number that is too big for msgpack becomes one that the plant will refuse."""
    return math.inf if type(value) is int and not -(2**63) <= value < 2**64 else value


def _decode_axis(fields: Fields) -> JogAxis:
    limits = fields.numbers("limits", 2) if "limits" in fields else None
    return JogAxis(
        fields.text("device"),
        fields.text("position"),
        (limits[0], limits[1]) if limits else None,
        fields.number("max_velocity", 0),
    )
