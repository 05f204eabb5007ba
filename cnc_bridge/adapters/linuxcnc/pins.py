"""The component's pins: one for each signal of the plant, and those that tell how the link is."""

from collections.abc import Mapping
from typing import Any

import hal

from cnc_bridge.adapters.linuxcnc.names import COMPONENT, deviations, pin_names
from cnc_bridge.link import Welcome
from cnc_bridge.plant import Value

_TYPES = {"bool": hal.HAL_BIT, "int": hal.HAL_S32, "float": hal.HAL_FLOAT}
_S32 = range(-(2**31), 2**31)
RESET = "reset"  # no signal's name, which has a dot


class Pins:
    def __init__(self, welcome: Welcome) -> None:
        self.component = hal.component(COMPONENT)
        self.names = pin_names(welcome.inputs, welcome.outputs) | {RESET: RESET}
        self.inputs = {signal.name: self._add(signal.name, signal.type, hal.HAL_IN) for signal in welcome.inputs}
        self.inputs[RESET] = self._add(RESET, "bool", hal.HAL_IN)
        outputs = {
            kind: {each.name: self._add(each.name, kind) for each in welcome.outputs if each.type == kind}
            for kind in _TYPES
        }
        self._floats, self._ints, self._bits = outputs["float"], outputs["int"], outputs["bool"]
        self._deviations = [
            (self._add(name, "float"), *pair) for name, pair in deviations(welcome.inputs, welcome.outputs).items()
        ]
        self.connected, self.ok, self.alarm, self.heartbeat = (
            self._add(name, "bool") for name in ("connected", "ok", "alarm", "heartbeat")
        )
        self.time, self.lag, self.worst_lag, self.skipped = (
            self._add(name, "float") for name in ("time", "lag", "worst-lag", "skipped")
        )
        self.catch_up = self._add("catch-up", "bool", hal.HAL_IN)
        self.setpoints = [setpoint for *_, setpoint in self._deviations]
        self.reads = [signal.name for signal in welcome.outputs] + self.setpoints

    def _add(self, name: str, kind: str, direction: int = hal.HAL_OUT) -> Any:
        return self.component.newpin(self.names.get(name, name), _TYPES[kind], direction)

    def preset(self, name: str, value: Value) -> None:
        """Writing to an input pin sets the HAL signal that it is linked to, if there is one."""
        self.inputs[name].set(_nearest_s32(value) if type(value) is int else value)

    def too_large(self, values: Mapping[str, Value]) -> list[str]:
        return [name for name in self._ints if values[name] not in _S32]

    def show(self, values: Mapping[str, Value]) -> bool:
        """Says whether a bit has changed. Numbers go first, so that an edge's position is there before it."""
        for pin, position, setpoint in self._deviations:
            pin.set(values[position] - values[setpoint])
        for name, pin in self._floats.items():
            pin.set(values[name])
        for name, pin in self._ints.items():
            pin.set(_nearest_s32(values[name]))
        edges = [(pin, values[name]) for name, pin in self._bits.items() if pin.get() != values[name]]
        for pin, level in edges:
            pin.set(level)
        return bool(edges)


def _nearest_s32(value: Value) -> int:
    return max(_S32[0], min(int(value), _S32[-1]))
