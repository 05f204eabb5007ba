"""What can be done to a plant between two cycles, beside writing its inputs, halting all of it and resetting it."""

from dataclasses import dataclass

from cnc_bridge.plant import Value
from plantsim.snapshots.faults import Fault


@dataclass(frozen=True)
class Force:
    signal: str
    value: Value


@dataclass(frozen=True)
class Release:
    signal: str


@dataclass(frozen=True)
class PartialHalt:
    spare: tuple[str, ...]  # inputs


@dataclass(frozen=True)
class OutsideAlarm:
    kind: str
    message: str


@dataclass(frozen=True)
class Ease:
    inputs: tuple[str, ...]  # setpoints


@dataclass(frozen=True)
class Inject:
    fault: Fault


@dataclass(frozen=True)
class Clear:
    fault: Fault


Intervention = Force | Release | PartialHalt | OutsideAlarm | Ease | Inject | Clear
