"""A mapping as a list for people and their PLC's tools, and as a mapping file."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields

from cnc_bridge.adapters.modbus.default_map import STATUS
from cnc_bridge.adapters.modbus.points import BIT_TABLES, TABLES, AddressMap, Point, modicon_number
from cnc_bridge.plant import Plant, SignalInfo
from cnc_bridge.spreadsheet import as_text, encoded
from plantsim.modbus.map_file import signals_by_name
from plantsim.modbus.map_schema import FORMAT


@dataclass(frozen=True)
class Row:
    table: str
    address: int
    number: str
    bit: int | None
    size: int
    name: str
    type: str
    access: str
    unit: str
    scale: float | None
    offset: float | None
    order: str
    minimum: float | None
    maximum: float | None
    note: str


def address_list(mapping: AddressMap, plant: Plant | None) -> list[Row]:
    """Without a plant, the signals' units and limits are not known."""
    signals = signals_by_name(plant) if plant else {}
    return [_row(point, signals.get(point.name) if point.source == "signal" else None) for point in _in_order(mapping)]


def as_csv(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    names = [field.name for field in fields(Row)]
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([_cell(getattr(row, name)) for name in names] for row in rows)
    return encoded(text.getvalue())


def as_map_file(mapping: AddressMap) -> str:
    lines = ["# A Modbus mapping for plantsim. Addresses count from 0, and value = raw * scale + offset."]
    lines += [f"format: {FORMAT}", *([] if mapping.unit is None else [f"unit: {mapping.unit}"])]
    lines += ["gaps: zero"] * mapping.gaps_read_zero
    table = None
    for point in _in_order(mapping):
        if point.table != table:
            table = point.table
            lines.append(f"{table}:")
        keys: dict[str, object] = {"address": point.address, point.source: point.name}
        if table not in BIT_TABLES:
            keys |= {"bit": point.bit} if point.type == "bit" else {"type": point.type}
        for field in fields(Point):
            value = getattr(point, field.name)
            if field.name not in ("type", "source", "bit") and field.default not in (MISSING, value):
                keys[field.name] = value
        lines.append(f"  - {{{', '.join(f'{key}: {_scalar(value)}' for key, value in keys.items())}}}")
    return "\n".join(lines) + "\n"


def _scalar(value: object) -> str:
    if isinstance(value, str) and value.isascii() and value.replace(".", "_").isidentifier() and value[0] != ".":
        return value if value.lower() not in ("null", "true", "false") else f'"{value}"'
    return json.dumps(value, ensure_ascii=False)


def _in_order(mapping: AddressMap) -> list[Point]:
    return sorted(mapping.points, key=lambda point: (TABLES[point.table], point.address, point.bit))


def _row(point: Point, signal: SignalInfo | None) -> Row:
    unit, notes = (signal.unit if signal else ""), []
    if point.source == "status":
        _, unit, meaning = STATUS[point.name]
        notes.append(meaning)
    elif point.source == "forced":
        notes.append("1 while the signal is forced")
    elif point.wrap:
        notes.append("Wraps")
    if signal and signal.name != point.name:
        notes.append(f"Alias of {signal.name}")
    number = point.type != "bit"
    order = [point.word_order] * (point.size > 1) + ["swap_bytes"] * (number and point.swap_bytes)
    return Row(
        table=point.table,
        address=point.address,
        number=modicon_number(point.table, point.address),
        bit=None if number or point.table in BIT_TABLES else point.bit,
        size=point.size,
        name=point.name if point.source == "signal" else f"{point.source}:{point.name}",
        type=point.type,
        access="read/write" if point.writable else "read",
        unit=unit,
        scale=point.scale if number else None,
        offset=point.offset if number else None,
        order=" ".join(order),
        minimum=signal.minimum if signal else None,
        maximum=signal.maximum if signal else None,
        note=". ".join(notes),
    )


def _cell(value: object) -> object:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return as_text(value) if isinstance(value, str) else value
