"""What clients get when they read or monitor a node."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from asyncua import ua
from asyncua.common.utils import ServiceError
from asyncua.server.address_space import AddressSpace

from cnc_bridge.adapters.opcua.cell import GOOD, Cell, Sample
from cnc_bridge.adapters.opcua.items import DataItem, EventItem, Item
from cnc_bridge.adapters.opcua.mirror import Mirror
from cnc_bridge.adapters.opcua.nodes import PLANT, PlantNodes, span

_Attribute = ua.AttributeIds
_NOTIFIERS = (PLANT, ua.NodeId(ua.ObjectIds.Server))
_READ_ONLY = ua.DataValue(ua.Variant(1, ua.VariantType.Byte))


class Reading:
    def __init__(self, space: AddressSpace, nodes: PlantNodes, mirror: Mirror) -> None:
        self._space, self._nodes, self._mirror = space, nodes, mirror
        self._others: dict[tuple[ua.NodeId, int], Cell] = {}  # what is monitored of asyncua's own

    def read(
        self, requests: Sequence[ua.ReadValueId], stamps: ua.TimestampsToReturn, may_write: bool
    ) -> list[ua.DataValue]:
        now = datetime.now(UTC)
        return [self._read(request, stamps, now, may_write) for request in requests]

    def new_item(self, request: ua.ReadValueId, due: dict[Item, None]) -> Item:
        node, attribute = request.NodeId, request.AttributeId
        if attribute == _Attribute.EventNotifier and node in _NOTIFIERS:
            return EventItem(due, self._mirror.alarm_listeners)
        if attribute == _Attribute.Value and node in self._nodes.cells:
            signal = self._nodes.inputs.get(node)
            return DataItem(due, self._nodes.cells[node], span(signal) if signal else None)
        return DataItem(due, self._other(node, attribute), None)

    def _read(
        self, request: ua.ReadValueId, stamps: ua.TimestampsToReturn, now: datetime, may_write: bool
    ) -> ua.DataValue:
        node, attribute = request.NodeId, request.AttributeId
        cell = self._nodes.cells.get(node)
        if cell is None or attribute != _Attribute.Value:
            if cell and attribute == _Attribute.UserAccessLevel and not may_write:
                return _READ_ONLY
            return self._space.read_attribute_value(node, attribute)
        if request.IndexRange:
            return ua.DataValue(StatusCode=ua.StatusCode(ua.StatusCodes.BadIndexRangeNoData))
        sample, accepted = cell.sample, self._mirror.accepted
        # A client that reads an input back expects what it wrote, though the cycle that takes it is still to come.
        if accepted and sample.status == GOOD and (signal := self._nodes.inputs.get(node)) and signal.name in accepted:
            sample = Sample(accepted[signal.name][0], GOOD, now.timestamp())
        return cell.data_value(sample, stamps, now)

    def _other(self, node: ua.NodeId, attribute: int) -> Cell:
        if (node, attribute) not in self._others:
            cell = Cell(None)

            async def changed(_handle: int, value: ua.DataValue) -> None:
                cell.put(value.Value, GOOD, time.time())

            status, _ = self._space.add_datachange_callback(node, attribute, changed)
            if not status.is_good():
                raise ServiceError(status.value)
            cell.put(self._space.read_attribute_value(node, attribute).Value, GOOD, time.time())
            self._others[node, attribute] = cell
        return self._others[node, attribute]
