import asyncio
import math
import random
from contextlib import suppress
from itertools import pairwise

import pytest
from asyncua import ua
from asyncua.client import ua_client
from asyncua.ua import ua_binary
from pytest import approx

import cnc_bridge
from cnc_bridge.adapters.opcua.units import engineering_units
from cnc_bridge.operator import Operator

Type = ua.VariantType


def node(client, name):
    return client.get_node(f"ns=2;s={name}")


def fact(client, name):
    return client.get_node(f"ns=3;s=Simulation.{name}")


def native(plant, name):
    with Operator(*plant.native) as operator:
        return operator.values([name])[name]


@pytest.fixture(autouse=True)
def fresh(plant, eventually):
    """Each test starts from the scene as it was loaded, with no owners."""
    with Operator(*plant.native) as operator:
        operator.release()
        assert eventually(lambda: not operator.ping().status.owners)
    with cnc_bridge.Client(*plant.native) as controller:
        controller.cycle()
        controller.reset()


async def test_every_signal_is_a_typed_node_under_its_device(plant):
    with Operator(*plant.native) as operator:
        welcome = operator.signals()
    async with plant.client() as client:
        assert (await client.get_namespace_array())[2:] == ["urn:plantsim:signals", "urn:plantsim:model"]
        found = {}
        for device in await (await client.nodes.objects.get_child("2:Plant")).get_children_descriptions():
            for signal in await client.get_node(device.NodeId).get_children_descriptions():
                found[f"{device.BrowseName.Name}.{signal.BrowseName.Name}"] = client.get_node(signal.NodeId)
        assert set(found) == {signal.name for signal in welcome.inputs + welcome.outputs}
        types = {"bool": Type.Boolean, "int": Type.Int64, "float": Type.Double}
        attributes = [ua.AttributeIds.Value, ua.AttributeIds.DataType, ua.AttributeIds.AccessLevel]
        for signal in welcome.inputs + welcome.outputs:
            assert found[signal.name].nodeid == ua.NodeId(signal.name, 2)
            value, kind, access = (one.Value for one in await found[signal.name].read_attributes(attributes))
            assert (value.VariantType, kind.Value) == (types[signal.type], ua.NodeId(types[signal.type].value))
            assert access.Value == (3 if signal in welcome.inputs else 1)
        assert "Signed" in (await found["belt.speed"].read_description()).Text
        assert await fact(client, "Cycle").read_value() == 0.01


async def test_units_and_ranges(plant):
    async with plant.client() as client:
        # The numbers are those of the OPC Foundation's table UNECE_to_OPCUA.csv.
        for name, unit_id in {"x.position": 5066068, "x.velocity": 4403510, "x.force": 5129559}.items():
            assert (await (await node(client, name).get_child("EngineeringUnits")).read_value()).UnitId == unit_id
        pressure = node(client, "pusher.pressure")
        assert await pressure.read_type_definition() == ua.NodeId(ua.ObjectIds.AnalogItemType)
        limits = await (await pressure.get_child("EURange")).read_value()
        assert limits.Low == 0 and 1e6 <= limits.High < 1e9
        assert await node(client, "x.position").read_type_definition() == ua.NodeId(ua.ObjectIds.AnalogUnitType)


def test_hydraulic_units_have_their_codes():
    assert [engineering_units(unit).UnitId.to_bytes(3) for unit in ("m3", "m3/s")] == [b"MTQ", b"MQS"]


async def test_an_alias_is_the_same_signal_even_if_a_device_has_its_name(plant, write, until):
    async with plant.client() as client:
        alias = await client.nodes.objects.get_child(["2:Aliases", "2:Belt_On"])
        assert (await node(client, "belt").read_value(), await alias.read_value()) == (False, False)
        assert await write(client, ("Belt_On", True), ("belt", True)) == ["Good", "BadNotWritable"]
        assert await node(client, "belt.run").read_value() is True
        await until(lambda: native(plant, "belt.run"))


