"""Where a value lies in Modbus's tables, and how it is turned into registers and back."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from cnc_bridge.plant import SignalType, Value

Table = Literal["coils", "discrete_inputs", "input_registers", "holding_registers"]
Source = Literal["signal", "status", "forced"]
WordOrder = Literal["high_first", "low_first"]

# The digit that a table's numbers begin with, as in 40001.
TABLES: dict[Table, int] = {"coils": 0, "discrete_inputs": 1, "input_registers": 3, "holding_registers": 4}
BIT_TABLES = ("coils", "discrete_inputs")
WRITABLE_TABLES = ("coils", "holding_registers")
ADDRESSES = 0x10000
NUMBER_TYPES = {  # with struct's codes
    "int16": "h",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
    "uint64": "Q",
    "float32": "f",
    "float64": "d",
}
_LARGEST_FLOAT = {"float32": 3.4028234663852886e38, "float64": 1.7976931348623157e308}


@dataclass(frozen=True)
class Point:
    """value = raw * scale + offset"""

    table: Table
    address: int  # from 0, as on the wire
    name: str  # of a signal, an alias or a status
    type: str = "bit"
    source: Source = "signal"
    bit: int = 0  # of a register; 0 is the least significant
    scale: float = 1.0
    offset: float = 0.0
    word_order: WordOrder = "high_first"
    swap_bytes: bool = False
    wrap: bool = False
    read_only: bool = False

    @property
    def size(self) -> int:
        """In addresses."""
        return 1 if self.type == "bit" else struct.calcsize(">" + NUMBER_TYPES[self.type]) // 2

    @property
    def span(self) -> range:
        return range(self.address, self.address + self.size)

    @property
    def writable(self) -> bool:
        return self.table in WRITABLE_TABLES and not self.read_only

    @property
    def limits(self) -> tuple[float, float]:
        """Of the raw number."""
        if self.type in _LARGEST_FLOAT:
            return -_LARGEST_FLOAT[self.type], _LARGEST_FLOAT[self.type]
        count = 1 << (16 * self.size)
        return (0, count - 1) if self.type.startswith("u") else (-count // 2, count // 2 - 1)

    def encode(self, value: Value) -> tuple[tuple[int, ...], bool]:
        """The registers, and whether the value fits. One that does not gives the nearest that does."""
        if self.type == "bit":
            return (bool(value) << self.bit,), True
        raw = value if self.scale == 1 and self.offset == 0 else (value - self.offset) / self.scale
        low, high = self.limits
        if self.type in _LARGEST_FLOAT:
            if math.isnan(raw):
                return self._registers(raw), False
        elif math.isnan(raw):
            return self._registers(high), False
        elif math.isfinite(raw):
            raw = round(raw)
            if self.wrap:
                raw = (raw - low) % (high - low + 1) + low
        return self._registers(min(max(raw, low), high)), low <= raw <= high

    def decode(self, registers: Sequence[int], wanted: SignalType) -> Value:
        """Raises ValueError for what a signal of that type cannot take."""
        if self.type == "bit":
            return bool(registers[0] >> self.bit & 1)
        data = struct.pack(self._words_format, *self._ordered(registers))
        (raw,) = struct.unpack(">" + NUMBER_TYPES[self.type], data)
        if not math.isfinite(raw):
            raise ValueError(f"{self.name!r} takes a finite number, not {raw}")
        # In decimal, so that 3 times 0.1 is 0.3, which may be the signal's very limit.
        exact = Fraction(_shortest(raw) if self.type == "float32" and wanted == "float" else repr(raw))
        exact = exact * Fraction(repr(self.scale)) + Fraction(repr(self.offset))
        if abs(exact) > _LARGEST_FLOAT["float64"]:
            raise ValueError(f"{self.name!r} cannot take {raw} times {self.scale}")
        if wanted == "float":
            return float(exact)
        if exact.denominator != 1 or not -(2**63) <= exact < 2**64:
            raise ValueError(f"{self.name!r} takes a whole number of up to 64 bits, not {float(exact):g}")
        return int(exact)

    @property
    def _words_format(self) -> str:
        return f"{'<' if self.swap_bytes else '>'}{self.size}H"

    def _ordered(self, registers: Sequence[int]) -> tuple[int, ...]:
        return tuple(registers if self.word_order == "high_first" else reversed(registers))

    def _registers(self, raw: float) -> tuple[int, ...]:
        return self._ordered(struct.unpack(self._words_format, struct.pack(">" + NUMBER_TYPES[self.type], raw)))


@dataclass(frozen=True)
class AddressMap:
    points: tuple[Point, ...]
    unit: int | None = None  # None answers to every unit id
    gaps_read_zero: bool = False


def modicon_number(table: Table, address: int) -> str:
    """40001 for the first holding register, with six digits where five will not do."""
    return f"{TABLES[table]}{address + 1:0{4 if address < 9999 else 5}d}"


def describe(table: Table, address: int) -> str:
    return f"{table.removesuffix('s').replace('_', ' ')} {address} ({modicon_number(table, address)})"


def _shortest(single: float) -> str:
    """The decimal that a PLC's programmer wrote: 0.1, not 0.10000000149."""
    for digits in range(1, 9):
        text = f"{single:.{digits}g}"
        if abs(float(text)) <= _LARGEST_FLOAT["float32"] and struct.pack("f", float(text)) == struct.pack("f", single):
            return text
    return f"{single:.9g}"
