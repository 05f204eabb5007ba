"""The faults of a plant, through all its resets."""

from collections.abc import Callable, Mapping
from math import inf

from cnc_bridge.errors import InputError, unknown_name
from plantsim.devices.device import Rig
from plantsim.devices.faults.account import Account
from plantsim.devices.faults.effects import Effects
from plantsim.devices.faults.targets import Targets
from plantsim.devices.names import Names
from plantsim.snapshots.actions import Clear, Inject, Intervention
from plantsim.snapshots.codec import DecodeError, Fields
from plantsim.snapshots.codec.faults import decode_fault
from plantsim.snapshots.faults import Fault

_KEYS = ("kind", "target", "settings")


class Faults:
    def __init__(self, elapsed: Callable[[], float], tell: Callable[[Intervention], None]) -> None:
        self._elapsed, self._tell = elapsed, tell
        self.account = Account()

    def attach(self, rig: Rig, names: Names) -> None:
        """To a plant that has just been built."""
        self.targets = Targets(rig, names)
        self._effects = Effects(rig, self.targets, lambda fault: self.account.feel(fault, self._elapsed()))
        self.wiring = self._effects.wiring
        for fault in self.account.active:
            self._effects.apply(fault)

    def inject(self, fault: Fault) -> Fault:
        if (fault := self.targets.check(fault)) not in self.account.active:
            self.account.check_room(fault)
            self._begin(fault)
        return fault

    def clear(self, fault: Fault | None) -> None:
        for each in self.account.active if fault is None else self._meant_by(fault):
            self._end(each)

    def _begin(self, fault: Fault) -> None:
        if fault not in self.account.active:
            self.account.add(fault, self._elapsed())
            self._effects.apply(fault)
            self._tell(Inject(fault))

    def _end(self, fault: Fault, mend: bool = True) -> None:
        if fault in self.account.active:
            if mend:
                self._effects.undo(fault)
            self.account.remove(fault, self._elapsed())
            self._tell(Clear(fault))

    def _meant_by(self, fault: Fault) -> list[Fault]:
        """Without settings, it stands for all of its kind on its target, unless one is just that."""
        if fault in self.account.active:
            return [fault]
        place = self.targets.place(fault)
        if fault.settings:
            return [self.targets.check(fault)]
        return [each for each in self.account.active if (each.kind, each.target) == place]

    def order(self, request: Mapping[str, object]) -> None:
        try:
            fields = Fields(request, "request")
            if request["type"] == "inject":
                self.inject(_ordered(fields.map("fault")))
            else:
                self.clear(_ordered(fields.map("fault")) if "fault" in fields else None)
        except DecodeError as error:
            raise InputError(str(error)) from None

    def plan(self, fault: Fault, at: float, duration: float) -> None:
        fault = self.targets.check(fault)
        if not (0 <= at < inf and duration > 0):
            raise InputError(f"fault {fault}: it needs a time of 0 s or more, and a duration above 0")
        self.account.check_room(fault)
        self.account.plan(fault, at, at + duration)

    def follow_plans(self, time: float) -> None:
        for fault, due in self.account.turns(time):
            (self._begin if due else self._end)(fault)

    def rewind(self) -> None:
        """Before a reset, so that the new plant meets no fault before its time. The old one may be closed already."""
        for fault in self.account.rewind():
            self._end(fault, mend=False)


def _ordered(fields: Fields) -> Fault:
    """A setting or a time beside the kind, as a scenario writes it, would else be passed over."""
    for key in fields.names():
        if key not in _KEYS:
            raise InputError(unknown_name("key of a fault", key, _KEYS))
    return decode_fault(fields)
