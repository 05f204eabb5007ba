"""Units as they stand in the titles of columns."""

import re
from math import pi

_LENGTHS = {"mm": 1e-3, "cm": 1e-2, "m": 1.0, "um": 1e-6, "in": 0.0254, "inch": 0.0254, "мм": 1e-3, "м": 1.0}
_ANGLES = {"deg": pi / 180, "°": pi / 180, "grad": pi / 180, "degrees": pi / 180, "rad": 1.0, "rev": 2 * pi}
_TIMES = {
    **dict.fromkeys(("s", "sec", "secs", "sek", "second", "seconds", "\u0441"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds", "мс"), 1e-3),
    **{"us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "d": 86400.0},
}
_KINDS = {
    "length": _LENGTHS,
    "angle": _ANGLES,
    "time": _TIMES,
    "force": {"n": 1.0, "dan": 10.0, "kn": 1e3, "lbf": 4.4482216152605, "kgf": 9.80665, "н": 1.0, "кн": 1e3},
    "torque": {"nm": 1.0, "knm": 1e3, "ncm": 1e-2},
    "pressure": {"pa": 1.0, "kpa": 1e3, "mpa": 1e6, "bar": 1e5, "mbar": 100.0, "psi": 6894.757293168},
    "mass": {"kg": 1.0, "g": 1e-3, "t": 1e3},
    "angle/s": {"rpm": pi / 30, "1/min": pi / 30, "u/min": pi / 30},
    "share": {"": 1.0, "%": 0.01},
}
_UNITS = {name: (kind, size) for kind, units in _KINDS.items() for name, size in units.items()} | {
    f"{name}/{per}": (f"{kind}/s", size / seconds)
    for kind in ("length", "angle")
    for name, size in _KINDS[kind].items()
    for per, seconds in (("s", 1), ("sec", 1), ("min", 60))
}
_NO_UNIT = re.compile(r"-*|1|0/1|bool(ean)?|bit|l?real|float|double|u?[sdl]?int\d*|[dl]?word|byte", re.IGNORECASE)
_BRACKETED = re.compile(r"(.*?)(?:\[([^\[\]]*)\]|\(([^()]*)\))")


def size_of(unit: str) -> tuple[str, float] | None:
    """What it measures, and how much one of it is in SI."""
    return _UNITS.get(re.sub(r"[\s*·]", "", unit).replace("\u00b5", "u").replace("\u03bc", "u").lower())


def factor(unit: str, to: str) -> float | None:
    if unit == to:
        return 1.0
    given, wanted = size_of(unit), size_of(to)
    return given[1] / wanted[1] if given and wanted and given[0] == wanted[0] else None


def unit_in(cell: str) -> str | None:
    """Of a cell in a row of units or of data types. None if it is neither."""
    bracketed = _BRACKETED.fullmatch(cell)
    unit = (bracketed[2] or bracketed[3] or "").strip() if bracketed and not bracketed[1] else cell
    if _NO_UNIT.fullmatch(unit):
        return ""
    return unit if unit != cell or size_of(unit) else None


def split_title(title: str) -> tuple[str, str]:
    """The name and the unit of `force [kN]`, `force (kN)`, `force in kN`, `force/kN` or `force_kN`."""
    if found := _BRACKETED.fullmatch(title):
        name, unit = found[1].strip(), (found[2] or found[3] or "").strip()
        if name and (unit == "1" or not unit.isdigit()) and found[1] + "[1]" != title:  # `Axis[1]` is a name
            return name, "" if _NO_UNIT.fullmatch(unit) else unit
        return title, ""
    for cut in re.finditer(r" in |[ _/]", title):
        name, unit = title[: cut.start()].rstrip(" /,"), title[cut.end() :].strip()
        word = cut[0] in "_ " and unit.lower() in ("in", "t", "d", "h", "g", "n", "m", "min", "rev")  # `clamp_in`
        if name and unit and size_of(unit) and (not word or unit == "N"):
            return name, unit
    return title, ""
