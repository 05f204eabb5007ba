"""One subscription's publishing.

asyncua's own copies each change for each item, drops from a full queue without the overflow bit, and measures a
deadband from the last value seen, so that a slow axis seems to stand still.
"""

import asyncio
import itertools
import math
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError

from cnc_bridge.adapters.opcua.items import Item

MIN_INTERVAL, MAX_INTERVAL = 10.0, 60_000.0  # ms
MAX_NOTIFICATIONS = 1000  # in one message
_KEPT_MESSAGES = 10
_numbers = itertools.count(1)


class Subscription:
    def __init__(self, send: Callable[..., Any], next_request: Callable[[int], Any], quiet: float) -> None:
        """`next_request` gives a waiting Publish request; if there is none, `publish_results` gets the next to come.

        A client hears from it at least every `quiet` seconds, or once an interval if that is longer.
        """
        self.id = next(_numbers)
        self.items: dict[int, Item] = {}
        self.due: dict[Item, None] = {}
        self.enabled = True
        self.expired = self.finished = False  # it is finished once its client has been told that it has expired
        self._send, self._next_request, self._quiet = send, next_request, quiet
        self._sequence = 1
        self._sent: dict[int, ua.NotificationMessage] = {}
        self._idle = math.inf  # intervals since the last message; the first is due at once
        self._starved = 0  # intervals for which a message has waited for a request
        self._task: asyncio.Task[None] | None = None

    def configure(self, asked: Any) -> tuple[float, int, int]:
        """Takes the parameters of CreateSubscription or ModifySubscription, and returns them as revised."""
        interval = asked.RequestedPublishingInterval
        self.interval: float = min(interval, MAX_INTERVAL) if interval > MIN_INTERVAL else MIN_INTERVAL
        self._keep_alive = max(1, min(asked.RequestedMaxKeepAliveCount, int(1000 * self._quiet / self.interval)))
        self._lifetime = max(asked.RequestedLifetimeCount, 3 * self._keep_alive, math.ceil(10_000 / self.interval))
        self._most = min(asked.MaxNotificationsPerPublish or MAX_NOTIFICATIONS, MAX_NOTIFICATIONS)
        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(self._run())
        return self.interval, self._lifetime, self._keep_alive

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        for item in self.items.values():
            item.set_mode(ua.MonitoringMode.Disabled)

    def acknowledge(self, number: int) -> None:
        if self._sent.pop(number, None) is None:
            raise ServiceError(ua.StatusCodes.BadSequenceNumberUnknown)

    def republish(self, number: int) -> ua.NotificationMessage:
        if number not in self._sent:
            raise ServiceError(ua.StatusCodes.BadMessageNotAvailable)
        return self._sent[number]

    async def publish_results(self, request: Any) -> bool:
        """Answers this request, and further waiting ones while notifications are left over."""
        while request is not None:
            message = self._message()
            more = self.enabled and bool(self.due)
            await self._send(ua.PublishResult(self.id, list(self._sent), more, message), request)
            request = self._next_request(self.id) if more else None
        return True

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        moment = loop.time()
        while not self.expired:
            moment = max(moment + self.interval / 1000, loop.time())
            await asyncio.sleep(moment - loop.time())
            self._idle += 1
            if (self.enabled and self.due) or self._idle >= self._keep_alive:
                self._starved += 1
                await self.publish_results(self._next_request(self.id))
            if self._starved > self._lifetime:
                self.expired = True
                self.close()

    def _message(self) -> ua.NotificationMessage:
        now = datetime.now(UTC)
        self._idle = self._starved = 0
        taken: list[Any] = []
        while self.enabled and self.due and len(taken) < self._most:
            item = next(iter(self.due))
            del self.due[item]
            while item.queue and len(taken) < self._most:
                taken.append(item.take(now))
            if item.queue:
                self.due[item] = None
        data: list[Any] = []
        if changes := [one for one in taken if isinstance(one, ua.MonitoredItemNotification)]:
            data.append(ua.DataChangeNotification(changes))
        if events := [one for one in taken if isinstance(one, ua.EventFieldList)]:
            data.append(ua.EventNotificationList(events))
        if self.expired:
            self.finished = True
            data.append(ua.StatusChangeNotification(ua.StatusCode(ua.StatusCodes.BadTimeout)))
        message = ua.NotificationMessage(self._sequence, now, data)
        if data:
            self._sent[self._sequence] = message
            self._sequence = self._sequence % (2**32 - 1) + 1
            if len(self._sent) > _KEPT_MESSAGES:
                del self._sent[next(iter(self._sent))]
        return message
