"""Times that are written as a clock shows them, or as IEC 61131-3 does."""

import re
from collections.abc import Sequence
from datetime import date

_DAY = 86400
_STAMP = re.compile(
    r"(?:(?:l?dt|l?tod)#)?(?:(?P<a>\d{1,4})(?P<cut>[./-])(?P<b>\d\d?)[./-](?P<c>\d{1,4}),?[ T_-]+)?"
    r"(?:(?P<h>\d{1,4}):)?(?P<m>\d\d?):(?P<s>\d\d)(?:[.,:](?P<part>\d+(?:[._ ]\d{3})*))?"
    r"\s*(?P<half>[ap]m)?\s*(?:z|utc|(?P<sign>[+-])(?P<zh>\d\d):?(?P<zm>\d\d)?)?",
    re.IGNORECASE | re.ASCII,
)
_SPANS = {"d": _DAY, "h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SPAN = r"(\d{1,12}(?:\.\d+)?)(ms|us|ns|d|h|m|s)_?"
_DURATION = re.compile(rf"l?t(?:ime)?#(?:{_SPAN})+", re.ASCII)


class NoTimeError(ValueError):
    def __init__(self, row: int) -> None:
        self.row = row


def is_clock(cell: str) -> bool:
    return bool(_STAMP.fullmatch(cell) or _DURATION.fullmatch(cell.lower()))


def seconds(cells: Sequence[str]) -> list[float]:
    """From some moment near the first."""
    if "#" in cells[0] and ":" not in cells[0]:
        return [_duration(cell.lower(), row) for row, cell in enumerate(cells)]
    stamps: list[re.Match[str]] = []
    for row, cell in enumerate(cells):
        found = _STAMP.fullmatch(cell)
        if not found or (stamps and bool(found["a"]) != bool(stamps[0]["a"])):
            raise NoTimeError(row)
        stamps.append(found)
    of_day = [_of_day(stamp, row) for row, stamp in enumerate(stamps)]
    if stamps[0]["a"]:
        return [_DAY * day + time for day, time in zip(_days(stamps), of_day, strict=True)]
    turn, turns, times = _DAY if stamps[0]["h"] else 3600, 0, of_day[:1]
    for time in of_day[1:]:
        turns += time + turns * turn < times[-1] - 0.9 * turn  # past midnight, or the full hour
        times.append(time + turns * turn)
    return times


def _duration(cell: str, row: int) -> float:
    if not _DURATION.fullmatch(cell):
        raise NoTimeError(row)
    return sum(float(count) * _SPANS[unit] for count, unit in re.findall(_SPAN, cell))


def _of_day(stamp: re.Match[str], row: int) -> float:
    hour, minute, second = int(stamp["h"] or 0), int(stamp["m"]), int(stamp["s"])
    if second > 60 or (stamp["h"] and minute > 59):
        raise NoTimeError(row)
    if stamp["half"]:
        hour = hour % 12 + 12 * (stamp["half"].lower() == "pm")
    zone = (60 * int(stamp["zh"]) + int(stamp["zm"] or 0)) * int(f"{stamp['sign']}1") if stamp["sign"] else 0
    digits = re.sub(r"\D", "", stamp["part"] or "0")
    if stamp["part"] and stamp.string[stamp.start("part") - 1] == ":":  # a count of milliseconds
        digits = digits.zfill(3)
    return 3600 * hour + 60 * (minute - zone) + second + float(f"0.{digits}")


def _days(stamps: Sequence[re.Match[str]]) -> list[int]:
    """Only differences count, so 01/02 is in doubt only if the date changes: the shorter trace is then right."""
    readings, furthest = [], 0
    for order in ("abc",) if len(stamps[0]["a"]) == 4 else ("cba", "cab", "abc"):
        days = []
        try:
            for stamp in stamps:
                year, month, day = (int(stamp[key]) for key in order)
                days.append(date(year + 2000 * (year < 100), month, day).toordinal())
        except ValueError:
            furthest = max(furthest, len(days))
        else:
            readings.append([day - days[0] for day in days])
    if not readings:
        raise NoTimeError(furthest)
    return min(readings, key=lambda days: max(days) - min(days))
