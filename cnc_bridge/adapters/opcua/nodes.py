"""The plant's part of the address space.

Namespace 2 holds signals and aliases under their own names, and namespace 3 all else, so no name in a scene can clash.
"""

from collections.abc import Mapping
from typing import Any

from asyncua import ua
from asyncua.server.address_space import NodeManagementService

from cnc_bridge.adapters.opcua.cell import Cell
from cnc_bridge.adapters.opcua.units import engineering_units
from cnc_bridge.link import Welcome
from cnc_bridge.plant import SignalInfo
from cnc_bridge.signals import by_every_name

NAMESPACES = ("urn:plantsim:signals", "urn:plantsim:model")
SIGNALS, MODEL = 2, 3
PLANT = ua.NodeId("Plant", MODEL)
ALARM_TYPE = ua.NodeId("PlantAlarmEventType", MODEL)

_Ids, _Type = ua.ObjectIds, ua.VariantType
_TYPES = {"bool": _Type.Boolean, "int": _Type.Int64, "float": _Type.Double}
_UNBOUNDED = 1e9  # the limit of an input that has none of its own
_FACTS = {
    "Time": (_Type.Double, "s", "Simulated time since the start or the last reset"),
    "Cycle": (_Type.Double, "s", "Simulated time of one cycle"),
    "Overruns": (_Type.Int64, "", "Realtime cycles that were late"),
    "Resets": (_Type.Int64, "", "How often a controller has sent the plant back to its start"),
    "Clock": (_Type.String, "", "realtime, lockstep or stopped"),
    "Controller": (_Type.String, "", "The name of the controller on the native protocol, if there is one"),
    "Forced": (_Type.Int64, "", "How many signals are forced"),
    "Faults": (_Type.Int64, "", "How many faults are active"),
    "LostCycles": (_Type.Int64, "", "Cycles whose changes this server was too slow to take, and so did not report"),
    "LastRefusal": (_Type.String, "", "Why the latest refused write of an OPC UA client was refused"),
}
_ALARM_FIELDS = {
    "Kind": (_Type.String, "The kind of alarm, such as collision"),
    "PlantTime": (_Type.Double, "Simulated seconds"),
    "Nodes": (_Type.String, "The nodes and parts of the scene that it concerns"),
}


