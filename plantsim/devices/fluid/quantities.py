"""Pressures, flows and volumes: numbers in SI, or text with the unit of a data sheet."""

import re
from math import inf
from typing import Annotated, Any

from pydantic import BeforeValidator

from plantsim.devices.signals import Unit
from plantsim.scene.fields import as_number

PASCALS, FLOW = Unit("Pa"), Unit("m3/s")
MOST_PRESSURE = 2e8  # Pa
MOST_AIR_PRESSURE = 2.5e6
_WITH_UNIT = re.compile(r"([-+\d.,eE]{0,40}[\d.])\s*([^\d\s.,eE+-].*)")
_PRESSURES = {"Pa": 1.0, "kPa": 1e3, "MPa": 1e6, "GPa": 1e9, "bar": 1e5, "psi": 6894.757293}
_FLOWS = {"m3/s": 1.0, "L/min": 1e-3 / 60, "L/s": 1e-3, "gpm": 3.785411784e-3 / 60}
_VOLUMES = {"m3": 1.0, "L": 1e-3, "mL": 1e-6, "cm3": 1e-6}


def _quantity(
    units: dict[str, float], low: float, high: float, example: str, *, zero: bool = False, bare: float = inf
) -> BeforeValidator:
    """`low`, and `bare` as the most without a unit, catch a number in bar or in litres that would be taken as SI."""
    si, sizes = next(iter(units)), {name.lower(): size for name, size in units.items()}

    def convert(value: Any) -> float:
        size, most, hint = 1.0, min(high, bare), f"; a bare number is in {si}, so write as in '{example}'"
        if isinstance(value, str) and (found := _WITH_UNIT.fullmatch(value.strip())):
            value, unit = found[1], found[2].replace("³", "3").lower()
            if unit not in sizes:
                raise ValueError(f"the unit {found[2][:20]!r} is not one of {', '.join(units)}")
            size, most, hint = sizes[unit], high, ""
        number = as_number(value) * size
        if not (low <= number <= most or (zero and not number)):
            raise ValueError(f"must be {'0, or ' * zero}from {low:g} to {most:g} {si}, not {number:g}{hint}")
        return number

    return BeforeValidator(convert)


Pressure = Annotated[float, _quantity(_PRESSURES, 1e4, MOST_PRESSURE, "70 bar")]
PressureOrZero = Annotated[float, _quantity(_PRESSURES, 1e3, MOST_PRESSURE, "0.5 bar", zero=True)]
AirPressure = Annotated[float, _quantity(_PRESSURES, 1e4, MOST_AIR_PRESSURE, "6 bar")]
Modulus = Annotated[float, _quantity(_PRESSURES, 5e7, 1e10, "14000 bar")]
Flow = Annotated[float, _quantity(_FLOWS, 1e-8, 10.0, "40 L/min", bare=0.2)]
Leak = Annotated[float, _quantity(_FLOWS, 1e-12, 0.1, "0.1 L/min", zero=True, bare=0.005)]
Volume = Annotated[float, _quantity(_VOLUMES, 1e-7, 100.0, "0.5 L", bare=0.02)]
