"""A plant's signal names, and the checks that everything set from outside goes through."""

import fnmatch
import math
import re
import reprlib
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from cnc_bridge.errors import unknown_name
from cnc_bridge.plant import SignalInfo, Value
from cnc_bridge.protocol import BridgeError, Message, plain_number

MAX_PATTERNS = 256  # with wildcards; plain names are not counted
_MAX_PATTERN_LENGTH = 200
_EXPECTED = {"bool": "true, false, 0 or 1", "int": "a whole number", "float": "a finite number"}
_WIDEST = {
    "bool": (bool, False, True),
    "int": (int, -(2**63), 2**64 - 1),
    "float": (float, -sys.float_info.max, sys.float_info.max),
}


class SignalTable:
    """Looks signals up by `device.signal` or by alias. A refusal is a BridgeError."""

    def __init__(self, inputs: Sequence[SignalInfo], outputs: Sequence[SignalInfo], aliases: Mapping[str, str]) -> None:
        self._inputs = by_every_name(inputs, aliases)
        self._outputs = by_every_name(outputs, aliases)
        self._plain: dict[str, tuple[Any, float, float]] = {signal.name: _plain_values(signal) for signal in inputs}

    def check_inputs(self, changes: Mapping[str, Any]) -> dict[str, Value]:
        """Return the changes by `device.signal`, each as its signal's own type, or refuse them all."""
        return dict(changes) if self.are_plain(changes) else self._check(changes, self._inputs, "input")

    def are_plain(self, changes: Mapping[str, Any]) -> bool:
        """The usual case, in every cycle: inputs by their true names, exact types, all in range."""
        plain = self._plain
        try:
            for name, given in changes.items():
                kind, low, high = plain[name]
                if type(given) is not kind or not (given >= low and given <= high):  # NaN fails; quicker than a chain
                    return False
        except KeyError:
            return False
        return True

    def check_any(self, changes: Mapping[str, object]) -> dict[str, Value]:
        """The same for inputs and outputs alike."""
        return self._check(changes, self._inputs | self._outputs, "signal")

    def _check(self, changes: Mapping[str, object], known: Mapping[str, SignalInfo], what: str) -> dict[str, Value]:
        checked: dict[str, Value] = {}
        for name, given in changes.items():
            signal = known.get(name)
            if signal is None:
                if name in self._outputs:
                    raise BridgeError("read_only", f"{name!r} is an output of the plant and cannot be set")
                raise _unknown(what, name, known)
            value = _check_value(name, signal, given)
            if checked.setdefault(signal.name, value) != value:
                raise BridgeError("bad_value", f"{signal.name!r} is given two different values under two of its names")
        return checked

    def matching_inputs(self, patterns: object) -> list[str]:
        """The inputs, by `device.signal`, that have a name like one of the shell patterns. Each must match some."""
        given = dict.fromkeys(_names([] if patterns is None else patterns, "inputs"))
        found = {self._inputs[name].name for name in given if name in self._inputs}
        wild = [pattern for pattern in given if pattern not in self._inputs]
        if len(wild) > MAX_PATTERNS or any(len(pattern) > _MAX_PATTERN_LENGTH for pattern in wild):
            raise BridgeError(
                "bad_message", f"'inputs' takes {MAX_PATTERNS} patterns of {_MAX_PATTERN_LENGTH} characters at most"
            )
        for pattern in wild:
            matches = list(filter(re.compile(fnmatch.translate(pattern)).match, self._inputs))
            if not matches:
                self.check_inputs({pattern: None})  # words the refusal
            found.update(self._inputs[name].name for name in matches)
        return [name for name in self._inputs if name in found]

    def resolve(self, name: str) -> SignalInfo:
        """The input or output that has this name or alias."""
        signal = self._outputs.get(name) or self._inputs.get(name)
        if signal is None:
            raise _unknown("signal", name, self._inputs | self._outputs)
        return signal

    def subscription(self, names: object, key: str = "subscribe") -> dict[str, str]:
        """Map each name that a controller asks for to its `device.signal`. None asks for all outputs."""
        if names is None:
            names = list(self._outputs)
        return {name: self.resolve(name).name for name in _names(names, key)}

    def describe(self, meanings: Mapping[str, str] | None = None) -> Message:
        """The `inputs` and `outputs` of a welcome."""
        about = meanings or {}
        return {
            key: [_describe(name, signal, about.get(signal.name)) for name, signal in signals.items()]
            for key, signals in (("inputs", self._inputs), ("outputs", self._outputs))
        }


def _plain_values(signal: SignalInfo) -> tuple[type, float, float]:
    """The type and the range of the values that need no conversion."""
    kind, low, high = _WIDEST[signal.type]
    return (
        kind,
        low if signal.minimum is None else max(low, signal.minimum),
        high if signal.maximum is None else min(high, signal.maximum),
    )


def _names(given: object, key: str) -> list[str]:
    if not isinstance(given, list) or not all(isinstance(name, str) for name in given):
        raise BridgeError("bad_message", f"{key!r} must be a list of names, not {reprlib.repr(given)}")
    return given


def by_every_name(signals: Sequence[SignalInfo], aliases: Mapping[str, str]) -> dict[str, SignalInfo]:
    """By `device.signal`, and then by alias."""
    named = {signal.name: signal for signal in signals}
    return named | {alias: named[name] for alias, name in aliases.items() if name in named}


def _unknown(what: str, name: object, known: Mapping[str, SignalInfo]) -> BridgeError:
    if not isinstance(name, str):
        return BridgeError("bad_message", f"a signal's name must be a string, not {reprlib.repr(name)}")
    return BridgeError("unknown_signal", unknown_name(what, name, known))


def _check_value(name: str, signal: SignalInfo, given: Any) -> Value:
    kind = type(given)
    value: Value | None = None
    if kind is float:
        if signal.type == "float" and math.isfinite(given):
            value = given
    elif kind is bool:
        if signal.type == "bool":
            value = given
    elif kind is int:
        value = _from_int(signal, given)
    else:
        with suppress(TypeError):
            if type(plain := plain_number(given)) in (bool, int, float):
                return _check_value(name, signal, plain)
    if value is None:
        raise BridgeError("bad_value", f"{name!r} takes {_EXPECTED[signal.type]}, not {reprlib.repr(given)}")
    if signal.minimum is not None and value < signal.minimum:
        raise BridgeError("out_of_range", f"{name!r} must be at least {_amount(signal.minimum, signal)}, not {value}")
    if signal.maximum is not None and value > signal.maximum:
        raise BridgeError("out_of_range", f"{name!r} must be at most {_amount(signal.maximum, signal)}, not {value}")
    return value


def _from_int(signal: SignalInfo, given: int) -> Value | None:
    if not -(2**63) <= given < 2**64:  # what msgpack can carry back in a state
        return None
    if signal.type == "bool":
        return bool(given) if given in (0, 1) else None
    return float(given) if signal.type == "float" else given


def _amount(limit: float, signal: SignalInfo) -> str:
    return f"{limit:.12g} {signal.unit}".rstrip()


def _describe(name: str, signal: SignalInfo, about: str | None) -> Message:
    optional = {
        "setpoint": signal.setpoint or None,
        "minimum": signal.minimum,
        "maximum": signal.maximum,
        "alias_of": signal.name if name != signal.name else None,
        "about": about or None,
    }
    entry: Message = {"name": name, "type": signal.type, "unit": signal.unit}
    return entry | {key: value for key, value in optional.items() if value is not None}