async def test_numbers_of_any_type_are_taken_if_nothing_is_lost(plant, write, until):
    async with plant.client() as client:
        for number, kind in enumerate([Type.Float, Type.Int16, Type.UInt32, Type.Byte, Type.Int64, Type.Double], 101):
            assert await write(client, ("spare.speed", ua.Variant(number, kind))) == ["Good"]
            assert await node(client, "spare.speed").read_value() == number
        assert await write(client, ("spare.run", ua.Variant(1, Type.Int16))) == ["Good"]
        await until(lambda: native(plant, "spare.run") is True and native(plant, "spare.speed") == 106)


async def test_a_refused_write_has_its_status_and_changes_nothing(plant, write, until):
    bad = ua.DataValue(1.0, ua.StatusCode(ua.StatusCodes.BadSensorFailure))
    refused = [
        ("x.position", 1.0, "BadNotWritable"),
        ("x.setpiont", 1.0, "BadNodeIdUnknown"),
        ("belt.speed", math.nan, "BadOutOfRange"),
        ("belt.speed", math.inf, "BadOutOfRange"),
        ("belt.speed", ua.Variant(2**64 - 1, Type.UInt64), "BadOutOfRange"),
        ("pusher.pressure", -1.0, "BadOutOfRange"),
        ("belt.speed", "100", "BadTypeMismatch"),
        ("belt.speed", True, "BadTypeMismatch"),
        ("belt.speed", [1.0], "BadTypeMismatch"),
        ("belt.speed", [[1.0], [2.0]], "BadTypeMismatch"),
        ("belt.speed", ua.Variant(), "BadTypeMismatch"),
        ("belt.speed", bad, "BadWriteNotSupported"),
        ("belt.run", 1.0, "BadTypeMismatch"),
        ("belt.run", 2, "BadTypeMismatch"),
    ]
    async with plant.client() as client:
        codes = await write(client, *[(name, value) for name, value, _ in refused], ("spare.speed", 77.0))
        assert codes == [code for *_, code in refused] + ["Good"]
        assert "'belt.run' takes" in await fact(client, "LastRefusal").read_value()
        await until(lambda: native(plant, "spare.speed") == 77)
        with Operator(*plant.native) as operator:
            assert operator.values(["belt.speed", "belt.run"]) == {"belt.speed": 500, "belt.run": False}
            assert operator.ping().status.owners == {"spare.speed": "opcua"}


async def test_nodes_cannot_be_added_deleted_or_rewritten(plant):
    async with plant.client() as client:
        speed = node(client, "belt.speed")
        with pytest.raises(ua.uaerrors.BadServiceUnsupported):
            await client.nodes.objects.add_variable(2, "mine", 1.0)
        with pytest.raises(ua.uaerrors.BadServiceUnsupported):
            await speed.delete()
        with pytest.raises(ua.uaerrors.BadNotWritable):
            await node(client, "x.position").set_writable()
        with pytest.raises(ua.uaerrors.BadNotWritable):
            await speed.write_attribute(ua.AttributeIds.DisplayName, ua.DataValue(ua.LocalizedText("other")))
        with pytest.raises(ua.uaerrors.BadNotWritable):
            await client.nodes.namespace_array.write_value(["urn:other"])
    with pytest.raises(ua.uaerrors.BadIdentityTokenRejected):
        await plant.client("admin", "admin").connect()


async def test_a_plc_alone_runs_a_conveyor_to_a_light_barrier(plant, notes, until):
    async with plant.client() as plc:
        subscription = await plc.create_subscription(10, notes)
        await subscription.subscribe_data_change([node(plc, "eye.blocked"), fact(plc, "Clock")], queuesize=10)
        await until(lambda: notes.values("Simulation.Clock")[-1:] == ["realtime"])
        await node(plc, "belt.run").write_value(True)
        await until(lambda: True in notes.values("eye.blocked"))
        await node(plc, "belt.run").write_value(False)
        await until(lambda: native(plant, "belt.velocity") == 0)
        assert notes.values("eye.blocked")[:2] == [False, True]
        assert await fact(plc, "Time").read_value() > 0.3  # 150 mm at 500 mm/s


