"""The viewer's topics from end to end, over a channel that loses, repeats and damages messages at will."""

import json
import random
import zlib
from math import inf
from pathlib import Path
from types import SimpleNamespace

import msgpack
import numpy as np
import pytest

from cnc_bridge.adapters.mqtt.topics import Topics
from cnc_bridge.plant import Event
from plantsim import Simulation, load_scene
from plantsim.live.feed import Feed
from plantsim.live.history import History
from plantsim.live.stream import Stream
from plantsim.monitoring import broadcast, packing
from plantsim.monitoring.reception import CATCHING_UP, Reception
from plantsim.snapshots.codec import Changes, DecodeError, Fields, decode_layout, encode_layout

TOPICS = Topics("p")
MOVES = [("z", -3), ("z", 25), ("x", 60), ("z", -3), ("z", 25), ("feed", -2), ("x", 0)]


@pytest.fixture(scope="module")
def watched():
    """What a watcher is told, every fourth cycle, while a plate is drilled twice and sawn."""
    with Simulation(load_scene(Path(__file__).parents[1] / "capture" / "cell.yaml"), "kinematics") as simulation:
        feed = Feed(simulation)
        feed.wake, stream = feed.attend, Stream(feed)
        updates, heights = [stream.update(False)], {0.0: 25.0}
        simulation.advance({"hold.close": True, "drill.run": True, "saw.run": True})
        for axis, end in [("z", 25), *MOVES]:
            start = simulation.values[f"{axis}.setpoint"]
            feed.note(Event(simulation.time, "move", axis))
            for step in range(1, 21):
                simulation.advance({f"{axis}.setpoint": start + (end - start) * step / 20})
                heights[simulation.elapsed] = simulation.values["z.position"]
                updates += [stream.update(False)] if step % 4 == 0 else []
        feed.end("The run has ended: OK")
        updates.append(stream.update(False))
    layout = decode_layout(encode_layout(feed.layout))
    changes, snapshots = Changes(layout), [None]
    for update in updates:
        snapshots.append(changes.apply(snapshots[-1], update["changes"]) if "changes" in update else snapshots[-1])
    assert set(snapshots[-1].parts) == {"plate", "plate.1"}
    assert any(part.cutting for snapshot in snapshots[1:] for part in snapshot.parts.values())
    truth = {snapshot.elapsed: changes.between(None, snapshot) for snapshot in snapshots[1:]}
    steps = list(zip(updates, snapshots[1:], strict=True))
    return SimpleNamespace(layout=layout, changes=changes, steps=steps, truth=truth, heights=heights)


@pytest.fixture
def aired(watched, monkeypatch):
    """Gives the time and the message of all that is published, with 0.25 s between updates."""

    def air(every=1):
        now = SimpleNamespace(time=100.0)
        monkeypatch.setattr(broadcast, "time", SimpleNamespace(monotonic=lambda: now.time))
        sender = broadcast.Broadcast(TOPICS, "r", "cell", watched.layout, watched.changes, 10, watched.steps[0][1])
        posts = []
        for index, (update, snapshot) in enumerate(watched.steps):
            now.time += 0.25
            sender.take(Fields(update, "update"), snapshot)
            if index % every == 0 or "ended" in update:
                posts += [(now.time, post) for post in (sender.news("ended" in update) if index else sender.opening())]
        return posts

    return air


class Viewer:
    """Checks after each message that its picture is one which the plant has had."""

    def __init__(self, watched):
        self.now, self._watched, self.snapshot, self.alarms = 0.0, watched, None, []
        self.reception, self.history = Reception(TOPICS, lambda: self.now), History(watched.layout)

    def hear(self, time, post, retained=False):
        self.now = time - 90
        self.reception.hear(post.topic, post.payload, retained)
        if (run := self.reception.run) and run.snapshot:
            update = Fields(run.update(), "update")
            if "changes" in update:
                self.snapshot = self._watched.changes.apply(self.snapshot, update.raw("changes"))
                assert self._watched.changes.between(None, self.snapshot) == self._watched.truth[self.snapshot.elapsed]
            if "signals" in update:
                self.history.add(update.map("signals"))
            self.alarms += [alarm["message"] for alarm in update.raw("alarms")]

    def gaps(self):
        """The number of cycles that the plot lacks. All others must be right."""
        times, values = self.history.between("z.position", 0, inf)
        places = np.searchsorted(times, list(self._watched.heights), "right") - 1
        plotted, true = np.where(places < 0, np.nan, values[places]), np.array(list(self._watched.heights.values()))
        assert (np.isnan(plotted) | (plotted == true)).all()
        return np.isnan(plotted).sum()


