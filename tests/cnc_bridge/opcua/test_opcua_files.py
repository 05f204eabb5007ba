import random
import shutil
import socket
import stat
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from cnc_bridge.adapters.adapter import Served
from cnc_bridge.adapters.opcua.certificates import KEY_PASSWORD, kept_identity, names_host, read_identity
from cnc_bridge.adapters.opcua.security import read_security
from cnc_bridge.adapters.opcua.trust import TrustFolder
from cnc_bridge.adapters.opcua.users import log_in, read_users
from plantsim import InputError, OpcUa

USERS = "# the cell\nplc : sé:cret#1\n\n[Read only]\npanel:looking\n[read-write]\nlast:word"
PEM = serialization.Encoding.PEM


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_users_as_editors_save_them(tmp_path, encoding):
    (path := tmp_path / "users.txt").write_bytes(USERS.replace("\n", " \r\n").encode(encoding))
    users = read_users(path)
    assert {name: user.may_write for name, user in users.items()} == {"plc": True, "panel": False, "last": True}
    assert log_in(users, "plc", "sé:cret#1") and log_in(users, "plc", "se\u0301:cret#1")
    assert not log_in(users, "plc", "looking") and not log_in(users, "nobody", "")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("a:b\nplc hush\n", ":2: a line is a user's name"),
        ("plc:\n", ":1: a line is"),
        ("[read-only] panel:hush\n", ":1: a line is"),
        ("[readers]\nplc:hush\n", ":1: a heading is"),
        ("plc:hush\nplc:hush\n", ":2: an earlier line has the same user"),
        ("# nobody\n", "there are no users"),
    ],
)
def test_a_bad_users_file_is_refused_without_showing_a_password(tmp_path, text, error):
    (path := tmp_path / "users.txt").write_text(text)
    with pytest.raises(InputError, match=error) as refusal:
        read_users(path)
    assert "hush" not in refusal.value.cause


def test_an_identity_is_made_once(tmp_path):
    first = kept_identity(tmp_path / "pki", "127.0.0.2")
    assert kept_identity(tmp_path / "pki", "127.0.0.3").certificate == first.certificate
    assert first.uri.endswith(":plantsim")
    assert all(names_host(first.certificate, host) for host in ("127.0.0.2", "localhost", socket.gethostname()))
    assert not names_host(first.certificate, "127.0.0.3")
    assert stat.S_IMODE((tmp_path / "pki" / "server-key.pem").stat().st_mode) == 0o600


def test_a_given_identity_may_be_pem_from_windows_with_an_encrypted_key(tmp_path, certify, monkeypatch):
    given, certificate, key = certify("given"), tmp_path / "server.crt", tmp_path / "server.key"
    text = "Bag Attributes\n" + given.x509.public_bytes(PEM).decode()
    certificate.write_bytes(text.replace("\n", " \r\n  ").encode("utf-16"))
    locked = serialization.BestAvailableEncryption(b"open")
    key.write_bytes(given.secret.private_bytes(PEM, serialization.PrivateFormat.TraditionalOpenSSL, locked))
    with pytest.raises(InputError, match=f"encrypted, and {KEY_PASSWORD}"):
        read_identity(certificate, key)
    monkeypatch.setenv(KEY_PASSWORD, "open")
    assert read_identity(certificate, key).uri == given.uri


def test_an_unfit_identity_is_refused(certify):
    good = certify("good")
    for certificate, key, error in [
        (good.certificate, certify("another", key=1).key, "another-key.pem: this key does not fit"),
        (certify("past", days=(-9, -2)).certificate, good.key, "past.der: the certificate expired on"),
        (certify("future", days=(2, 9)).certificate, good.key, "is not valid before"),
        (certify("web", uri=False).certificate, good.key, "has no application URI"),
        (good.key, good.key, "not an X.509 certificate"),
        (good.certificate, good.certificate, "not a private key"),
        (good.certificate.with_name("none"), good.key, "no such file"),
    ]:
        with pytest.raises(InputError, match=error):
            read_identity(certificate, key)


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_certificate_is_read_or_refused_in_words(tmp_path, certify):
    chance, data, refusals = random.Random(1), certify("whole").certificate.read_bytes(), 0
    for _ in range(300):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / "client.der").write_bytes(damaged)
        try:
            TrustFolder(tmp_path)
        except InputError as error:
            refusals += error.cause.startswith("this is not an X.509")
    assert refusals > 10


def test_an_authority_vouches_for_its_clients_until_it_revokes_them(tmp_path, certify):
    authority, leaf = certify("authority", key=1, authority=True), certify("leaf", key=1)
    client = certify("client", issuer=authority).x509
    for one in (authority, leaf):
        shutil.copy(one.certificate, tmp_path)
    folder = TrustFolder(tmp_path)
    assert folder.objection(client) == ""
    assert "not trusted" in folder.objection(certify("by_leaf", issuer=leaf).x509)
    assert "not trusted" in folder.objection(certify("by_namesake", issuer=certify("authority", authority=True)).x509)
    now = datetime.now(UTC)
    entry = x509.RevokedCertificateBuilder(client.serial_number, now).build()
    revoked = x509.CertificateRevocationListBuilder(client.issuer, now, now + timedelta(1), [], [entry])
    (tmp_path / "list.crl").write_bytes(revoked.sign(authority.secret, hashes.SHA256()).public_bytes(PEM))
    assert folder.objection(client) == "is revoked"


@pytest.mark.parametrize(
    ("fields", "access", "error"),
    [
        ("", {}, "open to everyone"),
        ("certificate key", {}, "open to everyone"),
        ("users", {}, "in the clear"),
        ("users", {"allow": ("127.0.0.2",)}, "in the clear"),
        ("users", {"insecure": True}, None),
        ("users certificate key", {}, None),
        ("trust certificate key", {}, None),
        ("", {"allow": ("127.0.0.2",)}, None),
        ("", {"insecure": True}, None),
    ],
)
def test_beyond_loopback_it_takes_protection_or_the_waiver(tmp_path, certify, fields, access, error):
    """This only reads the settings: nothing listens."""
    (users := tmp_path / "users.txt").write_text("plc:secret")
    own = certify("own")
    paths = {"users": users, "trust": tmp_path, "certificate": own.certificate, "key": own.key}
    settings = OpcUa(host="0.0.0.0", **{field: paths[field] for field in fields.split()})
    served = Served("cell", "127.0.0.1", 0, **access)
    if error:
        with pytest.raises(InputError, match=error):
            read_security(settings, served)
    else:
        assert bool(read_security(settings, served).users) == ("users" in fields)


@pytest.mark.parametrize(
    "fields",
    [{"key": "k"}, {"trust": "t"}, {"users": ""}, {"watchdog": -1}, {"pki": "p", "certificate": "c", "key": "k"}],
)
def test_settings_that_do_not_go_together(fields):
    with pytest.raises(InputError, match="--opcua-"):
        OpcUa(**fields)


def test_a_port_in_use_is_one_clear_line(tmp_path):
    (scene := tmp_path / "empty.yaml").write_text("format: 1\nnodes: [{name: a, shapes: [{sphere: 1}]}]\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = ["--mode", "kinematics", "--port", "0", "--opcua", str(taken.getsockname()[1])]
        command = [sys.executable, "-m", "plantsim", "serve", scene, *flags]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (2, "")
    assert "OPC UA: cannot listen on 127.0.0.1:" in done.stderr
    assert "the port is in use" in done.stderr and done.stderr.count("\n") == 1
