"""Monitored items: what a subscription queues between two notifications."""

import math
from collections import deque
from collections.abc import Callable
from datetime import datetime
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError
from asyncua.ua import uaprotocol_auto

from cnc_bridge.adapters.opcua.alarms import Alarm, EventSelection, overflow
from cnc_bridge.adapters.opcua.cell import Cell, Sample

MAX_QUEUE = 1000
_OVERFLOW = 0x480  # the info bits of a status: DataValue, Overflow
_NUMBERS = (ua.VariantType.Double, ua.VariantType.Int64)
_Mode = ua.MonitoringMode


class Item:
    def __init__(self, due: dict["Item", None]) -> None:
        """An item enters itself in `due` when it has something to report."""
        self._due = due
        self.mode = _Mode.Disabled
        self.queue: deque[Any] = deque()
        self.size = 0  # of the queue
        self.interval = 0.0  # s
        self.stamps = ua.TimestampsToReturn.Both
        self._handle = 0
        self._discard_oldest = True

    def configure(self, asked: ua.MonitoringParameters, room: int) -> None:
        """Refuses with a ServiceError before it changes anything. `room` is the longest queue that it may have."""
        self._handle, self._discard_oldest = asked.ClientHandle, asked.DiscardOldest
        self.size = max(1, min(asked.QueueSize, MAX_QUEUE, room))

    def set_mode(self, mode: ua.MonitoringMode) -> None:
        was, self.mode = self.mode, mode
        self._due.pop(self, None)
        if mode == _Mode.Disabled:
            self.queue.clear()
            self._stop()
        elif was == _Mode.Disabled:
            self._start()
        self._announce()

    def take(self, now: datetime) -> Any:
        """The oldest notification."""
        raise NotImplementedError

    def _start(self) -> None:
        raise NotImplementedError

    def _stop(self) -> None:
        raise NotImplementedError

    def _announce(self) -> None:
        if self.queue and self.mode == _Mode.Reporting:
            self._due[self] = None


class DataItem(Item):
    """Every change is queued. Only a Double is thinned to the sampling interval, in which its newest value wins."""

    def __init__(self, due: dict[Item, None], cell: Cell, limits: tuple[float, float] | None) -> None:
        super().__init__(due)
        self._cell, self._limits = cell, limits
        self._last: Sample | None = None
        self._slot_end = 0.0
        self._deadband = 0.0
        self._status_only = False

    def configure(self, asked: ua.MonitoringParameters, room: int) -> None:
        chosen: Any = asked.Filter
        if isinstance(chosen, ua.ExtensionObject) and chosen.TypeId.is_null():
            chosen = ua.DataChangeFilter(ua.DataChangeTrigger.StatusValue)
        if not isinstance(chosen, uaprotocol_auto.DataChangeFilter):  # `ua` has a subclass by this name
            raise ServiceError(ua.StatusCodes.BadMonitoredItemFilterUnsupported)
        self._deadband = self._width(chosen)
        self._status_only = chosen.Trigger == ua.DataChangeTrigger.Status
        super().configure(asked, room)
        thinned = self._cell.variant_type == ua.VariantType.Double and 0 < asked.SamplingInterval < math.inf
        self.interval = asked.SamplingInterval / 1000 if thinned else 0.0
        self._trim()

    def take(self, now: datetime) -> ua.MonitoredItemNotification:
        return ua.MonitoredItemNotification(self._handle, self._cell.data_value(self.queue.popleft(), self.stamps, now))

    def _width(self, chosen: ua.DataChangeFilter) -> float:
        kind, width = chosen.DeadbandType, float(chosen.DeadbandValue)
        if kind == ua.DeadbandType.None_:
            return 0.0
        if self._cell.variant_type not in _NUMBERS:
            raise ServiceError(ua.StatusCodes.BadFilterNotAllowed)
        if kind == ua.DeadbandType.Absolute and width >= 0:
            return width
        if kind == ua.DeadbandType.Percent and self._limits and 0 <= width <= 100:
            return width / 100 * (self._limits[1] - self._limits[0])
        raise ServiceError(ua.StatusCodes.BadDeadbandFilterInvalid)

    def _start(self) -> None:
        self._last = None
        self._cell.listeners[self._offer] = None
        self._offer(self._cell.sample)
        self._slot_end = 0.0

    def _stop(self) -> None:
        self._cell.listeners.pop(self._offer, None)

    def _offer(self, sample: Sample) -> None:
        last, queue = self._last, self.queue
        if last is not None and last.status == sample.status:
            # Against the last value queued, not the last seen, or a slow drift would never be reported.
            if self._status_only or (self._deadband and abs(sample.value - last.value) <= self._deadband):
                return
            if queue and (self.size == 1 or (self.interval and sample.time < self._slot_end)):
                flagged = queue[-1].status != sample.status
                self._last, queue[-1] = sample, _flagged(sample) if flagged else sample
                return
        self._last, self._slot_end = sample, sample.time + self.interval
        queue.append(sample)
        self._trim()
        self._announce()

    def _trim(self) -> None:
        queue = self.queue
        while len(queue) > self.size:
            gone, marked = (0, 0) if self._discard_oldest else (-2, -1)
            del queue[gone]
            if self.size > 1:
                queue[marked] = _flagged(queue[marked])


class EventItem(Item):
    def __init__(self, due: dict[Item, None], listeners: dict[Callable[[Alarm], None], None]) -> None:
        super().__init__(due)
        self._listeners = listeners
        self._overflow: Alarm | None = None

    def configure(self, asked: ua.MonitoringParameters, room: int) -> None:
        self._selection = EventSelection(asked.Filter)
        super().configure(asked, room)
        if asked.QueueSize <= 1:  # 0 and 1 ask for the server's default and its minimum
            self.size = max(1, min(MAX_QUEUE if asked.QueueSize == 0 else 100, room))

    def take(self, now: datetime) -> ua.EventFieldList:
        alarm, self._overflow = self._overflow or self.queue.popleft(), None
        return ua.EventFieldList(self._handle, self._selection.fields(alarm))

    def _start(self) -> None:
        self._listeners[self._offer] = None

    def _stop(self) -> None:
        self._listeners.pop(self._offer, None)

    def _offer(self, alarm: Alarm) -> None:
        if self._selection.admits(alarm):
            self.queue.append(alarm)
            while len(self.queue) > self.size:
                del self.queue[0 if self._discard_oldest else -1]
                self._overflow = self._overflow or overflow()
            self._announce()


def _flagged(sample: Sample) -> Sample:
    return Sample(sample.value, sample.status | _OVERFLOW, sample.time)
