"""A value that changes. It becomes a DataValue, which is slow to make, only when a client gets it."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from asyncua import ua

GOOD = ua.StatusCodes.Good
FORCED = ua.StatusCodes.GoodLocalOverride
LOST = ua.StatusCodes.BadNoCommunication

_SOURCE = (ua.TimestampsToReturn.Source, ua.TimestampsToReturn.Both)
_SERVER = (ua.TimestampsToReturn.Server, ua.TimestampsToReturn.Both)


class Sample(NamedTuple):
    value: Any  # None while the status is bad
    status: int
    time: float  # seconds since 1970


class Cell:
    def __init__(self, variant_type: ua.VariantType | None) -> None:
        """Without a type, the values are Variants already."""
        self.variant_type = variant_type
        self.sample = Sample(None, ua.StatusCodes.BadWaitingForInitialData, 0.0)
        self.listeners: dict[Callable[[Sample], None], None] = {}

    def put(self, value: Any, status: int, time: float) -> None:
        if value != self.sample.value or status != self.sample.status:
            self.sample = sample = Sample(value, status, time)
            for listener in self.listeners:
                listener(sample)

    def data_value(self, sample: Sample, stamps: ua.TimestampsToReturn, now: datetime) -> ua.DataValue:
        value, status = sample.value, sample.status
        if type(value) is int and not -(2**63) <= value < 2**63:
            value, status = None, ua.StatusCodes.BadOutOfRange
        if value is not None and self.variant_type is not None:
            value = ua.Variant(value, self.variant_type, None, False)
        source = datetime.fromtimestamp(sample.time, UTC) if stamps in _SOURCE else None
        return ua.DataValue(value, ua.StatusCode(status), source, now if stamps in _SERVER else None)
