"""The publisher alone, against a real broker: who gets in, and what outages cost."""

import asyncio
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest

from cnc_bridge.adapters.mqtt import connection, publisher, telemetry
from cnc_bridge.adapters.mqtt.broker import find_password, parse_url
from cnc_bridge.adapters.mqtt.telemetry import Reading, Telemetry
from cnc_bridge.adapters.mqtt.topics import Topics
from cnc_bridge.adapters.mqtt.writes import Writes
from cnc_bridge.errors import InputError
from cnc_bridge.plant import Event, SignalInfo
from cnc_bridge.signals import SignalTable
from plantsim.monitoring.following import follow


@pytest.fixture
def publishing(mosquitto, until):
    """Starts a publisher on a thread, and returns after its first attempt. `do` runs something on that thread."""
    with ExitStack() as exits:
        pool = exits.enter_context(ThreadPoolExecutor())

        def start(broker, names=("a.b",)):
            plant = SimpleNamespace(ready=False, warnings=[])

            async def run():
                plant.do, plant.kill = asyncio.get_running_loop().call_soon_threadsafe, asyncio.current_task().cancel
                table = SignalTable([], [SignalInfo(name, "int") for name in names], {})
                reading = Reading(0, 0, {name: number for number, name in enumerate(names)}, ())
                plant.telemetry = known = Telemetry(Topics(broker.prefix), "rig", table, (), reading)
                sender = publisher.Publisher(broker, 10, known, Writes(None, known), None)
                await sender.run(lambda: setattr(plant, "ready", True), plant.warnings.append)

            done = pool.submit(asyncio.run, run())
            until(lambda: plant.ready or (done.done() and done.result()))
            exits.callback(lambda: done.done() or plant.do(plant.kill))
            return plant

        yield start


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """An authority, what it has signed for a broker at 127.0.0.1 and for a client, and another authority."""
    folder = tmp_path_factory.mktemp("keys")
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:false -addext subjectAltName=IP:127.0.0.1"
    own = "-addext keyUsage=keyCertSign"
    for name, more in (("ca", own), ("other", own), ("broker", signed), ("client", signed)):
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} {more}"
        files = f"-keyout {name}.key -out {name}.pem"
        subprocess.run(["openssl", *request.split(), *files.split()], cwd=folder, check=True, capture_output=True)
    return folder


def test_passwords_and_access_lists(mosquitto, publishing, tmp_path):
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "users", "me", "pä ss"], check=True)
    (tmp_path / "acl").write_text("user me\ntopic plantsim/#\n")
    (tmp_path / "secret").write_text("pä ss\r\n", encoding="utf-8")
    broker = mosquitto(f"password_file {tmp_path}/users", f"acl_file {tmp_path}/acl").start()
    good = replace(parse_url(broker.url), user="me", password=find_password(tmp_path / "secret"))
    assert "pä ss" not in f"{good} {good!r}"
    for bad, cause in (
        (replace(good, password="pass"), "refuses the user 'me'"),
        (parse_url(broker.url), "refuses a client without --mqtt-user"),
        (replace(good, prefix="elsewhere"), "refuses what is published: Not authorized"),
    ):
        with pytest.raises(InputError, match=cause):
            publishing(bad)
    with pytest.raises(InputError, match="refuses the user 'me'"):
        follow(replace(good, password="pass"))
    with pytest.raises(InputError, match="no plant publishes under that prefix"):
        follow(good, patience=0)
    assert publishing(good).warnings == []
    broker.subscribe("-u", "me", "-P", "pä ss").wait("status", state="online")
    with pytest.raises(InputError, match="--mqtt-no-view"):
        follow(good, patience=0)


def test_tls_is_verified_both_ways(mosquitto, publishing, keys):
    files = f"cafile {keys}/ca.pem", f"certfile {keys}/broker.pem", f"keyfile {keys}/broker.key"
    broker = mosquitto(*files, "require_certificate true", "allow_anonymous true").start()
    ca, certificate, key = (str(keys / name) for name in ("ca.pem", "client.pem", "client.key"))
    good = replace(parse_url(broker.url), tls=True, authority=ca, certificate=certificate, key=key)
    for changes, cause in (
        ({"authority": None}, "its certificate is not accepted"),
        ({"authority": str(keys / "other.pem")}, "its certificate is not accepted"),
        ({"host": "localhost"}, "Hostname mismatch"),
        ({"certificate": None, "key": None}, "client certificate"),
        ({"authority": key}, "client.key: this holds no certificate"),
        ({"key": str(keys / "other.key")}, "client.pem: this is no PEM certificate with its key"),
    ):
        with pytest.raises(InputError, match=cause):
            publishing(replace(good, **changes))
    assert "its port may be for mqtts://" in publishing(parse_url(broker.url)).warnings[0]
    assert publishing(good).warnings == []
    broker.subscribe("--cafile", ca, "--cert", certificate, "--key", key).wait("status", state="online")


