"""Reads and writes of address ranges, checked as a whole against the mapping."""

from collections.abc import Callable, Mapping, Sequence

from cnc_bridge.adapters.modbus.points import TABLES, AddressMap, Point, Table, describe
from cnc_bridge.plant import SignalInfo, Value

ILLEGAL_FUNCTION, ILLEGAL_ADDRESS, ILLEGAL_VALUE, DEVICE_FAILURE, DEVICE_BUSY, NO_RESPONSE = 1, 2, 3, 4, 6, 11


class RefusalError(Exception):
    """Modbus carries only the exception code. The text is for the person at the plant."""

    def __init__(self, code: int, text: str) -> None:
        super().__init__(text)
        self.code = code


class Tables:
    def __init__(self, mapping: AddressMap, signals: Mapping[str, SignalInfo]) -> None:
        self._signals = signals
        self._gaps_read_zero = mapping.gaps_read_zero
        self._at: dict[Table, dict[int, list[Point]]] = {table: {} for table in TABLES}
        for point in mapping.points:
            for address in point.span:
                self._at[point.table].setdefault(address, []).append(point)

    def to_read(self, table: Table, address: int, count: int) -> list[Point]:
        return self._whole_points(table, range(address, address + count), self._gaps_read_zero)

    def read(self, table: Table, address: int, count: int, registers: Callable[[Point], Sequence[int]]) -> list[int]:
        cells = [0] * count
        for point in self.to_read(table, address, count):
            for index, register in enumerate(registers(point), point.address - address):
                cells[index] |= register
        return cells

    def changes(self, table: Table, address: int, cells: Sequence[int]) -> dict[str, Value]:
        """What a write asks of the plant's inputs."""
        changes: dict[str, Value] = {}
        stray = list(cells)
        for point in self._whole_points(table, range(address, address + len(cells)), gaps=False):
            if not point.writable:
                raise RefusalError(ILLEGAL_ADDRESS, f"{point.name!r} at {describe(table, point.address)} is read-only")
            start = point.address - address
            try:
                changes[point.name] = point.decode(cells[start : start + point.size], self._signals[point.name].type)
            except ValueError as error:
                raise RefusalError(ILLEGAL_VALUE, str(error)) from None
            for index in range(start, start + point.size):
                stray[index] &= ~(1 << point.bit) if point.type == "bit" else 0
        for place, bits in enumerate(stray, address):
            if bits:
                raise RefusalError(
                    ILLEGAL_VALUE, f"bit {bits.bit_length() - 1} of {describe(table, place)} is not mapped"
                )
        return changes

    def _whole_points(self, table: Table, span: range, gaps: bool) -> list[Point]:
        at, points = self._at[table], []
        for address in span:
            if address not in at and not gaps:
                raise RefusalError(ILLEGAL_ADDRESS, f"nothing is mapped at {describe(table, address)}")
            for point in at.get(address, ()):
                if point.address < span.start or point.span.stop > span.stop:
                    where = f"{point.size} registers from {describe(table, point.address)}"
                    raise RefusalError(ILLEGAL_ADDRESS, f"that is only a part of {point.name!r}, which takes {where}")
                if point.address == address:
                    points.append(point)
        if not points:
            raise RefusalError(ILLEGAL_ADDRESS, f"nothing is mapped at {describe(table, span.start)}")
        return points
