"""The values that one setting takes: a list, a range in steps, or a distribution to draw from."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from statistics import NormalDist
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.scene.document import parse_document

MAX_VALUES = 100_000

_NUMBER = r"\s*([-+]?(?:[0-9]{1,18}(?:\.[0-9]{1,18})?|\.[0-9]{1,18})(?:e[-+]?[0-9]{1,2})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.(?!\.){_NUMBER}(?::{_NUMBER})?", re.IGNORECASE)
_NORMAL = re.compile(rf"\s*normal:{_NUMBER}:{_NUMBER}", re.IGNORECASE)
_MISTYPED = re.compile(r"normal\s*[:(].*|[-+0-9.e]*[0-9][-+0-9.e\s]*(?:[:;\s]|\.\.)[-+0-9.e:;\s]*", re.IGNORECASE)
_DASHED = re.compile(r"-?[0-9.]+-[0-9.]+")
_DECIMAL_COMMAS = re.compile(r"\s*-?[0-9]+(?:,[0-9]+)?(?:\s*,\s+-?[0-9]+(?:,[0-9]+)?)+\s*")  # 0,5, 1, 1,5
_FORMS = "write A,B,C or FROM..TO:STEP with decimal points, or for draws FROM..TO or normal:MEAN:DEVIATION"
_LONGEST_WORD = 200  # that is looked at for a mistyped range


@dataclass(frozen=True)
class Listed:
    values: tuple[Any, ...]

    def at(self, share: float) -> Any:
        return self.values[int(share * len(self.values))]


@dataclass(frozen=True)
class Uniform:
    low: float
    high: float

    def at(self, share: float) -> float:
        return min(max(_short(self.low + share * (self.high - self.low), self.high - self.low), self.low), self.high)


@dataclass(frozen=True)
class Normal:
    mean: float
    deviation: float

    def at(self, share: float) -> float:
        return _short(NormalDist(self.mean, self.deviation).inv_cdf(share or 0.5), self.deviation)


Values = Listed | Uniform | Normal


def read_values(name: str, given: Any) -> Values:
    """From the text of `--vary`, or from any sequence."""
    try:
        if isinstance(given, str):
            return _from_text(given)
        if isinstance(given, Mapping | bytes) or not isinstance(given, Iterable):
            raise ValueError("give a list of values, or text such as '0.1..0.4:0.1'")
        return _listed(sorted(given, key=str) if isinstance(given, set | frozenset) else islice(given, MAX_VALUES + 1))
    except (ValueError, InputError) as error:
        raise InputError(getattr(error, "cause", str(error)), f"vary {name}") from None


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def shown(value: Any) -> str:
    """As `--set` takes it."""
    return value if isinstance(value, str) else f"{value:.15g}" if isinstance(value, float) else json.dumps(value)


def described(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={shown(value)}" for name, value in settings.items())


def plain_value(value: Any) -> Any:
    """As JSON gives it back, so that a run is the same wherever its settings have travelled."""
    try:
        return json.loads(json.dumps(value, allow_nan=False, default=_unwrapped))
    except (TypeError, ValueError):
        raise ValueError(f"{str(value)[:40]} is no value for a setting") from None


def _unwrapped(value: Any) -> Any:
    if hasattr(value, "tolist"):  # of NumPy
        return value.tolist()
    return value.__fspath__() if hasattr(value, "__fspath__") else dict(value)


def _from_text(text: str) -> Values:
    if found := _NORMAL.fullmatch(text):
        if float(found[2]) <= 0:
            raise ValueError("the standard deviation must be above 0")
        return Normal(float(found[1]), float(found[2]))
    if found := _RANGE.fullmatch(text):
        low, high = Decimal(found[1]), Decimal(found[2])
        if float(low) >= float(high):
            raise ValueError(f"a range goes from low to high, not from {found[1]} to {found[2]}")
        return _stepped(low, high, Decimal(found[3])) if found[3] else Uniform(float(low), float(high))
    items = parse_document(f"[{text}]", "values")
    words = [item[:_LONGEST_WORD] for item in items if isinstance(item, str)] if isinstance(items, list) else []
    if not isinstance(items, list) or any(_MISTYPED.fullmatch(word) or _DASHED.fullmatch(word) for word in words):
        raise ValueError(f"cannot read {text[:60]!r}; {_FORMS}")
    unevenly_spaced = re.search("[0-9],[0-9]", text) and _DECIMAL_COMMAS.fullmatch(text)
    if unevenly_spaced or any(re.fullmatch("0[0-9]+", word) for word in words):
        raise ValueError(f"{text[:60]!r} seems to have a number with a comma; {_FORMS}")
    return _listed(items)


def _stepped(low: Decimal, high: Decimal, step: Decimal) -> Listed:
    """In decimals, so that three steps of 0.1 are 0.3. A value is the same whatever the step, for the journal."""
    if step <= 0:
        raise ValueError("the step must be above 0")
    if (steps := (high - low) / step) >= MAX_VALUES:
        raise ValueError(f"the range has over {MAX_VALUES:,} values")
    if steps != int(steps):
        raise ValueError(f"steps of {step} from {low} do not land on {high}")
    values = (low + index * step for index in range(int(steps) + 1))
    return _listed(int(value) if value == int(value) and abs(value) < 2**53 else float(value) for value in values)


def _listed(given: Iterable[Any]) -> Listed:
    if not 0 < len(items := list(given)) <= MAX_VALUES:
        raise ValueError(f"give from 1 to {MAX_VALUES:,} values")
    values: dict[Any, Any] = {}
    for value in map(plain_value, items):
        if value is None:
            raise ValueError("a value is empty")
        if (key := value if is_number(value) else json.dumps(value)) in values:
            hint = "; a decimal point is written as a point" if is_number(value) else ""
            raise ValueError(f"the value {shown(value)[:40]} is given twice{hint}")
        values[key] = value
    return Listed(tuple(values.values()))


def _short(value: float, spread: float) -> float:
    """Few enough digits to type again."""
    return round(value, 4 - math.floor(math.log10(spread)))
