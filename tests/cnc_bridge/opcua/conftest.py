import asyncio
import inspect
import json
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from types import SimpleNamespace

import pytest
from asyncua import Client, ua
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

SCENE = """
format: 1
name: cell
nodes:
  - name: band
    position: [1500, 0, -25]
    mass: 40
    shapes: [{box: [3000, 500, 50]}]
    joint: {type: prismatic, axis: [1, 0, 0], endless: true}
  - {name: box, free: true, position: [200, 0, 50], mass: 10, shapes: [{box: [200, 200, 100]}]}
  - name: second_band
    position: [1500, 2000, -25]
    mass: 40
    shapes: [{box: [3000, 500, 50]}]
    joint: {type: prismatic, axis: [1, 0, 0], endless: true}
  - name: ram
    position: [0, -2000, 0]
    mass: 5
    shapes: [{box: [100, 100, 100]}]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1500], max_force: 5000}
  - name: rod
    position: [0, -3000, 0]
    mass: 1
    shapes: [{box: [100, 20, 20]}]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 100]}
devices:
  - {name: belt, type: belt_conveyor, belt: band, acceleration: 5000}
  - {name: spare, type: belt_conveyor, belt: second_band, acceleration: 5000}
  - {name: x, type: axis, joint: ram}
  - {name: pusher, type: pneumatic_cylinder, joint: rod, bore: 32}
  - {name: eye, type: light_barrier, from: [450, -400, 50], to: [450, 400, 50]}
aliases: {Belt_On: belt.run, belt: eye.blocked}
"""
PATIENCE = 60  # s


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs the async tests of this folder."""
    if inspect.iscoroutinefunction(test := pyfuncitem.obj):
        asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
        return True


class Served:
    """A real `plantsim serve --opcua`."""

    def __init__(self, folder, *flags):
        (folder / "cell.yaml").write_text(SCENE)
        self.folder, self._log = folder, folder / "stderr.txt"
        command = ["serve", "cell.yaml", "--port", "0", "--mode", "kinematics", "--json", "--opcua", "0", *flags]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "plantsim", *command], cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def wait_until_ready(self):
        line = self.process.stdout.readline()
        assert line.startswith("listening on "), self.told
        self.native = ("127.0.0.1", int(line.rpartition(":")[2]))
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"opcua listening on (opc.tcp://127.0.0.1:(\d+))\n", self.told)):
            assert time.monotonic() < deadline, self.told
            time.sleep(0.01)
        self.url, self.port = found[1], int(found[2])

    @property
    def told(self):
        return self._log.read_text()

    def client(self, user=None, password=None):
        client = Client(self.url, timeout=PATIENCE, watchdog_intervall=PATIENCE)
        if user:
            client.set_user(user)
            client.set_password(password)
        return client

    def end(self):
        self.process.send_signal(signal.SIGINT)
        return json.loads(self.process.communicate(timeout=PATIENCE)[0])


@contextmanager
def _serving(folder, *flags):
    served = Served(folder, *flags)
    with served.process:
        try:
            served.wait_until_ready()
            yield served
        finally:
            served.process.kill()
    assert "Traceback" not in served.told, served.told


@pytest.fixture(scope="session")
def serving():
    return _serving


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with _serving(tmp_path_factory.mktemp("open"), "--opcua-watchdog", "0") as served:
        yield served


@pytest.fixture(scope="session")
def until():
    async def until(condition):
        async with asyncio.timeout(PATIENCE):
            while not (await met if inspect.isawaitable(met := condition()) else met):
                await asyncio.sleep(0.01)

    return until


class Notes:
    """A subscription's handler."""

    def __init__(self):
        self.changes, self.events = {}, []

    def datachange_notification(self, node, _value, data):
        self.changes.setdefault(node.nodeid.Identifier, []).append(data.monitored_item.Value)

    def event_notification(self, event):
        self.events.append(event)

    def values(self, name):
        return [change.Value.Value for change in self.changes.get(name, [])]

    def status(self, name):
        return self.changes[name][-1].StatusCode.name if name in self.changes else None


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture(scope="session")
def write():
    async def write(client, *pairs):
        """The names of the status codes of one Write request."""
        nodes = [client.get_node(f"ns=2;s={name}") for name, _ in pairs]
        values = [value if isinstance(value, ua.DataValue) else ua.DataValue(value) for _, value in pairs]
        return [code.name for code in await client.write_values(nodes, values, raise_on_partial_error=False)]

    return write


@cache
def _key(number):
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture(scope="session")
def certify(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")

    def certify(name, key=0, issuer=None, days=(-1, 30), uri=True, authority=False):
        subject, secret = x509.Name.from_rfc4514_string(f"CN={name}"), _key(key)
        start, end = (datetime.now(UTC) + timedelta(days=count) for count in days)
        names = [x509.DNSName("localhost"), *([x509.UniformResourceIdentifier(f"urn:test:{name}")] if uri else [])]
        certificate = (
            x509.CertificateBuilder(
                issuer.x509.subject if issuer else subject, subject, secret.public_key(), x509.random_serial_number()
            )
            .not_valid_before(start)
            .not_valid_after(end)
            .add_extension(x509.SubjectAlternativeName(names), False)
            .add_extension(x509.BasicConstraints(authority, None), True)
            .sign(issuer.secret if issuer else secret, hashes.SHA256())
        )
        der, pem = folder / f"{name}.der", folder / f"{name}-key.pem"
        der.write_bytes(certificate.public_bytes(serialization.Encoding.DER))
        form = serialization.PrivateFormat.PKCS8
        pem.write_bytes(secret.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()))
        return SimpleNamespace(x509=certificate, secret=secret, certificate=der, key=pem, uri=f"urn:test:{name}")

    return certify