async def test_a_clash_with_a_cnc_is_refused_either_way(plant, write):
    with cnc_bridge.Client(*plant.native, subscribe=["x.setpoint", "belt.speed"]) as cnc:
        cnc.cycle({"x.setpoint": 1.0})
        async with plant.client() as plc:
            assert await write(plc, ("x.setpoint", 9.0), ("belt.speed", 50.0)) == ["BadLocked", "Good"]
            assert "belongs to 'controller'" in await fact(plc, "LastRefusal").read_value()
            with pytest.raises(cnc_bridge.BridgeError, match="belongs to 'opcua'"):
                cnc.cycle({"belt.speed": 1.0})
            assert cnc.cycle().values == {"x.setpoint": 1.0, "belt.speed": 50.0}


async def test_pulses_of_one_cycle_reach_a_queue(plant, notes, until):
    with cnc_bridge.Client(*plant.native) as cnc:
        async with plant.client() as client:
            subscription = await client.create_subscription(50, notes)
            await subscription.subscribe_data_change(node(client, "spare.run"), queuesize=100, sampling_interval=500)
            for cycle in range(40):
                cnc.cycle({"spare.run": cycle % 2 == 0})
            await until(lambda: len(notes.values("spare.run")) >= 41)
    assert notes.values("spare.run") == [False, True] * 20 + [False]
    assert all(one.SourceTimestamp < other.SourceTimestamp for one, other in pairwise(notes.changes["spare.run"]))


async def test_a_pulse_within_one_request_is_seen_by_the_plant(plant, notes, write, until):
    async with plant.client() as plc:
        await (await plc.create_subscription(10, notes)).subscribe_data_change(node(plc, "spare.run"), queuesize=5)
        assert await write(plc, ("spare.run", True), ("spare.run", False)) == ["Good", "Good"]
        await until(lambda: notes.values("spare.run") == [False, True, False])


async def test_a_full_queue_says_so_and_a_deadband_follows_a_slow_drift(plant, notes, until):
    with cnc_bridge.Client(*plant.native) as cnc:
        async with plant.client() as client:
            subscription = await client.create_subscription(10, notes)
            await subscription.subscribe_data_change(node(client, "spare.run"), queuesize=3)
            await subscription.deadband_monitor(node(client, "x.setpoint"), 2.5, queuesize=20)
            await until(lambda: len(notes.changes) == 2)
            await subscription.set_publishing_mode(False)
            for cycle in range(1, 10):
                cnc.cycle({"spare.run": cycle % 2 == 1, "x.setpoint": float(cycle)})
            await until(lambda: _is(node(client, "x.setpoint"), 9))
            await subscription.set_publishing_mode(True)
            await until(lambda: len(notes.values("spare.run")) == 4 and notes.values("x.setpoint")[-1] == 9)
    assert notes.values("spare.run") == [False, True, False, True]
    assert [change.StatusCode.value for change in notes.changes["spare.run"]] == [0, 0x480, 0, 0]


async def _is(variable, value):
    return await variable.read_value() == value


async def test_a_forced_signal_shows_as_overridden(plant, notes, until):
    async with plant.client() as client:
        names = ["eye.blocked", "spare.run"]
        subscription = await client.create_subscription(10, notes)
        await subscription.subscribe_data_change([node(client, name) for name in names], queuesize=10)
        with Operator(*plant.native) as operator:
            operator.force({"eye.blocked": True, "spare.run": False})  # the second to the value that it has
            await until(lambda: all(notes.status(name) == "GoodLocalOverride" for name in names))
            shown = await node(client, "belt").read_data_value()
            assert (shown.Value.Value, shown.StatusCode.name) == (True, "GoodLocalOverride")
            operator.release()
            await until(lambda: all(notes.status(name) == "Good" for name in names))
    seen = [(change.Value.Value, change.StatusCode.name) for change in notes.changes["eye.blocked"]]
    assert seen == [(False, "Good"), (True, "GoodLocalOverride"), (False, "Good")]


