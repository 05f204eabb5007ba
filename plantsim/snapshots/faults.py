"""Faults as plain data, and their kinds. `plantsim.devices.faults` makes them act."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cnc_bridge.plant import Value

LINK, PARTS, STOCK = "link", "parts", "stock"  # the targets that no scene names
ON_SIGNALS = ("stuck", "broken_wire", "chatter", "delay")
ON_JOINTS = ("jammed", "weak", "slow")
ON_LINK = ("dropped_cycles", "late_cycles")


@dataclass(frozen=True)
class Fault:
    """Something that is wrong with a plant. Lengths and signal values are in the scene's units, and times in s."""

    kind: str
    target: str = ""
    settings: Mapping[str, Value] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.kind, self.target, frozenset(self.settings.items())))

    def __str__(self) -> str:
        """As `--fault` takes it."""
        settings = (f"{key}={worded(value)}" for key, value in self.settings.items())
        return " ".join(filter(None, (self.kind, self.target, *settings)))


def worded(value: Value) -> str:
    return str(value).lower() if isinstance(value, int) else f"{value:.10g}"


@dataclass(frozen=True)
class Setting:
    name: str
    about: str
    default: float | None = None
    low: float = -1e9
    high: float = 1e9
    unit: str = ""  # `length` stands for the scene's
    required: bool = False


@dataclass(frozen=True)
class Kind:
    about: str
    settings: tuple[Setting, ...] = ()
    target: str = ""  # if none is given


_SEED = Setting("seed", "Another number gives other draws", 0, 0)
_LATE = Setting("by", "How late", None, 1e-6, 60, "s", required=True)

KINDS: Mapping[str, Kind] = {
    "stuck": Kind("The signal keeps one value", (Setting("value", "By default the one that it has"),)),
    "broken_wire": Kind("The signal is false, or 0"),
    "chatter": Kind(
        "The signal has false pulses at random times",
        (Setting("rate", "Pulses", 10, 1e-3, 1000, "1/s"), Setting("width", "Of a pulse", 0.02, 1e-6, 60, "s"), _SEED),
    ),
    "delay": Kind("The signal comes late", (_LATE,)),
    "jammed": Kind("It cannot move, however hard it is driven"),
    "weak": Kind("The drive has only a share of its force", (Setting("share", "Of the force", 0.1, 0, 1),)),
    "slow": Kind("The drive has only a share of its speed", (Setting("share", "Of the speed", 0.2, 0, 1),)),
    "oily": Kind("It has only a share of its friction", (Setting("share", "Of the friction", 0.2, 0, 1),), PARTS),
    "broken_tool": Kind(
        "The tool has broken off, and cuts nothing",
        (Setting("diameter", "By default every tool", low=0, unit="length"),),
    ),
    "wrong_length": Kind(
        "Bars are laid longer or shorter than the order says",
        (Setting("by", "Negative is too short", unit="length", required=True),),
        STOCK,
    ),
    "dropped_cycles": Kind(
        "Cycles reach neither the plant nor the controller",
        (Setting("share", "Of the cycles", 1, 1e-6, 1), _SEED),
        LINK,
    ),
    "late_cycles": Kind(
        "Cycles come late, both ways", (_LATE, Setting("share", "Of the cycles", 1, 1e-6, 1), _SEED), LINK
    ),
}


@dataclass(frozen=True)
class FaultSpan:
    """One fault of a run. Times are elapsed seconds."""

    kind: str
    target: str
    settings: Mapping[str, Value]
    text: str
    start: float | None  # None if it was planned for a time that the run never reached
    end: float | None = None  # None if it lasts
    felt: float | None = None  # when it first came into play, if it has

    def __str__(self) -> str:
        if self.start is None:
            return f"{self.text}: never struck, since the run ended first"
        end = "the end" if self.end is None else f"{self.end:.10g} s"
        idle = ", but it never came into play" if self.felt is None else ""
        return f"{self.text}: from {self.start:.10g} s to {end}{idle}"
