"""Requests that need neither control nor a name: `ping`, `force`, `release`, `inject` and `clear`."""

from collections.abc import Callable
from dataclasses import asdict

from cnc_bridge import fields
from cnc_bridge.control import Control
from cnc_bridge.errors import InputError
from cnc_bridge.plant import Fallible, Forcible, Value
from cnc_bridge.protocol import VERSION, BridgeError, Message
from cnc_bridge.shared import SharedPlant

OPERATOR_REQUESTS = ("ping", "force", "release", "inject", "clear")


def check_operation(plant: SharedPlant, control: Control, request: Message) -> Callable[[], Message]:
    """Refuse the request, or return what carries it out."""
    if "version" in request:
        fields.check_version(request)
    if request["type"] == "ping":
        return _check_ping(plant, control, request)
    if request["type"] in ("inject", "clear"):
        return _check_fault(plant, control, request)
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


def _check_fault(plant: SharedPlant, control: Control, request: Message) -> Callable[[], Message]:
    target = plant.plant
    if not isinstance(target, Fallible):
        raise BridgeError("not_supported", "this plant takes no faults")

    def act() -> Message:
        before = dict.fromkeys(plant.faults)
        try:
            target.order_fault(request)
        except InputError as error:  # only the plant knows its faults, and a refusal changes nothing
            return fields.refusal_of(request, BridgeError("bad_value", str(error)))
        after = dict.fromkeys(plant.faults)
        for text in (*before, *after):
            if (text in before) != (text in after):
                control.notify(f"the fault {text} is {'injected' if text in after else 'cleared'}")
        plant.tell()
        return {"type": "faults", "seq": request.get("seq"), "faults": [*after]}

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
