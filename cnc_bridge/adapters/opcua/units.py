"""The plant's units as OPC UA's EUInformation, by the common codes of UNECE Recommendation 20."""

from asyncua import ua

_UNECE = "http://www.opcfoundation.org/UA/units/un/cefact"
_UNITS = {
    "mm": ("MMT", "mm", "millimetre"),
    "m": ("MTR", "m", "metre"),
    "inch": ("INH", "in", "inch"),
    "deg": ("DD", "°", "degree [unit of angle]"),
    "mm/s": ("C16", "mm/s", "millimetre per second"),
    "m/s": ("MTS", "m/s", "metre per second"),
    "inch/s": ("IU", "in/s", "inch per second"),
    "deg/s": ("E96", "°/s", "degree per second"),
    "mm/s2": ("M41", "mm/s²", "millimetre per second squared"),
    "m/s2": ("MSK", "m/s²", "metre per second squared"),
    "inch/s2": ("IV", "in/s²", "inch per second squared"),
    "deg/s2": ("M45", "°/s²", "degree [unit of angle] per second squared"),
    "rpm": ("RPM", "r/min", "revolutions per minute"),
    "s": ("SEC", "s", "second [unit of time]"),
    "Hz": ("HTZ", "Hz", "hertz"),
    "kg": ("KGM", "kg", "kilogram"),
    "N": ("NEW", "N", "newton"),
    "N m": ("NU", "N·m", "newton metre"),
    "Pa": ("PAL", "Pa", "pascal"),
    "bar": ("BAR", "bar", "bar [unit of pressure]"),
    "m3": ("MTQ", "m³", "cubic metre"),
    "m3/s": ("MQS", "m³/s", "cubic metre per second"),
    "W": ("WTT", "W", "watt"),
}


def engineering_units(unit: str) -> ua.EUInformation:
    """A plugin's own unit keeps its text, under the id -1 that stands for none."""
    code, symbol, name = _UNITS.get(unit.replace("²", "2").replace("^2", "2"), ("", unit, unit))
    unit_id = int.from_bytes(code.encode(), "big") if code else -1
    return ua.EUInformation(_UNECE, unit_id, ua.LocalizedText(symbol), ua.LocalizedText(name))
