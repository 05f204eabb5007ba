"""The keys of a Modbus mapping file, format 1."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from cnc_bridge.adapters.modbus.points import ADDRESSES, NUMBER_TYPES, WordOrder
from cnc_bridge.errors import unknown_name
from plantsim.scene.fields import Count, Lower, Name, Number, Settings

FORMAT = 1

_IEC_TYPES = {
    "bool": "bit",
    "int": "int16",
    "uint": "uint16",
    "word": "uint16",
    "dint": "int32",
    "udint": "uint32",
    "dword": "uint32",
    "lint": "int64",
    "ulint": "uint64",
    "real": "float32",
    "lreal": "float64",
}


def _type(name: str) -> str:
    kind, known = _IEC_TYPES.get(name.lower(), name.lower()), ("bit", *NUMBER_TYPES)
    if kind not in known:
        raise ValueError(unknown_name("type", name, known))
    return kind


def _hexadecimal(value: Any) -> Any:
    digits = isinstance(value, str) and re.fullmatch(r"(?:0[xX]|16#)([0-9a-fA-F]{1,8})", value.strip())
    return int(digits[1], 16) if digits else value


def _scale(scale: float) -> float:
    if abs(scale) < 1e-12:
        raise ValueError("cannot be 0, or smaller than 1e-12")
    return scale


Whole = Annotated[Count, BeforeValidator(_hexadecimal)]


class Header(Settings):
    format: Count
    unit: Annotated[Whole, Field(le=255)] | None = None
    word_order: Annotated[WordOrder, Lower] = "high_first"
    swap_bytes: bool = False
    gaps: Annotated[Literal["refuse", "zero"], Lower] = "refuse"
    coils: Any = None
    discrete_inputs: Any = None
    input_registers: Any = None
    holding_registers: Any = None


class Entry(Settings):
    address: Annotated[Whole, Field(lt=ADDRESSES)] | None = None
    number: Any = None
    signal: Name | None = None
    status: Annotated[Name, Lower] | None = None
    forced: Name | None = None
    type: Annotated[Name, AfterValidator(_type)] | None = None
    bit: Annotated[Count, Field(le=15)] | None = None
    scale: Annotated[Number, AfterValidator(_scale)] = 1.0
    offset: Number = 0.0
    word_order: Annotated[WordOrder, Lower] = "high_first"
    swap_bytes: bool = False
    wrap: bool = False
    read_only: bool = False
