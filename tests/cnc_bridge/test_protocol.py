import pickle
import random

import pytest

from cnc_bridge.protocol import BridgeError, FrameReader, FrameWriter


def read_all(stream, rng):
    """Feed the stream in random pieces; return its messages, with the code in place of each refused frame."""
    reader, found = FrameReader(limit=4096), []
    while stream:
        size = rng.choice((1, 2, 3, 7, 50, 5000))
        reader.feed(stream[:size])
        stream = stream[size:]
        while True:
            try:
                if (message := reader.read()) is None:
                    break
                found.append(message)
            except BridgeError as error:
                found.append(error.code)
    assert reader.pending == 0
    return found


def framed(payload):
    return len(payload).to_bytes(4, "big") + payload


def test_a_frame_is_a_big_endian_length_and_a_map():
    assert FrameWriter().frame({"type": "reset"}) == b"\x00\x00\x00\x0c\x81\xa4type\xa5reset"


@pytest.mark.parametrize("seed", range(10))
def test_messages_survive_any_splitting_and_joining(seed):
    rng = random.Random(seed)
    messages = [{"seq": n, "set": {"é" * rng.randrange(300): rng.random()}} for n in range(50)]
    assert read_all(b"".join(map(FrameWriter().frame, messages)), rng) == messages


@pytest.mark.parametrize("seed", range(10))
def test_a_garbage_frame_never_disturbs_the_next(seed):
    rng = random.Random(seed)
    good = {"type": "cycle", "seq": 1, "set": {"x.setpoint": 1.5}}
    for _ in range(300):
        mutant = bytearray(FrameWriter().frame(good)[4:])
        mutant[rng.randrange(len(mutant))] = rng.randrange(256)
        garbage = rng.choice((bytes(mutant), rng.randbytes(rng.randrange(40))))
        first, second = read_all(framed(garbage) + FrameWriter().frame(good), rng)
        assert first == "bad_frame" or isinstance(first, dict)
        assert second == good


@pytest.mark.parametrize(
    "payload",
    [b"", b"\xc1", b"\x90", b"\x80\x80", b"\x81\xa1\xff\x00", b"\x81\x90\x00", b"\xdd\xff\xff\xff\xff", b"\x91" * 3000],
    ids=["empty", "reserved", "array", "two maps", "not utf-8", "array as key", "huge count", "deep"],
)
def test_bad_payloads(payload):
    assert read_all(framed(payload), random.Random(0)) == ["bad_frame"]


def test_the_limit_is_checked_on_the_header_alone():
    at_limit, over = FrameReader(limit=100), FrameReader(limit=100)
    at_limit.feed((100).to_bytes(4, "big"))
    over.feed((101).to_bytes(4, "big"))
    assert at_limit.read() is None
    with pytest.raises(BridgeError, match="101 bytes is over the limit of 100"):
        over.read()


def test_an_error_can_cross_to_another_process():
    error = pickle.loads(pickle.dumps(BridgeError("busy", "taken")))
    assert (error.code, error.message, str(error)) == ("busy", "taken", "taken")
