"""Devices that cut: the drill spindle and the saw for bars, and the spindle of a milling machine."""

from plantsim.devices.device import Device
from plantsim.devices.tools.milling_spindle import MillingSpindle
from plantsim.devices.tools.saw import Saw
from plantsim.devices.tools.spindle import Spindle

TYPES: dict[str, type[Device]] = {
    "milling_spindle": MillingSpindle,
    "saw": Saw,
    "spindle": Spindle,
}