class PlantNodes:
    def __init__(self, service: NodeManagementService, welcome: Welcome) -> None:
        signals = by_every_name((*welcome.inputs, *welcome.outputs), welcome.aliases)
        writable = {signal.name for signal in welcome.inputs}
        self._service = service
        self.signals: dict[str, Cell] = {}  # by device.signal
        self.facts: dict[str, Cell] = {}
        self.cells: dict[ua.NodeId, Cell] = {}
        self.inputs = {ua.NodeId(name, SIGNALS): signal for name, signal in signals.items() if signal.name in writable}
        self._add_signals(signals)
        self._add_facts()
        self._add_alarm_type()

    def _add_signals(self, signals: Mapping[str, SignalInfo]) -> None:
        self._object(PLANT, "Plant", "The devices and their signals", events=True)
        self._service.add_references(
            [ua.AddReferencesItem(ua.NodeId(_Ids.Server), ua.NodeId(_Ids.HasNotifier), True, None, PLANT)]
        )
        aliases = self._object(ua.NodeId("Aliases", MODEL), "Aliases", "Signals under the scene's further names")
        devices: dict[str, ua.NodeId] = {}
        for name, signal in sorted(signals.items()):
            device, _, key = name.rpartition(".")
            about = signal.about
            if name != signal.name:
                parent, key, about = aliases, name, f"{signal.name}: {about}".removesuffix(": ")
            elif device in devices:
                parent = devices[device]
            else:
                parent = devices[device] = self._object(ua.NodeId(f"Plant.{device}", MODEL), device, "", PLANT)
            node = ua.NodeId(name, SIGNALS)
            self.cells[node] = self.signals.setdefault(signal.name, Cell(_TYPES[signal.type]))
            writable = node in self.inputs
            about = about or ("An input of the plant" if writable else "An output of the plant")
            self._variable(node, key, about, parent, _TYPES[signal.type], signal.unit, span(signal), writable)

    def _add_facts(self) -> None:
        parent = self._object(ua.NodeId("Simulation", MODEL), "Simulation", "The simulator's own state")
        for name, (kind, unit, about) in _FACTS.items():
            node = ua.NodeId(f"Simulation.{name}", MODEL)
            self.cells[node] = self.facts[name] = Cell(kind)
            self._variable(node, name, about, parent, kind, unit)

    def _add_alarm_type(self) -> None:
        name = "PlantAlarmEventType"
        attributes = _labelled(ua.ObjectTypeAttributes(IsAbstract=False), name, "An alarm of the plant")
        self._add(ALARM_TYPE, ua.NodeClass.ObjectType, attributes, ua.NodeId(_Ids.BaseEventType), _Ids.HasSubtype, 0)
        for field, (kind, about) in _ALARM_FIELDS.items():
            attributes = _scalar(field, about, kind.value)
            if field == "Nodes":
                attributes.ValueRank = ua.ValueRank.OneDimension
            node = ua.NodeId(f"{name}.{field}", MODEL)
            self._add(node, ua.NodeClass.Variable, attributes, ALARM_TYPE, _Ids.HasProperty, _Ids.PropertyType)

    def _object(
        self, node: ua.NodeId, name: str, about: str, parent: ua.NodeId | None = None, events: bool = False
    ) -> ua.NodeId:
        attributes = _labelled(ua.ObjectAttributes(EventNotifier=int(events)), name, about)
        parent = parent or ua.NodeId(_Ids.ObjectsFolder)
        self._add(node, ua.NodeClass.Object, attributes, parent, _Ids.Organizes, _Ids.BaseObjectType)
        return node

    def _variable(
        self,
        node: ua.NodeId,
        name: str,
        about: str,
        parent: ua.NodeId,
        kind: ua.VariantType,
        unit: str,
        limits: tuple[float, float] | None = None,
        writable: bool = False,
    ) -> None:
        attributes = _scalar(name, about, kind.value)
        attributes.AccessLevel = attributes.UserAccessLevel = 3 if writable else 1
        # AnalogItemType must have a range, and a range that was made up would mislead.
        definition = _Ids.AnalogItemType if limits else _Ids.AnalogUnitType if unit else _Ids.BaseDataVariableType
        self._add(node, ua.NodeClass.Variable, attributes, parent, _Ids.HasComponent, definition)
        if unit:
            self._property(node, "EngineeringUnits", engineering_units(unit), _Ids.EUInformation)
        if limits:
            self._property(node, "EURange", ua.Range(*limits), _Ids.Range)

    def _property(self, parent: ua.NodeId, name: str, value: object, data_type: int) -> None:
        attributes = _scalar(name, "", data_type)
        attributes.Value = ua.Variant(value, _Type.ExtensionObject)
        node = ua.NodeId(f"{name}.{parent.NamespaceIndex}.{parent.Identifier!s}", MODEL)
        self._add(node, ua.NodeClass.Variable, attributes, parent, _Ids.HasProperty, _Ids.PropertyType, namespace=0)

    def _add(
        self,
        node: ua.NodeId,
        node_class: ua.NodeClass,
        attributes: Any,
        parent: ua.NodeId,
        reference: int,
        definition: int,
        namespace: int = SIGNALS,
    ) -> None:
        name = ua.QualifiedName(attributes.DisplayName.Text, namespace)
        item = ua.AddNodesItem(parent, ua.NodeId(reference), node, name, node_class, attributes, ua.NodeId(definition))
        self._service.add_nodes([item])[0].StatusCode.check()


def span(signal: SignalInfo) -> tuple[float, float] | None:
    low, high = signal.minimum, signal.maximum
    if low is None or high is None or low <= -_UNBOUNDED or high >= _UNBOUNDED:
        return None
    return float(low), float(high)


def _labelled(attributes: Any, name: str, about: str) -> Any:
    attributes.DisplayName, attributes.Description = ua.LocalizedText(name), ua.LocalizedText(about)
    return attributes


def _scalar(name: str, about: str, data_type: int) -> Any:
    return _labelled(ua.VariableAttributes(DataType=ua.NodeId(data_type), ValueRank=ua.ValueRank.Scalar), name, about)
