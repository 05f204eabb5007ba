"""The plant's alarms as OPC UA events, and the filters with which clients choose among them."""

import operator
import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError

from cnc_bridge.adapters.opcua.nodes import ALARM_TYPE, PLANT
from cnc_bridge.plant import Event

Alarm = Mapping[str, ua.Variant]  # an event's fields, by browse name

SEVERITY = 700
_MAX_CLAUSES = 1000
_Type, _Op = ua.VariantType, ua.FilterOperator
_BASE_TYPE = ua.NodeId(ua.ObjectIds.BaseEventType)
_OPERATORS: dict[ua.FilterOperator, Callable[..., Any]] = {
    _Op.Equals: operator.eq,
    _Op.GreaterThan: operator.gt,
    _Op.LessThan: operator.lt,
    _Op.GreaterThanOrEqual: operator.ge,
    _Op.LessThanOrEqual: operator.le,
    _Op.Not: operator.not_,
    _Op.IsNull: lambda value: value is None,
    _Op.Between: lambda value, low, high: low <= value <= high,
    _Op.InList: lambda value, *choices: value in choices,
    _Op.And: lambda first, second: first and second,
    _Op.Or: lambda first, second: first or second,
}


def alarm_of(event: Event, time: float) -> Alarm:
    return _base(ALARM_TYPE, event.message, datetime.fromtimestamp(time, UTC)) | {
        "Kind": ua.Variant(event.kind, _Type.String),
        "PlantTime": ua.Variant(float(event.time), _Type.Double),
        "Nodes": ua.Variant(list(event.nodes), _Type.String),
    }


def overflow() -> Alarm:
    kind = ua.NodeId(ua.ObjectIds.EventQueueOverflowEventType)
    return _base(kind, "events were lost, because the client's queue was full", datetime.now(UTC))


def _base(kind: ua.NodeId, message: str, time: datetime) -> dict[str, ua.Variant]:
    return {
        "EventId": ua.Variant(uuid.uuid4().bytes, _Type.ByteString),
        "EventType": ua.Variant(kind, _Type.NodeId),
        "SourceNode": ua.Variant(PLANT, _Type.NodeId),
        "SourceName": ua.Variant("Plant", _Type.String),
        "Time": ua.Variant(time, _Type.DateTime),
        "ReceiveTime": ua.Variant(datetime.now(UTC), _Type.DateTime),
        "Message": ua.Variant(ua.LocalizedText(message), _Type.LocalizedText),
        "Severity": ua.Variant(SEVERITY, _Type.UInt16),
    }


class EventSelection:
    """A filter that cannot be applied is refused, since it would otherwise hide alarms."""

    def __init__(self, asked: object) -> None:
        if not isinstance(asked, ua.EventFilter) or not 0 < len(asked.SelectClauses or ()) <= _MAX_CLAUSES:
            raise ServiceError(ua.StatusCodes.BadEventFilterInvalid)
        self._names = [_field_name(clause) for clause in asked.SelectClauses]
        self._elements: list[Any] = asked.WhereClause.Elements or []
        if sum(1 + len(element.FilterOperands or ()) for element in self._elements) > _MAX_CLAUSES:
            raise ServiceError(ua.StatusCodes.BadEventFilterInvalid)
        for index, element in enumerate(self._elements):
            if element.FilterOperator not in (*_OPERATORS, _Op.OfType):
                raise ServiceError(ua.StatusCodes.BadMonitoredItemFilterUnsupported)
            for operand in element.FilterOperands or [None]:
                leads_on = isinstance(operand, ua.ElementOperand) and index < operand.Index < len(self._elements)
                if not (leads_on or isinstance(operand, ua.LiteralOperand | ua.SimpleAttributeOperand)):
                    raise ServiceError(ua.StatusCodes.BadEventFilterInvalid)

    def fields(self, alarm: Alarm) -> list[ua.Variant]:
        return [alarm.get(name) or ua.Variant() for name in self._names]

    def admits(self, alarm: Alarm) -> bool:
        results: dict[int, Any] = {}

        def value(operand: Any) -> Any:
            if isinstance(operand, ua.ElementOperand):
                return results[operand.Index]
            variant = operand.Value if isinstance(operand, ua.LiteralOperand) else alarm.get(_field_name(operand))
            return variant and variant.Value

        for index, element in reversed(list(enumerate(self._elements))):
            operands = [value(operand) for operand in element.FilterOperands]
            if element.FilterOperator == _Op.OfType:
                results[index] = operands[0] in (_BASE_TYPE, alarm["EventType"].Value)
                continue
            try:
                results[index] = _OPERATORS[element.FilterOperator](*operands)
            except (TypeError, AttributeError):  # values that cannot be compared
                results[index] = None
        return bool(results.get(0, True))


def _field_name(operand: ua.SimpleAttributeOperand) -> str:
    return "/".join(step.Name or "" for step in operand.BrowsePath or ())
