import pytest
from asyncua import ua
from asyncua.common.utils import ServiceError

from cnc_bridge import Event
from cnc_bridge.adapters.opcua.alarms import alarm_of
from cnc_bridge.adapters.opcua.cell import GOOD, LOST, Cell
from cnc_bridge.adapters.opcua.items import DataItem, EventItem


def monitor(cell, limits=None, **asked):
    cell.put(0.0, GOOD, 0.0)
    item = DataItem({}, cell, limits)
    item.configure(ua.MonitoringParameters(**asked), 1000)
    item.set_mode(ua.MonitoringMode.Reporting)
    return item


def queued(item):
    return [sample.value for sample in item.queue]


@pytest.fixture
def cell():
    return Cell(ua.VariantType.Double)


def test_a_double_is_thinned_to_its_interval_and_ends_at_the_newest(cell):
    item = monitor(cell, QueueSize=100, SamplingInterval=4000)
    for second in range(1, 11):
        cell.put(float(second), GOOD, second)
    assert queued(item) == [0, 4, 8, 10]


@pytest.mark.parametrize("kind", [ua.DeadbandType.Absolute, ua.DeadbandType.Percent])
def test_a_deadband_hides_neither_a_drift_nor_a_loss(cell, kind):
    chosen = ua.DataChangeFilter(ua.DataChangeTrigger.StatusValue, kind, 2.5)
    item = monitor(cell, (-50, 50), QueueSize=100, Filter=chosen)
    for step in range(1, 8):
        cell.put(float(step), GOOD, step)
    cell.put(None, LOST, 8)
    cell.put(7.0, GOOD, 9)
    assert queued(item) == [0, 3, 6, None, 7]


def test_a_queue_that_keeps_the_oldest_still_ends_at_the_newest(cell):
    item = monitor(cell, QueueSize=3, DiscardOldest=False)
    for step in range(1, 8):
        cell.put(float(step), GOOD, step)
    assert [(sample.value, sample.status) for sample in item.queue] == [(0, 0), (1, 0), (7, 0x480)]


def test_a_disabled_item_holds_nothing_and_starts_from_the_present(cell):
    item = monitor(cell, QueueSize=10**9)
    item.set_mode(ua.MonitoringMode.Disabled)
    cell.put(5.0, GOOD, 1)
    assert (item.size, queued(item), cell.listeners) == (1000, [], {})
    item.set_mode(ua.MonitoringMode.Reporting)
    assert queued(item) == [5]


def test_events_are_filtered_and_an_overflow_is_announced():
    def field(name):
        return ua.SimpleAttributeOperand(BrowsePath=[ua.QualifiedName(name)])

    def asking(operator):
        where = ua.ContentFilterElement(operator, [field("Kind"), ua.LiteralOperand(ua.Variant("collision"))])
        return ua.MonitoringParameters(
            Filter=ua.EventFilter([field("Message")], ua.ContentFilter([where])), QueueSize=2
        )

    listeners = {}
    item = EventItem({}, listeners)
    with pytest.raises(ServiceError):
        item.configure(asking(ua.FilterOperator.Like), 1000)
    item.configure(asking(ua.FilterOperator.Equals), 1000)
    item.set_mode(ua.MonitoringMode.Reporting)
    (offer,) = listeners
    for number, kind in enumerate(["collision", "collision", "collision", "limit"]):
        offer(alarm_of(Event(0.0, kind, str(number)), 0.0))
    lost, *rest = (item.take(None).EventFields[0].Value.Text for _ in range(3))
    assert "events were lost" in lost and rest == ["1", "2"] and not item.queue
