"""The addresses that a plant has without a mapping file. PLC programs depend on them, so they must never move."""

from collections.abc import Iterable, Sequence

from cnc_bridge.adapters.modbus.points import ADDRESSES, AddressMap, Point, Table
from cnc_bridge.errors import InputError
from cnc_bridge.plant import SignalInfo

_STATUS_AT, _PLANT_AT, _RESERVED_END = 9000, 9100, 10_000
_TYPES = {"bool": "bit", "int": "int32", "float": "float32"}

# Type, unit and meaning. A new one goes last.
STATUS = {
    "cycles": ("uint32", "", "Cycles since the start or the last reset"),
    "time": ("float32", "s", "Simulated time"),
    "forced": ("uint32", "", "Signals that are forced"),
    "alarms": ("uint32", "", "Alarms since the start or the last reset"),
    "overruns": ("uint32", "", "Realtime cycles that were late"),
    "resets": ("uint32", "", "Resets of the plant"),
    "clipped": ("uint32", "", "Values that do not fit their registers at present"),
    "heartbeat": ("uint16", "", "Counts cycles, and starts again after 65535"),
    "running": ("bit", "", "The plant runs on its own clock"),
    "controller": ("bit", "", "A controller is on the native protocol"),
    "watchdog": ("bit", "", "The PLC fell silent, and has not written since"),
}


def default_map(inputs: Sequence[SignalInfo], outputs: Sequence[SignalInfo]) -> AddressMap:
    """The devices' signals lie in the scene's order from 0 on. The plant's own lie apart, and so stay put."""
    tables: dict[Table, list[SignalInfo]] = {
        "coils": [signal for signal in inputs if signal.type == "bool"],
        "discrete_inputs": [signal for signal in outputs if signal.type == "bool"],
        "input_registers": [signal for signal in outputs if signal.type != "bool"],
        "holding_registers": [signal for signal in inputs if signal.type != "bool"],
    }
    points: list[Point] = []
    for table, signals in tables.items():
        points += _lay(table, 0, (signal for signal in signals if not signal.name.startswith("plant.")))
        points += _lay(table, _PLANT_AT, (signal for signal in signals if signal.name.startswith("plant.")))
    free: dict[Table, int] = {"discrete_inputs": _STATUS_AT, "input_registers": _STATUS_AT}
    for name, (kind, _, _) in STATUS.items():
        table = "discrete_inputs" if kind == "bit" else "input_registers"
        points.append(Point(table, free[table], name, kind, "status", wrap=name == "heartbeat"))
        free[table] += points[-1].size
    return AddressMap(tuple(points))


def _lay(table: Table, address: int, signals: Iterable[SignalInfo]) -> list[Point]:
    points = []
    for signal in signals:
        points.append(
            Point(table, _RESERVED_END if address == _STATUS_AT else address, signal.name, _TYPES[signal.type])
        )
        if (address := points[-1].span.stop) > ADDRESSES:
            raise InputError(f"the plant has more signals than Modbus has {table}; choose some in a mapping file")
    return points
