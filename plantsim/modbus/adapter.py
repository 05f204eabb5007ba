"""The Modbus server, as it is asked of `serve`."""

from dataclasses import dataclass
from os import PathLike

from cnc_bridge.adapters.adapter import Adapter
from cnc_bridge.adapters.modbus.default_map import default_map
from cnc_bridge.adapters.modbus.points import AddressMap
from cnc_bridge.adapters.modbus.settings import DEFAULT_MODBUS_PORT, ModbusSettings
from cnc_bridge.errors import InputError
from cnc_bridge.plant import Plant
from plantsim.modbus.map_file import read_map_file, signals_by_name

_WATCHDOG_RANGE = (0.05, 3600.0)  # s


@dataclass(frozen=True, kw_only=True)
class Modbus(Adapter):
    """`map` is a mapping file. After `watchdog` seconds without a word from a PLC, what it has started is stopped."""

    name = "modbus"
    needs = ("pymodbus",)

    host: str = "127.0.0.1"
    port: int = DEFAULT_MODBUS_PORT
    map: str | PathLike[str] | None = None
    watchdog: float | None = None

    def __post_init__(self) -> None:
        low, high = _WATCHDOG_RANGE
        if self.watchdog and not low <= self.watchdog <= high:
            raise InputError(f"the Modbus watchdog takes from {low:g} to {high:g} s, not {self.watchdog:g}")

    def prepare(self, plant: Plant) -> ModbusSettings:
        mapping, warnings = address_map(plant, self.map)
        return ModbusSettings(self.host, self.port, mapping, signals_by_name(plant), self.watchdog, warnings)


def address_map(plant: Plant, file: str | PathLike[str] | None) -> tuple[AddressMap, tuple[str, ...]]:
    """The mapping, and warnings about it."""
    if file is None:
        return default_map(plant.inputs, plant.outputs), ()
    read = read_map_file(file)
    read.check_against(plant)
    return read.mapping, read.warnings