@pytest.mark.parametrize("seed", range(6))
def test_lost_and_repeated_messages_never_give_a_wrong_picture_or_plot(watched, aired, seed):
    chance, viewer, (layout, *posts, last) = random.Random(seed), Viewer(watched), aired()
    viewer.hear(*layout)
    troubles = set()
    for index, each in enumerate(posts):
        if not seed or chance.random() > 0.15:
            viewer.hear(*each)
        if seed and chance.random() < 0.2:
            viewer.hear(each[0], chance.choice(posts[: index + 1])[1])
        if index > 1 and viewer.snapshot:
            troubles.add(viewer.reception.trouble())
    viewer.hear(*last)
    assert viewer.snapshot.elapsed == max(watched.truth)
    assert viewer.alarms == ["z", *(axis for axis, _ in MOVES)]
    assert (viewer.gaps() > 0, CATCHING_UP in troubles) == (seed > 0, seed > 0)
    assert viewer.gaps() < len(watched.heights)


def test_what_is_over_the_limits_is_said_to_be_missing(watched, aired, monkeypatch):
    monkeypatch.setattr(broadcast, "CHANGES_A_SECOND", 1)
    monkeypatch.setattr(broadcast, "ALARMS_KEPT", 2)
    viewer = Viewer(watched)
    for each in aired(every=1000):
        viewer.hear(*each)
    assert viewer.gaps() > 20
    assert viewer.alarms == ["z", "z", "4 alarms before this are not shown", "feed", "x"]


def test_only_fresh_updates_make_a_picture_live(watched, aired):
    (layout, update, key, *later), viewer = aired(), Viewer(watched)
    reception = viewer.reception

    def announce(**status):
        reception.hear(TOPICS.status, json.dumps(status).encode(), True)

    announce(state="online", run="r")
    for each in (layout, update, key):
        viewer.hear(*each, retained=True)
    assert reception.trouble() == "No word from the plant"
    viewer.hear(*later[0])
    assert reception.trouble() == ""
    viewer.hear(later[1][0] + 5, later[1][1])  # it has waited in a queue
    assert reception.trouble() == "No word from the plant for 5 s"
    announce(state="stalled", run="r", message="It hangs\x1b")
    assert reception.trouble() == "It hangs?"
    announce(state="online", run="next")
    assert reception.trouble().startswith("Another run")

    late = Viewer(watched)
    for each in (layout, later[-1]):
        late.hear(*each, retained=True)
    assert late.reception.trouble() == "This run had ended before the viewer came"


def test_damaged_messages_raise_nothing(watched, aired):
    chance, posts = random.Random(1), [post for _, post in aired()[:14]]
    junk = [None, -1, 2**63, 1e300, float("nan"), "x", b"\xff" * 8, [], [1], {}, {"x": 1}, True]
    damage = set()
    for _ in range(150):
        reception, victim = Reception(TOPICS), chance.choice(posts)
        message = inner = msgpack.unpackb(zlib.decompress(victim.payload))
        while isinstance(inner.get(key := chance.choice(list(inner))), dict) and inner[key] and chance.random() < 0.7:
            inner = inner[key]
        inner[key] = chance.choice(junk)
        payload = chance.choice([packing.pack(message)] * 4 + [victim.payload[:-9], chance.randbytes(30)])
        for post in posts:
            reception.hear(post.topic, payload if post is victim else post.payload, False)
        if reception.run and reception.run.snapshot and (signals := reception.run.update()["signals"]):
            History(watched.layout).add(Fields(signals, "signals"))
        damage.add(reception.damage)
    assert len(damage) > 10


def test_a_payload_may_not_swell_beyond_the_limit(monkeypatch):
    monkeypatch.setattr(packing, "MAX_BYTES", 1 << 20)
    with pytest.raises(DecodeError, match="over the limit of 1 MiB"):
        packing.unpack(packing.pack({"run": bytes(1 << 21)}), "a key")
