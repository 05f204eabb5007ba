"""What a configuration needs to know of a plant, and what the user may choose. Numbers are in the signals' units."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cnc_bridge.plant import SignalInfo
from cnc_bridge.protocol import DEFAULT_PORT


@dataclass(frozen=True)
class Switch:
    signal: str
    inverted: bool = False


@dataclass(frozen=True)
class Home:
    switch: Switch
    position: float  # of the switch's edge, in machine coordinates
    limits: tuple[float, float]  # likewise
    speed: float  # of the search, with its sign
    creep: float


@dataclass(frozen=True)
class Drive:
    name: str
    rotary: bool
    along: int  # the world's axis that is nearest to its own: 0 for x
    interpolated: bool  # as the scene starts it
    limits: tuple[float, float]  # as its encoder counts; infinite if it has none
    speed: float
    acceleration: float
    following_error: float
    window: float
    home: Home | None = None
    low_switch: Switch | None = None
    high_switch: Switch | None = None

    def scaled(self, factor: float) -> "Drive":
        def times(data: Any, *keys: str) -> Any:
            limits = tuple(round(limit * factor, 10) for limit in data.limits)
            return replace(data, limits=limits, **{key: getattr(data, key) * factor for key in keys})

        drive: Drive = times(self, "speed", "acceleration", "following_error", "window")
        return replace(drive, home=self.home and times(self.home, "position", "speed", "creep"))


@dataclass(frozen=True)
class Machine:
    name: str
    units: str
    cycle: float  # s
    inputs: tuple[SignalInfo, ...]
    outputs: tuple[SignalInfo, ...]
    aliases: Mapping[str, str]
    drives: tuple[Drive, ...]
    tools: tuple[str, ...]  # spindles and saws
    guards: tuple[str, ...]  # emergency stops and doors
    touch_probes: tuple[Switch, ...]
    feelers: tuple[Switch, ...]  # other sensors that can find a part

    def joint_scale(self, drive: Drive) -> float:
        """LinuxCNC's units in one of the drive's. It knows no metres, and works in mm in their place."""
        return 1000.0 if self.units == "m" and not drive.rotary else 1.0


@dataclass(frozen=True)
class Choices:
    axes: Mapping[str, str] = field(default_factory=dict)  # letter to drive; none for all that fit
    spindles: tuple[str, ...] = ()
    probes: tuple[str, ...] = ()
    io: tuple[str, ...] = ()  # patterns of signals
    leave: tuple[str, ...] = ()  # patterns of inputs
    display: str = "axis"
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    watchdog: float = 1.0  # s
