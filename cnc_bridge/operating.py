"""Requests that need neither control nor a name: `ping`, `force` and `release`."""

from collections.abc import Callable
from dataclasses import asdict

from cnc_bridge import fields
from cnc_bridge.control import Control
from cnc_bridge.plant import Forcible, Value
from cnc_bridge.protocol import VERSION, BridgeError, Message
from cnc_bridge.shared import SharedPlant

OPERATOR_REQUESTS = ("ping", "force", "release")


def check_operation(plant: SharedPlant, control: Control, request: Message) -> Callable[[], Message]:
    """Refuse the request, or return what carries it out."""
    if "version" in request:
        fields.check_version(request)
    if request["type"] == "ping":
        return _check_ping(plant, control, request)
    target = plant.plant
    if not isinstance(target, Forcible):
        raise BridgeError("not_supported", "this plant's signals cannot be forced")
    forcing: dict[str, Value] = {}
    releasing: list[str] = []
    if request["type"] == "force":
        forcing = plant.signals.check_any(fields.changes(request))
    elif (names := request.get("names")) is None:
        releasing = list(target.forced)
    else:
        releasing = list(plant.signals.subscription(names, "names").values())

    def act() -> Message:
        for name, value in forcing.items():
            target.force(name, value)
            control.notify(f"{name} is forced to {str(value).lower()}")
        for name in releasing:
            if name in target.forced:
                target.release(name)
                control.notify(f"{name} is released")
        plant.tell()
        return {"type": "forced", "seq": request.get("seq"), "forced": dict(target.forced)}

    return act


def _check_ping(plant: SharedPlant, control: Control, request: Message) -> Callable[[], Message]:
    described = plant.describe() if fields.flag(request, "describe", False) else {}
    asked = None if request.get("read") is None else plant.signals.subscription(request["read"], "read")

    def pong() -> Message:
        head = {"type": "pong", "seq": request.get("seq"), "version": VERSION, "cycle": plant.cycle, "time": plant.time}
        read = {} if asked is None else {"values": {each: plant.values[name] for each, name in asked.items()}}
        more = {"timing": asdict(control.timing), "unforced": dict(plant.unforced)}
        return head | more | control.status() | described | read

    return pong
