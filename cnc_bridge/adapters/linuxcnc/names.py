"""Signals' names as HAL, the INI file and G-code can take them."""

import re
from collections.abc import Iterable
from zlib import crc32

from cnc_bridge.plant import SignalInfo, device_of

COMPONENT = "plantsim"
_ROOM = 47 - len(f"{COMPONENT}.")  # HAL's longest name, less the prefix
_UNFIT = re.compile(r"[^A-Za-z0-9_.-]|^[.-]")


def hal_names(names: Iterable[str]) -> dict[str, str]:
    """A name that fits stays. Any other gets a checksum of itself, so that it does not depend on its neighbours.

    No two differ only in case, since G-code has none.
    """
    given: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(set(names), key=lambda name: (not _fits(name), name != name.lower(), name)):
        short, checksum = name, crc32(name.encode(errors="replace"))
        while not _fits(short) or short.lower() in taken:
            device, _, key = (_UNFIT.sub("_", part) for part in name.rpartition("."))
            tail = f"-{checksum % 16**6:06x}.{key[:20]}"
            short, checksum = (device or "_")[: _ROOM - len(tail)] + tail, checksum + 1
        given[name] = short
        taken.add(short.lower())
    return given


def _fits(name: str) -> bool:
    return len(name) <= _ROOM and not _UNFIT.search(name)


def deviations(inputs: Iterable[SignalInfo], outputs: Iterable[SignalInfo]) -> dict[str, tuple[str, str]]:
    """The component's own pin for each axis, with the position and the setpoint whose difference it is."""
    known = {signal.name for signal in outputs}
    axes = {device_of(signal.name): signal.name for signal in inputs if signal.setpoint}
    return {
        f"{axis}.deviation": (f"{axis}.position", setpoint)
        for axis, setpoint in axes.items()
        if f"{axis}.position" in known and f"{axis}.deviation" not in known
    }


def pin_names(inputs: Iterable[SignalInfo], outputs: Iterable[SignalInfo]) -> dict[str, str]:
    """Without the component's prefix."""
    inputs, outputs = tuple(inputs), tuple(outputs)
    return hal_names([*(signal.name for signal in (*inputs, *outputs)), *deviations(inputs, outputs)])
