"""Numbers as the panels write them."""

from math import ceil, floor, inf, isfinite, log10

from cnc_bridge.plant import SignalInfo, Value


def number(value: float, decimals: int = 3) -> str:
    """With fixed decimals, so that a column keeps still. Rounding leaves no -0."""
    if not isfinite(value) or abs(value) >= 1e9:
        return f"{value:.3e}"
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def reading(value: Value | None, kind: str, unit: str = "") -> str:
    if value is None or value != value:
        return "no data"
    if kind == "bool":
        return "on" if value else "off"
    if kind == "int" and isfinite(value):
        return str(int(value))
    return number(value, decimals_for(unit))


def with_unit(value: Value | None, signal: SignalInfo) -> str:
    return f"{reading(value, signal.type, signal.unit)} {signal.unit}".rstrip()


def decimals_for(unit: str) -> int:
    """A micrometre shows in every unit of length."""
    return {"m": 6, "inch": 5}.get(unit, 3)


def seconds(time: float, cycle: float) -> str:
    """With the decimals that tell one cycle from the next."""
    decimals = next((count for count in range(2, 6) if abs(round(cycle, count) - cycle) < 1e-9), 6)
    return f"{time:.{decimals}f} s"


def speed(factor: float) -> str:
    if factor == inf:
        return "full speed"
    return f"1/{1 / factor:.3g}\N{MULTIPLICATION SIGN}" if 0 < factor <= 0.5 else f"{factor:.3g}\N{MULTIPLICATION SIGN}"


def achieved(factor: float) -> str:
    """A measured speed, to two digits, so that it keeps still."""
    return speed(1 / round(1 / factor)) if factor < 0.2 else f"{float(f'{factor:.2g}'):g}\N{MULTIPLICATION SIGN}"


def scale(low: float, high: float, room: float, *, whole: bool = False) -> list[tuple[float, str]]:
    """Ticks beside a chart: two even where there is hardly room, since one alone tells no size."""
    found = next((each for most in (room, 3, 4, 6) if len(each := ticks(low, high, max(most, room))) > 1), [])
    return [(value, number(value, 0)) for value, _ in found if value.is_integer()] if whole else found


def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Round values for an axis, with their labels."""
    rough = (high - low) / max(most, 1)
    if not 0 < rough < inf:
        return []
    power = 10.0 ** floor(log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * (1 - 1e-9))
    decimals = max(0, -floor(log10(step) + 1e-9))
    values = (index * step for index in range(ceil(low / step), floor(high / step) + 1))
    return [(value, number(value, decimals)) for value in values]
