"""Joins the ports of a scene's devices into lines, and the devices into circuits."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.wording import first_few
from plantsim.devices.device import Rig
from plantsim.devices.fluid.circuit import Circuit, FluidDevice
from plantsim.devices.fluid.elements import Line
from plantsim.devices.fluid.supply import Pump, Tank
from plantsim.scene.document import Place
from plantsim.scene.fields import lower_keys

_BARE_LINE = 5e-5  # m³ of a line to which no device gives a volume
_NAMED = 6  # devices in a message

Port = tuple[FluidDevice, str]
Item = TypeVar("Item", bound=Hashable)


def wire(rig: Rig) -> None:
    devices = [device for device in rig.devices.values() if isinstance(device, FluidDevice)]
    pipes = [_pipe(device, port, other) for device in devices for port, other in device.wires.items()]
    nets = _groups([(device, port) for device in devices for port in device.ports], pipes)
    members = _groups(devices, [(start[0], end[0]) for start, end in pipes])
    for net in nets:
        if len(net) == 1:
            raise _unconnected(*net[0])
    for group in members:
        circuit = Circuit(rig, _check_supply(group))
        for device in group:
            device.circuit = circuit
            circuit.devices.append(device)
    for net in nets:
        line = Line()
        net[0][0].circuit.lines.append(line)
        line.pinned = any(isinstance(device, Tank) for device, _ in net)
        for device, port in net:
            device.lines[port] = line
    for device in devices:
        device.fit()
    for circuit in (group[0].circuit for group in members):
        for line in circuit.lines:
            line.volume = line.volume or _BARE_LINE
        circuit.start()


def _groups(items: list[Item], pairs: Iterable[tuple[Item, Item]]) -> list[list[Item]]:
    near: dict[Item, list[Item]] = {item: [] for item in items}
    for one, other in pairs:
        near[one].append(other)
        near[other].append(one)
    groups, seen = [], set()
    for item in items:
        if item not in seen:
            seen.add(item)
            groups.append(group := [item])
            for each in group:  # grows as it is walked
                group += (new := [other for other in dict.fromkeys(near[each]) if other not in seen])
                seen.update(new)
    return groups


def _pipe(device: FluidDevice, port: str, target: str) -> tuple[Port, Port]:
    def error(cause: str) -> InputError:
        place: Place = lower_keys(device.spec.settings)["ports"].place_of(port)
        return place.error(f"device {device.name!r}: ports: {cause}")

    own, (name, dot, far) = port.upper(), target.partition(".")
    if own not in device.ports:
        raise error(f"it has no port {port!r}; its ports are {', '.join(device.ports)}")
    other = device.device_named(name)
    if other is None:
        known = [each.name for each in device.rig.devices.values() if isinstance(each, FluidDevice)]
        raise error(f"{own}: {unknown_name('hydraulic device', name, known)}")
    if not isinstance(other, FluidDevice):
        raise error(f"{own}: the device {other.name!r} has no ports; name a valve, a cylinder, a pump or a tank")
    far = far.upper() if dot or len(other.ports) > 1 else other.ports[0]
    if far not in other.ports:
        choices = " or ".join(f"{name}.{each}" for each in other.ports)
        raise error(f"{own}: {target!r} is no port of {other.name!r}; write {choices}")
    if (other, far) == (device, own):
        raise error(f"{own} is joined to itself; name the port of another device")
    return (device, own), (other, far)


def _unconnected(device: FluidDevice, port: str) -> InputError:
    return device.error(
        "ports",
        f"its port {port} is not connected; add '{port}: DEVICE.PORT' to its ports, "
        f"or name '{device.name}.{port}' in those of another device",
    )


def _check_supply(group: list[FluidDevice]) -> float:
    """Returns the oil's bulk modulus."""
    names = first_few((repr(device.name) for device in group), _NAMED)
    tanks = [device for device in group if isinstance(device, Tank)]
    if not any(isinstance(device, Pump) for device in group):
        raise group[0].error("ports", f"the circuit of {names} has no pump; add a hydraulic_pump and join its port P")
    if not tanks:
        raise group[0].error("ports", f"the circuit of {names} has no tank; add a hydraulic_tank and join the ports T")
    for tank in tanks:
        if tank.modulus != tanks[0].modulus:
            raise tank.error("bulk_modulus", f"it shares its oil with {tanks[0].name!r}; give both the same")
    return tanks[0].modulus
