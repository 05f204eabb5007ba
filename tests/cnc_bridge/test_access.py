import socket
import time

import msgpack
import pytest

from cnc_bridge import BridgeError, Client, gate
from cnc_bridge.access import Access, AllowList, find_token, is_loopback
from cnc_bridge.errors import InputError
from cnc_bridge.operator import Operator
from cnc_bridge.peer import Peer
from cnc_bridge.protocol import MAX_STRANGER_BYTES
from cnc_bridge.server import MAX_CONNECTIONS, ServerThread

TOKEN = "correct horse"
HELLO = {"type": "hello", "version": 1, "clock": "lockstep"}


@pytest.fixture
def tiny_server(tiny_plant, request):
    with ServerThread(tiny_plant, port=0, access=getattr(request, "param", Access(TOKEN))) as server:
        yield server


def ask_from(source, address, message):
    payload = msgpack.packb(message)
    with socket.create_connection(address, 20, (source, 0)) as connection, connection.makefile("rb") as stream:
        connection.sendall(len(payload).to_bytes(4, "big") + payload)
        return msgpack.unpackb(stream.read(int.from_bytes(stream.read(4), "big")))


@pytest.mark.parametrize("token", [None, "wrong horse", TOKEN.encode(), True])
def test_nothing_is_told_or_done_without_the_token(open_wire, tiny_plant, monkeypatch, token):
    monkeypatch.setattr(gate, "TRY_INTERVAL", 0)
    for kind in ("hello", "join", "watch", "ping", "force", "release", "cycle", "reset", "write", "nonsense", None):
        wire = open_wire()
        request = HELLO | {"type": kind, "name": "plc", "subscribe": ["x.positio"], "token": token}
        wire.socket.sendall(wire.frame(request) + wire.frame(HELLO | {"token": TOKEN}))
        refusal = wire.receive()
        assert (refusal["code"], "x.pos" in refusal["message"], wire.receive()) == ("denied", False, None)
    assert (tiny_plant.cycles, tiny_plant.halts) == (0, 0)


def test_every_client_takes_the_token(tiny_server):
    address = tiny_server.address
    with Client(*address, token=TOKEN) as cnc, Peer(*address, name="plc", token=TOKEN) as peer:
        assert cnc.cycle().time == peer.poll().time == 0.01
    with Operator(*address, token=TOKEN) as operator:
        assert operator.ping().time == operator.ping().time == 0.01
    assert TOKEN not in repr(Access(TOKEN))


def test_wrong_tries_take_turns_and_the_right_one_gets_its_own(open_wire, monkeypatch):
    monkeypatch.setattr(gate, "TRY_INTERVAL", 0.05)
    wires, start = [open_wire() for _ in range(5)], time.monotonic()
    for wire in wires:
        wire.send(HELLO | {"token": "wrong horse"})
    rightful = open_wire()
    rightful.send(HELLO | {"token": TOKEN})
    assert [wire.receive()["code"] for wire in wires] == ["denied"] * 5
    assert time.monotonic() - start >= 4 * 0.05
    assert rightful.receive()["type"] == "welcome"


def test_a_guesser_holds_up_neither_another_address_nor_the_key(tiny_server, open_wire, monkeypatch):
    monkeypatch.setattr(gate, "TRY_INTERVAL", 600)
    assert open_wire().hello(token="wrong horse")["code"] == "denied"
    waiting = open_wire()
    waiting.send(HELLO | {"token": TOKEN})
    assert ask_from("127.0.0.2", tiny_server.address, {"type": "ping", "token": TOKEN})["controller"] is None
    assert open_wire().hello(token=tiny_server.key)["type"] == "welcome"


def test_a_crowd_from_one_address_pushes_out_only_its_own(tiny_server, open_wire):
    with socket.create_connection(tiny_server.address, 20, ("127.0.0.2", 0)) as first:
        crowd = [open_wire() for _ in range(MAX_CONNECTIONS)]
        assert crowd[0].receive()["code"] == "too_many_connections"
        first.sendall(crowd[0].frame(HELLO | {"token": TOKEN}))
        assert b"welcome" in first.recv(4096)