def test_any_name_has_a_topic_of_its_own_and_the_will_follows_a_death(broker, publishing):
    names = [
        "a/b",
        "a%2Fb",
        "a+",
        "#",
        "$SYS",
        "\0",
        "größe",
        "\ud800",
        "\uffff",
        "",
        "a\nb",
        "x" * 70_000,
        "x" * 70_001,
    ]
    heard, plant = broker.subscribe(), publishing(parse_url(broker.url), names)
    listed = heard.wait("signals")["outputs"]
    assert [each["name"] for each in listed] == names
    assert [each["topic"].count("/") for each in listed] == [3] * len(names)
    values = [heard.wait(each["topic"].removeprefix("plantsim/v1/"))["value"] for each in listed]
    assert values == list(range(len(names)))
    plant.do(plant.kill)
    heard.wait("status", state="offline", run=plant.telemetry.run)
    assert broker.subscribe().wait("status")["message"] == "The broker has lost the plant"


def test_alarms_outlast_a_stopped_broker_within_a_bound(broker, publishing, until, monkeypatch):
    monkeypatch.setattr(telemetry, "MAX_UNSENT", 150)
    heard, plant = broker.subscribe(), publishing(parse_url(broker.url))
    with monkeypatch.context() as hurried:
        hurried.setattr(connection, "PATIENCE", 0.1)
        hurried.setattr(connection, "_LEAST_RATE", 1e9)
        broker.freeze()
        plant.do(lambda: [plant.telemetry.alarm(Event(0, "jam", str(number)), 0) for number in range(1, 201)])
        until(lambda: plant.warnings)
    broker.thaw()
    assert heard.wait("alarm", kind="events_lost", number=200)["lost"] == 50
    assert list(dict.fromkeys(each["message"] for each in heard.on("alarm")[:-1])) == [str(n) for n in range(1, 151)]
    assert len(plant.warnings) == 1
    assert "has not answered" in plant.warnings[0]


def test_a_prefix_is_taken_from_a_dead_run_but_not_from_a_live_one(broker, publishing, monkeypatch):
    monkeypatch.setattr(publisher, "HEARTBEAT", 0.05)
    monkeypatch.setattr(publisher, "_PROBE", 0.05)
    broker.publish("status", '{"state": "online", "run": "dead"}', "-r")
    heard, first = broker.subscribe(), publishing(parse_url(broker.url))
    monkeypatch.setattr(publisher, "_PROBE", 60)
    with pytest.raises(InputError, match="another run, of the plant 'rig', publishes there"):
        publishing(parse_url(broker.url))
    first.do(first.telemetry.end, "", True)
    heard.wait("status", state="ended")
    assert {each["run"] for _, _, each in heard.heard if isinstance(each, dict)} == {"dead", first.telemetry.run}
    assert first.warnings == []


def test_a_message_over_the_brokers_limit_is_named(mosquitto, publishing):
    broker = mosquitto("allow_anonymous true", "max_packet_size 1000").start()
    with pytest.raises(InputError, match="takes messages of 1,000 bytes, and plantsim/v1/signals needs"):
        publishing(parse_url(broker.url), [f"a.{number}" for number in range(30)])


def test_a_broker_without_mqtt_5_is_spoken_to_in_3_1_1(broker, publishing):
    """mosquitto cannot be told to refuse a version, so a relay before it does."""

    def pump(source, sink):
        with suppress(OSError), source:
            while data := source.recv(1 << 16):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def relay():
        with door.accept()[0] as modern:
            assert b"MQTT\x05" in modern.recv(1 << 16)
            modern.sendall(b"\x20\x02\x00\x01")
        ends = door.accept()[0], socket.create_connection(("127.0.0.1", broker.port))
        pool.submit(pump, *ends)
        pump(*reversed(ends))

    with socket.create_server(("127.0.0.1", 0)) as door, ThreadPoolExecutor() as pool:
        door.settimeout(60)
        relaying = pool.submit(relay)
        plant = publishing(parse_url(f"mqtt://127.0.0.1:{door.getsockname()[1]}"))
        plant.do(plant.telemetry.end, "", True)
        broker.subscribe().wait("status", state="ended")
        relaying.result()
    assert plant.warnings == []
    assert f"as plantsim{plant.telemetry.run} (p2," in broker.log.read_text()


@pytest.mark.parametrize(
    "rest", ["", "h:0", "h:65536", "h:x", "h/a+b", "h/#", "h/$SYS", "h//a", "h/a//b", "h/a?b=1", "h/\0", "h h", "[::1"]
)
def test_a_bad_address_is_refused(rest):
    with pytest.raises(InputError):
        parse_url(f"mqtt://{rest}")


def test_an_address_has_defaults():
    assert str(parse_url("mqtt://h/")) == "mqtt://h:1883/plantsim"
    assert str(parse_url("MQTTS://[::1]/Halle 1/säge/")) == "mqtts://[::1]:8883/Halle 1/säge"
