"""Reads a Modbus mapping file. All but its signals can be checked without a plant."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from cnc_bridge.adapters.modbus.default_map import STATUS
from cnc_bridge.adapters.modbus.points import (
    ADDRESSES,
    BIT_TABLES,
    TABLES,
    WRITABLE_TABLES,
    AddressMap,
    Point,
    Source,
    Table,
    describe,
    modicon_number,
)
from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Plant, SignalInfo
from cnc_bridge.signals import by_every_name
from cnc_bridge.textfile import decode_text, read_bytes
from plantsim.modbus.map_schema import FORMAT, Entry, Header
from plantsim.scene.document import MAX_BYTES, Map, Place, decode_document
from plantsim.scene.fields import as_map, entries, lower_keys, validate

_TABLE_KEY = re.compile(rf"(?:^|[{{,])[ \t]*[\"']?(?:{'|'.join(TABLES)})[\"']?[ \t]*:", re.IGNORECASE | re.MULTILINE)
_NO_SCOPE: Any = None  # a mapping has no lengths or nodes
_NUMBER_KEYS = ("scale", "offset", "word_order", "swap_bytes", "wrap")


@dataclass(frozen=True)
class MapFile:
    mapping: AddressMap
    places: tuple[Place, ...]  # of its points
    warnings: tuple[str, ...]

    def check_against(self, plant: Plant) -> None:
        signals, inputs = signals_by_name(plant), {signal.name for signal in plant.inputs}
        written: dict[str, Place] = {}
        for point, place in zip(self.mapping.points, self.places, strict=True):
            if point.source == "status":
                continue
            if (signal := signals.get(point.name)) is None:
                raise place.error(unknown_name("signal", point.name, signals))
            if point.source == "forced":
                continue
            if point.type == "bit" and signal.type != "bool":
                raise place.error(f"{point.name!r} is a number, and needs registers and a type such as float32")
            if signal.name not in inputs:
                _check_read_only(point, place, f"{point.name!r} is an output of the plant")
            elif point.writable:
                if signal.name in written:
                    line = written[signal.name].line
                    raise place.error(f"{signal.name!r} is written in line {line} already; add 'read_only: true'")
                written[signal.name] = place
            elif not point.read_only:
                table = "coils" if point.table in BIT_TABLES else "holding_registers"
                raise place.error(
                    f"{point.name!r} is an input of the plant, and a PLC cannot write {point.table}; "
                    f"put it in {table}, or add 'read_only: true' to read it back here"
                )


def signals_by_name(plant: Plant) -> dict[str, SignalInfo]:
    return by_every_name((*plant.inputs, *plant.outputs), plant.aliases)


def is_map_file(path: Path) -> bool:
    data = read_bytes(path, MAX_BYTES)
    if not _TABLE_KEY.search(decode_text(data, path).content):  # spares a scene being parsed twice
        return False
    content, _ = decode_document(data, path)
    return isinstance(content, Map) and any(key.lower() in TABLES for key in content)


def read_map_file(file: str | PathLike[str]) -> MapFile:
    path = Path(file)
    content, notes = decode_document(read_bytes(path, MAX_BYTES), path)
    document = lower_keys(as_map(content, Place(str(path), 1), "a Modbus mapping"))
    if (version := str(document.get("format", FORMAT))) not in (f"{FORMAT}", f"{FORMAT}.0"):
        raise document.place_of("format").error(f"this release reads mapping format {FORMAT}, not {version[:40]}")
    header = validate(Header, document, _NO_SCOPE)
    points: list[Point] = []
    places: list[Place] = []
    warnings = [f"{path}: {note}" for note in notes]
    for table in TABLES:
        taken: dict[int, list[tuple[Point, Place]]] = {}
        doubts: list[str] = []
        for item, place in entries(document, table):
            entry = validate(Entry, as_map(item, place, f"an entry of {table}"), _NO_SCOPE)
            point = _point(table, entry, header, lower_keys(item) if item else Map(place))
            _take(point, place, taken)
            if entry.address and TABLES[table] and 1 <= entry.address - 10_000 * TABLES[table] <= 9999:
                hint = f"if you mean the number, write 'number: {entry.address}'"
                doubts.append(f"{place}: addresses count from 0, so this is {describe(table, entry.address)}; {hint}")
            points.append(point)
            places.append(place)
        if len(doubts) == sum(point.table == table and point.source != "status" for point in points):
            warnings += doubts[:1]
    if not points:
        raise InputError(f"nothing is mapped; list signals under {', '.join(TABLES)}", path)
    return MapFile(AddressMap(tuple(points), header.unit, header.gaps == "zero"), tuple(places), tuple(warnings))


def _point(table: Table, entry: Entry, header: Header, item: Map) -> Point:
    place, given = item.place, entry.model_fields_set
    sources = [source for source in get_args(Source) if getattr(entry, source) is not None]
    if len(sources) != 1:
        raise place.error("an entry needs exactly one of 'signal', 'status' and 'forced'")
    if (entry.address is None) == (entry.number is None):
        raise place.error("an entry needs either an 'address', from 0, or a 'number' such as 40001")
    kind = _type(table, entry, item)
    if kind == "bit" and (odd := [key for key in _NUMBER_KEYS if key in given]):
        raise item.place_of(odd[0]).error(f"a bit has no {odd[0]!r}")
    point = Point(
        table,
        _address_of(entry.number, table, item.place_of("number")) if entry.address is None else entry.address,
        getattr(entry, sources[0]),
        kind,
        sources[0],
        bit=entry.bit or 0,
        scale=entry.scale,
        offset=entry.offset,
        word_order=(entry if "word_order" in given or kind == "bit" else header).word_order,
        swap_bytes=(entry if "swap_bytes" in given or kind == "bit" else header).swap_bytes,
        wrap=entry.wrap or (entry.status == "heartbeat" and "int" in kind),
        read_only=entry.read_only,
    )
    if point.span.stop > ADDRESSES:
        raise place.error(f"a {kind} at {point.address} would end beyond the last address, {ADDRESSES - 1}")
    if entry.wrap and ("int" not in kind or point.writable):
        raise item.place_of("wrap").error("only an integer that the PLC reads can wrap")
    if point.source == "status":
        if point.name not in STATUS:
            raise item.place_of("status").error(unknown_name("status", point.name, STATUS))
        if kind == "bit" and point.name in ("cycles", "time", "heartbeat"):
            raise place.error(f"the status {point.name!r} is a number, and needs registers and a type")
    if point.source != "signal":
        _check_read_only(point, place, "this tells of the plant's state")
    return point


def _type(table: Table, entry: Entry, item: Map) -> str:
    if table in BIT_TABLES:
        if entry.type not in (None, "bit") or entry.bit is not None:
            key = "type" if entry.bit is None else "bit"
            raise item.place_of(key).error(f"{table} are single bits; this {key!r} belongs in a table of registers")
        return "bit"
    if entry.bit is not None and entry.type in (None, "bit"):
        return "bit"
    if entry.bit is not None:
        raise item.place_of("bit").error(f"a {entry.type} takes whole registers, and has no 'bit'")
    if entry.type in (None, "bit"):
        raise item.place.error("a register needs a 'type' such as int16 or float32, or a 'bit' from 0 to 15")
    return entry.type


def _address_of(number: Any, table: Table, place: Place) -> int:
    text = str(number).strip()
    if table == "coils":  # their leading zeros are seldom written
        text = text.zfill(6) if len(text) < 5 else text
    if not (re.fullmatch(rf"{TABLES[table]}[0-9]{{4,5}}", text) and 1 <= int(text[1:]) <= ADDRESSES):
        first, last = modicon_number(table, 0), modicon_number(table, ADDRESSES - 1)
        raise place.error(f"the numbers of {table} run from {first} to {last}, and {str(number)[:40]} is none of them")
    return int(text[1:]) - 1


def _take(point: Point, place: Place, taken: dict[int, list[tuple[Point, Place]]]) -> None:
    for address in point.span:
        for other, other_place in taken.setdefault(address, []):
            where, who = describe(point.table, address), f"{other.name!r} of line {other_place.line}"
            if not point.type == other.type == "bit" or point.bit == other.bit:
                raise place.error(f"{point.name!r} overlaps {who} at {where}")
            if point.writable != other.writable:
                raise place.error(f"{point.name!r} shares {where} with {who}, but only one of them is read-only")
        taken[address].append((point, place))


def _check_read_only(point: Point, place: Place, why: str) -> None:
    if point.table in WRITABLE_TABLES and not point.read_only:
        table = "discrete_inputs" if point.table in BIT_TABLES else "input_registers"
        raise place.error(f"{why}, which a PLC cannot write; put it in {table}, or add 'read_only: true'")