def test_a_stranger_gets_one_small_frame(open_wire):
    for payload, code in [(b"\xc1", "bad_frame"), (bytes(MAX_STRANGER_BYTES + 1), "frame_too_large")]:
        wire = open_wire()
        assert (wire.ask(payload)["code"], wire.receive()) == (code, None)
    wire = open_wire()
    wire.hello(token=TOKEN)
    assert wire.ask({"type": "cycle", "seq": bytes(MAX_STRANGER_BYTES)})["type"] == "state"


@pytest.mark.parametrize("tiny_server", [Access(TOKEN, AllowList(["127.0.0.2"]))], indirect=True)
def test_both_list_and_token_must_be_passed_but_the_key_gets_in(tiny_server):
    with pytest.raises(BridgeError, match=r"127\.0\.0\.1 is not among"):
        Client(*tiny_server.address, token=TOKEN)
    assert ask_from("127.0.0.2", tiny_server.address, HELLO)["code"] == "denied"
    assert ask_from("127.0.0.2", tiny_server.address, HELLO | {"token": TOKEN})["type"] == "welcome"
    with Peer(*tiny_server.local_address, name="modbus", token=tiny_server.key) as peer:
        assert peer.ping().status.peers == ("modbus",)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.1"])
def test_an_open_server_beyond_loopback_is_refused_before_it_binds(tiny_plant, monkeypatch, host):
    asked = []

    def bind(address, family):
        asked.append(address)
        raise OSError(13, "")

    monkeypatch.setattr(socket, "create_server", bind)
    with pytest.raises(InputError, match="open to everyone"), ServerThread(tiny_plant, host):
        pass
    assert not asked
    for access in (Access(TOKEN), Access(allow=AllowList(["192.0.2.7"])), Access(waived=True)):
        with pytest.raises(InputError, match="cannot listen"), ServerThread(tiny_plant, host, access=access):
            pass
    assert len(asked) == 3


def test_loopback():
    assert all(map(is_loopback, ["127.0.0.1", "127.8.0.2", "::1", "::ffff:127.0.0.1", "localhost"]))
    assert not any(map(is_loopback, ["0.0.0.0", "::", "", "192.0.2.1", "::ffff:192.0.2.1", "no..host"]))


def test_an_allow_list():
    allow = AllowList(["192.0.2.7, 198.51.100.0/24", "2001:db8::/32", "fe80::1", "::ffff:203.0.113.0/120"])
    assert all(map(allow.admits, ["192.0.2.7", "::ffff:198.51.100.9", "2001:db8::5", "fe80::1%eth0", "203.0.113.4"]))
    assert not any(map(allow.admits, ["192.0.2.8", "127.0.0.1", "2001:db9::", "", "plc"]))
    assert AllowList(allow.entries).entries == allow.entries
    assert (bool(allow), bool(AllowList()), AllowList().admits("192.0.2.8")) == (True, False, True)


@pytest.mark.parametrize("entry", ["", "plc.example", "192.0.2.0/33", "192.0.2", "192.0.2.7/24"])
def test_an_entry_that_is_no_network(entry):
    with pytest.raises(InputError, match="the allowed client"):
        AllowList([entry])


def test_a_token_comes_from_a_file_or_else_the_environment(tmp_path, monkeypatch):
    path = tmp_path / "token"
    monkeypatch.delenv("PLANTSIM_TOKEN", raising=False)
    assert find_token() is None
    monkeypatch.setenv("PLANTSIM_TOKEN", "from the shell")
    path.write_bytes(b"\xef\xbb\xbffrom the file\r\n")
    assert (find_token(), find_token(path)) == ("from the shell", "from the file")
    for text in ("", "short", "two\nlong lines"):
        path.write_text(text)
        with pytest.raises(InputError, match=r"token: a token is one line of 8 to 1024 characters$"):
            find_token(path)
