"""What a viewer keeps, and what it makes of damaged messages."""

import copy
import random
from queue import SimpleQueue
from threading import Thread

import numpy as np
import pytest

from cnc_bridge import BridgeError, Event
from plantsim.live import alarms, framing
from plantsim.live.feed import Feed
from plantsim.live.history import History
from plantsim.live.remote import Remote
from plantsim.live.stream import Stream, greeting, layout_message
from plantsim.snapshots.codec import DecodeError, Fields
from plantsim.snapshots.source import Alarm


def changes(signal, elapsed, value):
    arrays = np.array(signal, "<u4"), np.array(elapsed, "<f8"), np.array(value, "<f8")
    return Fields(dict(zip(("signal", "elapsed", "value"), map(bytes, arrays), strict=True)), "signals")


def test_messages_come_through_whatever_their_size_and_however_they_are_split():
    chance, reader, read = random.Random(1), framing.MessageReader(), []
    sizes = [0, *range(59_970, 60_000, 3), *range(119_975, 119_990), 1_500_000]
    sent = [{"type": "x", "data": chance.randbytes(size)} for size in sizes] + [{"type": "x", "list": [0] * 70_000}]
    stream = b"".join(frame for message in sent for frame in framing.frames(message))
    while stream:
        reader.feed(stream[: (cut := chance.randrange(1, 100_000))])
        stream = stream[cut:]
        read += iter(reader.read, None)
    assert read == sent


def test_a_message_without_end_is_refused():
    reader = framing.MessageReader(limit=100_000)
    reader.feed(b"".join(framing.frames({"type": "x", "data": bytes(200_000)})[:2]))
    with pytest.raises(BridgeError, match="over the limit"):
        reader.read()


def test_the_first_and_the_latest_alarms_are_kept_and_the_rest_are_counted():
    log = alarms.AlarmLog()
    for number in range(10_500):
        log.add(Alarm(number, Event(number, "limit", "")))
    told, seen = [], 0
    while seen < log.count:
        some, seen = log.after(seen, 300)
        told += some
    assert told == log.after(0)[0]
    assert told.pop(1000).event.message == "500 alarms before this are not shown"
    assert [alarm.elapsed for alarm in told] == [*range(1000), *range(1500, 10_500)]


def test_a_full_history_forgets_the_past_of_its_busiest_signals(pusher):
    layout = Feed(pusher()).layout
    history, busy, calm = History(layout, most=1000), layout.inputs[0].name, layout.inputs[1].name
    history.add(changes([1], [0], [7]))
    for start in range(0, 5000, 100):
        history.add(changes([0] * 100, range(start, start + 100), range(start, start + 100)))
    times, values = history.between(busy, 0, 5000)
    assert 500 < len(times) < 1000
    assert times.tolist() == values.tolist() == list(range(5000 - len(times), 5000))
    assert history.between(calm, 4000, 5000)[1].tolist() == [7]


@pytest.mark.parametrize(
    "damaged", [([999], [1], [0]), ([0, 0], [2, 1], [0, 0]), ([0], [np.nan], [0]), ([0], [1], [np.inf]), ([0], [1], [])]
)
def test_damaged_signals_are_refused(pusher, damaged):
    with pytest.raises(DecodeError):
        History(Feed(pusher()).layout).add(changes(*damaged))


class Tape:
    """A channel that plays messages, and then ends."""

    def __init__(self, messages):
        self._frames = iter([frame for message in messages for frame in framing.frames(message)])
        self.finished = SimpleQueue()

    def receive(self):
        return next(self._frames, b"")

    def send(self, data):
        pass

    def finish(self):
        self.finished.put(True)


def test_a_damaged_update_ends_the_picture_with_a_reason(pusher):
    feed = Feed(plant := pusher())
    stream, updates = Stream(feed), []
    for _ in range(2):
        (asking := Thread(target=lambda: updates.append(stream.update(True) | {"more": True}))).start()
        while asking.is_alive():
            feed.attend()
            asking.join(0.001)
        plant.run(0.05, {"x.setpoint": -1})
    opening, chance, refused = [greeting(feed), layout_message(feed), updates[0]], random.Random(2), 0
    assert {"changes", "signals", "alarms"} <= updates[1].keys()
    for _ in range(150):
        inner = damaged = copy.deepcopy(updates[1])
        while True:
            key = chance.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
            if not (isinstance(inner[key], dict | list) and inner[key] and chance.random() < 0.7):
                break
            inner = inner[key]
        inner[key] = chance.choice([None, -1, float("nan"), "x", b"x", [], [[]], {}, {"x": 1}, 2**63])
        remote = Remote(tape := Tape([*opening, damaged]))
        tape.finished.get(timeout=60)
        assert remote.ended and remote.stale
        if remote.status != "The plant is lost: it closed the connection":
            assert remote.status.startswith("The plant sent what cannot be read: ")
            refused += 1
    assert refused > 75
