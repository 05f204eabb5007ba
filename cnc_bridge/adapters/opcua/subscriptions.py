"""The subscription services of one session, with the methods that asyncua's session calls."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError

from cnc_bridge.adapters.opcua.items import Item
from cnc_bridge.adapters.opcua.subscription import Subscription

MAX_SUBSCRIPTIONS = 100
MAX_ITEMS = 20_000
MAX_QUEUED = 500_000  # the sum of the items' queue sizes; beyond it an item gets a queue of 1

NewItem = Callable[[ua.ReadValueId, dict[Item, None]], Item]
_Codes = ua.StatusCodes


class Subscriptions:
    def __init__(self, new_item: NewItem, quiet: float) -> None:
        self.subscriptions: dict[int, Subscription] = {}
        self._new_item, self._quiet = new_item, quiet
        self._numbers = itertools.count(1)
        self._items = self._queued = 0

    async def create_subscription(
        self, asked: ua.CreateSubscriptionParameters, send: Any, _session: object, request_callback: Any
    ) -> ua.CreateSubscriptionResult:
        if len(self.subscriptions) >= MAX_SUBSCRIPTIONS:
            raise ServiceError(_Codes.BadTooManySubscriptions)
        subscription = Subscription(send, request_callback, self._quiet)
        subscription.enabled = asked.PublishingEnabled
        self.subscriptions[subscription.id] = subscription
        return ua.CreateSubscriptionResult(subscription.id, *subscription.configure(asked))

    def modify_subscription(self, asked: ua.ModifySubscriptionParameters) -> ua.ModifySubscriptionResult:
        return ua.ModifySubscriptionResult(*self._find(asked.SubscriptionId).configure(asked))

    async def set_publishing_mode(self, asked: ua.SetPublishingModeParameters) -> list[ua.StatusCode]:
        return _each(asked.SubscriptionIds, lambda id: setattr(self._find(id), "enabled", asked.PublishingEnabled))

    async def delete_subscriptions(self, ids: Sequence[int]) -> list[ua.StatusCode]:
        return _each(ids, lambda id: self._drop(self._find(id)))

    async def transfer_subscriptions(self, asked: Any, *_: object) -> list[ua.TransferResult]:
        """A subscription ends with its session, so there is none to take over."""
        return [ua.TransferResult(ua.StatusCode(_Codes.BadSubscriptionIdInvalid)) for _ in asked.SubscriptionIds]

    def close(self) -> None:
        for subscription in list(self.subscriptions.values()):
            self._drop(subscription)

    def publish(self, acks: Iterable[ua.SubscriptionAcknowledgement]) -> tuple[int, list[ua.StatusCode]]:
        for subscription in [one for one in self.subscriptions.values() if one.finished]:
            self._drop(subscription)
        if not self.subscriptions:
            raise ServiceError(_Codes.BadNoSubscription)
        results = _each(acks, lambda ack: self._find(ack.SubscriptionId).acknowledge(ack.SequenceNumber))
        return len(self.subscriptions), results

    def republish(self, asked: ua.RepublishParameters) -> ua.NotificationMessage:
        return self._find(asked.SubscriptionId).republish(asked.RetransmitSequenceNumber)

    async def create_monitored_items(self, asked: Any) -> list[ua.MonitoredItemCreateResult]:
        subscription = self._find(asked.SubscriptionId)
        results = []
        for request in asked.ItemsToCreate or ():
            try:
                if self._items >= MAX_ITEMS:
                    raise ServiceError(_Codes.BadTooManyMonitoredItems)
                item = self._new_item(request.ItemToMonitor, subscription.due)
                revised = self._configure(item, request.RequestedParameters, asked.TimestampsToReturn)
            except ServiceError as refusal:
                results.append(ua.MonitoredItemCreateResult(ua.StatusCode(refusal.code)))
                continue
            number = next(self._numbers)
            subscription.items[number] = item
            self._items += 1
            item.set_mode(request.MonitoringMode)
            results.append(ua.MonitoredItemCreateResult(ua.StatusCode(), number, *revised))
        return results

    def modify_monitored_items(self, asked: Any) -> list[ua.MonitoredItemModifyResult]:
        subscription = self._find(asked.SubscriptionId)
        results = []
        for request in asked.ItemsToModify or ():
            try:
                item = _item(subscription, request.MonitoredItemId)
                revised = self._configure(item, request.RequestedParameters, asked.TimestampsToReturn)
                results.append(ua.MonitoredItemModifyResult(ua.StatusCode(), *revised))
            except ServiceError as refusal:
                results.append(ua.MonitoredItemModifyResult(ua.StatusCode(refusal.code)))
        return results

    async def set_monitoring_mode(self, asked: ua.SetMonitoringModeParameters) -> list[ua.StatusCode]:
        subscription = self._find(asked.SubscriptionId)
        return _each(asked.MonitoredItemIds, lambda id: _item(subscription, id).set_mode(asked.MonitoringMode))

    def delete_monitored_items(self, asked: ua.DeleteMonitoredItemsParameters) -> list[ua.StatusCode]:
        subscription = self._find(asked.SubscriptionId)
        return _each(asked.MonitoredItemIds, lambda id: self._drop_item(subscription, id))

    def _configure(self, item: Item, asked: Any, stamps: ua.TimestampsToReturn) -> tuple[float, int]:
        before = item.size
        item.configure(asked, MAX_QUEUED - self._queued + before)
        item.stamps = stamps
        self._queued += item.size - before
        return 1000 * item.interval, item.size

    def _find(self, id: int) -> Subscription:
        if id not in self.subscriptions or self.subscriptions[id].expired:
            raise ServiceError(_Codes.BadSubscriptionIdInvalid)
        return self.subscriptions[id]

    def _drop(self, subscription: Subscription) -> None:
        for id in list(subscription.items):
            self._drop_item(subscription, id)
        self.subscriptions.pop(subscription.id).close()

    def _drop_item(self, subscription: Subscription, id: int) -> None:
        _item(subscription, id).set_mode(ua.MonitoringMode.Disabled)
        self._items -= 1
        self._queued -= subscription.items.pop(id).size


def _item(subscription: Subscription, id: int) -> Item:
    if id not in subscription.items:
        raise ServiceError(_Codes.BadMonitoredItemIdInvalid)
    return subscription.items[id]


def _each(targets: Iterable[Any] | None, act: Callable[[Any], object]) -> list[ua.StatusCode]:
    results = []
    for target in targets or ():
        try:
            act(target)
            results.append(ua.StatusCode())
        except ServiceError as refusal:
            results.append(ua.StatusCode(refusal.code))
    return results
