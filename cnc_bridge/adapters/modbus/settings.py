"""What the Modbus server's process is told."""

from collections.abc import Mapping
from dataclasses import dataclass

from cnc_bridge.adapters.adapter import Adapter
from cnc_bridge.adapters.modbus.points import AddressMap
from cnc_bridge.plant import SignalInfo

DEFAULT_MODBUS_PORT = 5020  # Modbus's own, 502, is reserved for root


@dataclass(frozen=True)
class ModbusSettings(Adapter):
    name = "modbus"
    module = "cnc_bridge.adapters.modbus.server"

    host: str
    port: int
    mapping: AddressMap
    signals: Mapping[str, SignalInfo]  # by name and by alias
    watchdog: float | None
    warnings: tuple[str, ...] = ()  # about the mapping
