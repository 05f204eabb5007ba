import json
import os
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event as Flag
from threading import Thread
from types import SimpleNamespace

import pytest

from cnc_bridge.adapters.mqtt.broker import parse_url
from plantsim.monitoring.settings import Mqtt
from plantsim.serving import serve

SEARCH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
SCENE = """\
format: 1
name: ram
nodes:
  - name: ram
    color: "#e020e0"
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1000]}
    shapes: [{box: [300, 300, 300]}]
  - {name: lift, position: [0, 500, 0], joint: {type: prismatic, axis: [0, 0, 1]}, shapes: [{box: [50, 50, 50]}]}
devices:
  - {name: x, type: axis, joint: ram}
  - {name: z, type: axis, joint: lift}
aliases:
  "%QW1/höhe+#": z.setpoint
"""


def wait_until(condition):
    give_up = time.monotonic() + 60
    while not (outcome := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.005)
    return outcome


class Subscriber:
    """mosquitto_sub, which has subscribed by the time that this is made."""

    def __init__(self, broker, options):
        self.heard = []  # topic below the version, whether retained, payload
        broker.publish("mark", "1", "-r", *options)
        topics = ["-t", "plantsim/v1/#", "-T", "plantsim/v1/view/#", "-T", "plantsim/v1/set/#"]
        command = ["mosquitto_sub", *broker.address, *topics, "-q", "1", "-F", "%r %t %p", *options]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
        self._thread = Thread(target=self._read)
        self._thread.start()

    def _read(self):
        for line in self._process.stdout:
            retained, topic, payload = line.rstrip("\n").split(" ", 2)
            self.heard.append((topic.removeprefix("plantsim/v1/"), retained == "1", json.loads(payload or "null")))

    def on(self, topic):
        return [payload for each, _, payload in list(self.heard) if each == topic]

    def wait(self, topic, **expected):
        def found():
            return [each for each in self.on(topic) if each and (not expected or expected.items() <= each.items())]

        return wait_until(found)[0]

    def close(self):
        self._process.kill()
        self._thread.join()
        self._process.communicate()


class Mosquitto:
    def __init__(self, folder, exits, lines):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url, self.address = f"mqtt://127.0.0.1:{self.port}", ["-h", "127.0.0.1", "-p", str(self.port)]
        self._file, self._exits, self._process = folder / f"{self.port}.conf", exits, None
        self.log = folder / f"{self.port}.log"
        # As root it would otherwise become a user who cannot read the test's files.
        usual = ["user root", "log_type all", "set_tcp_nodelay true", f"listener {self.port} 127.0.0.1"]
        self._file.write_text("\n".join([*usual, *(lines or ["allow_anonymous true"]), ""]))
        exits.callback(self.kill)

    def start(self):
        with self.log.open("w") as log:
            self._process = subprocess.Popen([shutil.which("mosquitto", path=SEARCH), "-c", self._file], stderr=log)
        wait_until(lambda: " running" in self.log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, self.log.read_text()
        return self

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def publish(self, topic, payload, *options):
        command = ["mosquitto_pub", *self.address, "-q", "1", "-t", f"plantsim/v1/{topic}", "-m", payload, *options]
        subprocess.run(command, check=True, timeout=60)

    def subscribe(self, *options):
        subscriber = Subscriber(self, options)
        self._exits.callback(subscriber.close)
        subscriber.wait("mark")
        return subscriber


@pytest.fixture
def until():
    return wait_until


@pytest.fixture
def mosquitto(tmp_path):
    """Makes brokers on free loopback ports, from further lines of configuration. They are not started yet."""
    if not all(shutil.which(name, path=SEARCH) for name in ("mosquitto", "mosquitto_sub", "mosquitto_passwd")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no broker: apt install mosquitto mosquitto-clients")
    with ExitStack() as exits:
        yield lambda *lines: Mosquitto(tmp_path, exits, lines)


@pytest.fixture
def broker(mosquitto):
    return mosquitto().start()


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "ram.yaml").write_text(SCENE, encoding="utf-8")
    return tmp_path / "ram.yaml"


@pytest.fixture
def served(scene, mosquitto):
    """Serves the scene on a thread, with its adapter in a real process. `end()` gives the result."""
    with ExitStack() as exits:
        pool = exits.enter_context(ThreadPoolExecutor())

        def start(broker, **settings):
            stop, plant = Flag(), SimpleNamespace(address=None, said=[])
            exits.callback(stop.set)
            result = pool.submit(
                serve,
                scene,
                port=0,
                mode="kinematics",
                adapters=[Mqtt(parse_url(broker.url), **settings)] if broker else [],
                stop=stop,
                listening=lambda *address: setattr(plant, "address", address),
                warn=plant.said.append,
            )
            wait_until(lambda: plant.address or (result.done() and result.result()))
            plant.end = lambda: stop.set() or result.result(60)
            return plant

        yield start
