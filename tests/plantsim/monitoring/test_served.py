"""A served plant, its adapter's process and a real broker, read by mosquitto_sub."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from cnc_bridge import Client, joining
from cnc_bridge.adapters.mqtt.broker import parse_url
from cnc_bridge.operator import Operator
from cnc_bridge.peer import Peer
from plantsim.cli import main
from plantsim.monitoring.following import follow


def test_state_alarms_and_the_verdict_reach_early_and_late_subscribers(broker, served, until):
    broker.publish("signal/old.position", '{"value": 1}', "-r")
    broker.publish("set/x.setpoint", "77", "-r")
    early, plant = broker.subscribe(), served(broker, rate=5)
    run = early.wait("status", state="online")["run"]
    broker.publish("set/x.setpoint", '{"value": 9, "id": "a"}')
    assert early.wait("answer/x.setpoint", id="a")["code"] == "read_only"
    with Operator(*plant.address) as operator:
        assert (operator.ping().time, operator.ping().status.running) == (0, False)
        assert operator.values(["x.setpoint"]) == {"x.setpoint": 0}
        operator.force({"z.setpoint": 3})
        operator.inject({"kind": "stuck", "target": "z.force"})

    with Client(*plant.address) as controller:
        steps = iter(range(1, 10**9))
        until(lambda: controller.cycle({"x.setpoint": next(steps) / 100}) and len(early.on("signal/x.position")) > 6)
        for _ in range(3):
            controller.cycle({"x.setpoint": 1500})
        alarm = early.wait("alarm")
        assert (alarm["kind"], alarm["number"], alarm["run"]) == ("limit", 1, run)
        early.wait("signal/x.position", value=1000)
        times = [each["at"] for each in early.on("signal/x.position")]
        assert len(times) - 3 <= 5 * (times[-1] - times[1]) / 1000 < next(steps)

        late = broker.subscribe()
        assert late.wait("signal/z.setpoint").items() >= {"value": 3, "forced": True, "run": run}.items()
        assert late.wait("signal/x.position").items() >= {"value": 1000, "forced": False}.items()
        alias = next(each for each in late.wait("signals")["inputs"] if "alias_of" in each)
        assert (alias["name"], alias["unit"], alias["topic"]) == ("%QW1/höhe+#", "mm", "plantsim/v1/signal/z.setpoint")
        assert "set" not in alias

    assert not plant.end().ok
    verdict = early.wait("status", state="ended", ok=False)["message"]
    assert verdict == "The run has ended: FAILED, 1 alarm, with 1 fault"
    last = broker.subscribe()
    assert last.wait("status").items() >= {"state": "ended", "faults": ["stuck z.force"]}.items()
    assert last.wait("alarms")["latest"] == [alarm]
    assert (last.wait("state")["forced"], last.wait("state")["values"]["x.position"]) == (["z.setpoint"], 1000)
    assert last.on("signal/old.position") == []
    assert not any("mqtt" in line for line in plant.said)


def test_writes_pass_the_plants_checks_and_ownership(broker, served, until, monkeypatch):
    broker.publish("set/z.setpoint", '{"value": 77, "id": 0}', "-r")
    heard, plant = broker.subscribe(), served(broker, write=("*.setpoint",), view=False)
    assert heard.wait("answer/z.setpoint", id=0)["code"] == "retained"
    numbers = iter(range(1, 100))

    def write(place, value, *options):
        broker.publish(f"set/{place}", json.dumps({"value": value, "id": (number := next(numbers))}), *options)
        return heard.wait(f"answer/{place}", id=number).get("code", "ok")

    with Client(*plant.address) as controller:
        controller.cycle({"x.setpoint": 1})
        assert write("z.setpoint", 78, "-r") == "retained"
        assert write("x.setpoint", 5) == "not_owner"
        assert write("z.enable", False) == write("z.position", 1) == "read_only"
        assert write("z.setpiont", 1) == "unknown_signal"
        assert {write("z.setpoint", value) for value in ("1", True, None, float("nan"), 2**64)} == {"bad_value"}
        broker.publish("set/z.setpoint", "[" * 999)
        heard.wait("answer/z.setpoint", code="bad_message")
        values = controller.cycle().values
        assert (values["x.position"], values["z.position"]) == (1, 0)
        assert write("%25QW1%2Fhöhe%2B%23", 12.5) == "ok"
        assert controller.cycle().values["z.position"] == 12.5
    with Operator(*plant.address) as operator:
        until(lambda: operator.ping().status.running)
        assert operator.ping().status.owners["z.setpoint"] == "mqtt"
        monkeypatch.setattr(joining, "MAX_PEERS", 1)
        monkeypatch.setattr(joining, "PATIENCE", 0)
        Peer(*plant.address, name="rival").close()
        assert [write("z.setpoint", 1) for _ in range(2)] == ["displaced", "ok"]
        broker.kill()
        until(lambda: "mqtt" not in operator.ping().status.peers)


def test_a_run_and_its_viewer_outlast_a_broker_that_is_down_stopped_and_restarted(mosquitto, served, until):
    def drive(controller, start):
        for step in range(start, start + 50):
            controller.cycle({"x.setpoint": step})

    broker = mosquitto()
    plant = served(broker)
    with Client(*plant.address) as controller:
        drive(controller, 0)
        broker.start()
        broker.subscribe().wait("status", state="online")
        viewer = follow(parse_url(broker.url), patience=60)
        until(lambda: viewer.snapshot().values["x.position"] == 49 and not viewer.stale)
        broker.freeze()
        drive(controller, 50)
        broker.kill()
        until(lambda: viewer.stale and viewer.status.startswith("The broker is lost"))
        drive(controller, 980)
        assert viewer.snapshot().values["x.position"] == 49
        heard = broker.start().subscribe()
        heard.wait("signal/x.position", value=1000)
        heard.wait("signal/z.position", value=0)
        assert heard.wait("alarms", count=1)["latest"][0]["kind"] == "limit"
        until(lambda: viewer.snapshot().values["x.position"] == 1000 and not viewer.stale)
    result = plant.end()
    until(lambda: viewer.ended)
    assert (viewer.status, viewer.stale) == ("The run has ended: FAILED, 1 alarm", False)
    assert [alarm.event for alarm in viewer.alarms()] == list(result.alarms)
    assert "nothing listens there" in plant.said[0]
    assert len(plant.said) <= 2  # the second outage is news only if a slow machine has put 10 s before it
    assert " from plantview" in (log := broker.log.read_text())
    assert "PUBLISH from plantview" not in log

    alone = served(None)
    with Client(*alone.address) as controller:
        for start in (0, 50, 980):
            drive(controller, start)
    assert alone.end().trace == result.trace


def test_a_killed_plant_is_offline_and_its_picture_says_so(broker, scene, until, tmp_path, capsys):
    heard = broker.subscribe()
    command = [sys.executable, "-m", "plantsim", "serve", scene, "--mode", "kinematics", "--port", "0"]
    with subprocess.Popen([*command, "--mqtt", broker.url], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("listening on")
            viewer = follow(parse_url(broker.url), patience=60)
            until(lambda: not viewer.stale)
        finally:
            process.kill()
    heard.wait("status", state="offline")
    until(lambda: viewer.status.startswith("The plant is lost"))
    assert viewer.stale
    viewer.close()

    picture = tmp_path / "dead.png"
    flags = ["--screenshot", str(picture), "--size", "160x120", "--quality", "fast"]
    assert main(["view", "--connect", broker.url, *flags]) == 1
    assert "This is its last known state" in capsys.readouterr().err
    red, green, blue = np.asarray(Image.open(picture).convert("RGB"), int).transpose(2, 0, 1)
    assert ((red > green + 60) & (blue > green + 60)).sum() > 200


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--mqtt", "mqtt://me:s3cret@127.0.0.1"], "holds no user or password"),
        (["--mqtt-write", "x.setpoint"], "--mqtt-write needs --mqtt"),
        (["--mqtt", "URL", "--mqtt-write", "x.position"], "'x.position' is an output"),
        (["--mqtt", "URL", "--mqtt-rate", "nan"], "--mqtt-rate is from 0.01 to 30"),
        (["--mqtt", "URL", "--mqtt-ca", "ca.pem"], "needs an address that starts with mqtts://"),
        (["--mqtt", "URL", "--mqtt-user", "me"], "it refuses the user 'me': Not authorized"),
    ],
)
def test_serve_says_what_is_wrong(flags, cause, mosquitto, scene, capsys, monkeypatch):
    monkeypatch.setenv("PLANTSIM_MQTT_PASSWORD", "s3cret")
    url = mosquitto("allow_anonymous false").start().url
    flags = [url if flag == "URL" else flag for flag in flags]
    assert main(["serve", str(scene), "--mode", "kinematics", "--port", "0", *flags]) == 2
    out, err = capsys.readouterr()
    assert cause in err
    assert (out, err.count("\n"), "s3cret" in err) == ("", 1, False)