async def test_faults_are_counted(plant, until):
    async with plant.client() as client:
        with Operator(*plant.native) as operator:
            operator.inject({"kind": "stuck", "target": "x.force"})
            await until(lambda: _is(fact(client, "Faults"), 1))
            operator.clear()
            await until(lambda: _is(fact(client, "Faults"), 0))


async def test_an_alarm_is_an_event(plant, notes, until):
    with cnc_bridge.Client(*plant.native) as cnc:
        async with plant.client() as client:
            subscription = await client.create_subscription(10, notes)
            await subscription.subscribe_events(evtypes=client.get_node("ns=3;s=PlantAlarmEventType"))
            (alarm, *_) = next(state.events for _ in range(500) if (state := cnc.cycle({"x.setpoint": 2e3})).events)
            await until(lambda: notes.events)
    event = notes.events[0]
    assert (event.Kind, event.Message.Text, event.Nodes) == (alarm.kind, alarm.message, list(alarm.nodes))
    assert event.PlantTime == approx(alarm.time)


async def test_only_the_drives_of_a_session_that_goes_are_stopped(plant, write, until):
    async with plant.client() as panel:
        assert await write(panel, ("spare.run", True)) == ["Good"]
        async with plant.client() as plc:
            assert await write(plc, ("belt.run", True), ("spare.run", False)) == ["Good", "BadLocked"]
            await until(lambda: native(plant, "belt.velocity") > 0)
        await until(lambda: native(plant, "belt.velocity") == 0)
        assert native(plant, "spare.run") is True
        assert await write(panel, ("belt.run", True)) == ["Good"]


async def test_what_is_not_opc_ua_is_dropped_and_others_are_served(plant):
    chance = random.Random(5)
    heads = [
        b"GET / HT",
        b"HELF\xff\xff\xff\x7f",
        b"HELF\0\0\0\0",
        b"HELF\x0c\0\0\0",
        b"MSGF\x28\0\0\0",
        b"OPNF\x28\0\0\0",
    ]
    async with plant.client() as client:
        for head in heads * 5:
            reader, writer = await asyncio.open_connection("127.0.0.1", plant.port)
            writer.write(head + chance.randbytes(32))
            with suppress(ConnectionResetError):
                assert (await asyncio.wait_for(reader.read(), 60))[:4] == b"ERRF"
            writer.close()
        assert await node(client, "belt.speed").read_value() == 500


@pytest.mark.parametrize("variant", [b"\x80\0\0\1\0", b"\x8c\0\0\1\0\xfc\xff\xff\xff"])
async def test_an_array_longer_than_its_bytes_is_not_unpacked(plant, write, monkeypatch, variant):
    """65,536 nulls, and as many strings of length -4."""
    async with plant.client() as client:
        pack, marker = ua_client.struct_to_binary, ua_binary.variant_to_binary(ua.Variant(123.456))
        monkeypatch.setattr(ua_client, "struct_to_binary", lambda request: pack(request).replace(marker, variant))
        with pytest.raises(ua.uaerrors.BadDecodingError):
            await write(client, ("belt.speed", 123.456))
        assert await node(client, "belt.speed").read_value() == 500


async def test_limits_hold_and_idle_connections_give_way(plant, notes):
    async with plant.client() as client:
        idle = [await asyncio.open_connection("127.0.0.1", plant.port) for _ in range(64)]
        assert (await asyncio.wait_for(idle[0][0].read(), 60)).startswith(b"ERRF")
        with pytest.raises(ua.uaerrors.BadTooManyOperations):
            await client.read_values([node(client, "belt.run")] * 10_001)
        subscription = await client.create_subscription(100, notes)
        with pytest.raises(ua.uaerrors.BadNodeIdUnknown):
            await subscription.subscribe_data_change(node(client, "belt.rnu"))
        for _, writer in idle:
            writer.close()
