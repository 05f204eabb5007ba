import subprocess
import sys
from random import Random

import numpy as np
import pytest
from pytest import approx

from plantsim import InputError
from plantsim.recording import composer, history
from plantsim.recording.reader import open_recording
from plantsim.recording.replay import Replay


def test_the_run_has_all_that_a_recording_must_hold(worked):
    snapshots = worked.snapshots
    forms = [part.form for each in snapshots for part in each.parts.values() if part.form]
    assert max(len(form.cuts) for form in forms) >= 3
    assert max(len(each.parts) for each in snapshots) == 3
    assert any(part.cutting for each in snapshots for part in each.parts.values())
    assert any(each.colliding for each in snapshots) and any(each.contacts for each in snapshots)
    assert snapshots[-1].time < snapshots[-1].elapsed


def test_every_cycle_comes_back_with_its_actions_and_alarms(worked, recording):
    cycles = list(recording.cycles())
    assert [list(each.actions) for each in cycles] == worked.actions[:-1]
    assert [each.alarms for each in cycles] == worked.alarms
    assert all(worked.same(each.snapshot, number) and not each.after_gap for number, each in enumerate(cycles))
    assert (recording.complete, recording.notice, recording.result) == (True, "", {"ok": False})


def test_replay_is_the_live_plant_in_any_order_of_visiting(worked, recording):
    replay, count = Replay(recording), len(worked.snapshots)
    assert replay.end == worked.snapshots[-1].elapsed
    for cycle in (*Random(1).sample(range(count), count), *range(120, 80, -1)):
        replay.seek(worked.snapshots[cycle].elapsed + (0.009 if cycle % 2 else 0))
        assert worked.same(replay.snapshot(), cycle), cycle


def test_seeking_crosses_blocks_without_key_frames(start, monkeypatch):
    monkeypatch.setattr(composer, "BLOCK_SECONDS", 0.03)
    monkeypatch.setattr(composer, "KEY_BLOCKS", 7)
    run = start()
    run.work()
    with open_recording(run.path) as recording:
        replay = Replay(recording)
        assert 2 < sum(flags & 1 for flags in recording.store.flags) < len(recording.store.flags) / 3
        assert [list(each.actions) for each in recording.cycles()] == run.actions[:-1]
        for cycle in Random(2).sample(range(len(run.snapshots)), 150):
            replay.seek(cycle / 100)
            assert run.same(replay.snapshot(), cycle), cycle
        _check_windows(run, replay)


def test_contacts_are_those_of_the_time_that_is_told(worked, recording):
    replay, seen = Replay(recording), set()
    for cycle in range(1, len(worked.snapshots), 3):
        replay.seek(cycle / 100)
        contacts = replay.snapshot(contacts=True).contacts
        age = round(100 * float(replay.status.split()[3])) if replay.status else 0
        seen.add(age)
        live = worked.snapshots[cycle - age].contacts
        if contacts and worked.snapshots[cycle - age].parts.keys() == worked.snapshots[cycle].parts.keys():
            assert [each.force for each in contacts] == [approx(each.force, abs=1e-3) for each in live]
    assert seen == set(range(10))
    assert replay.snapshot().contacts == () and replay.status == ""


def test_forms_blanks_and_cuts_keep_their_identity(worked, recording):
    replay, earlier = Replay(recording), None
    for cycle in range(130):
        replay.seek(cycle / 100)
        snapshot = replay.snapshot()
        assert snapshot is replay.snapshot()
        form, live = snapshot.parts["plate"].form, worked.snapshots[cycle].parts["plate"].form
        if earlier:
            assert (form is earlier) == (live is worked.snapshots[cycle - 1].parts["plate"].form)
            assert form.blank is earlier.blank and form.cuts[: len(earlier.cuts)] == earlier.cuts
        earlier = form
    replay.seek(0)
    replay.snapshot()
    replay.seek(1.29)
    assert replay.snapshot().parts["plate"].form is earlier and len(earlier.cuts) == 3


def test_the_clock_plays_steps_and_stops_at_the_end(recording):
    wall = [100.0]
    replay = Replay(recording, lambda: wall[0])

    def after(seconds):
        wall[0] += seconds
        return replay.snapshot().elapsed

    assert after(5) == 0
    replay.set(paused=False, speed=0.5)
    assert after(1) == 0.5
    replay.step(-2)
    assert (after(1), replay.paused) == (0.48, True)
    replay.step(-1000)
    replay.step()
    assert (after(0), replay.ended) == (0.01, False)
    replay.set(paused=False, speed=float("inf"))
    assert (after(0), after(1), replay.paused, replay.ended) == (0.01, replay.end, True, True)
    replay.set(paused=False, speed=1)
    assert after(0.25) == 0.25


def test_alarms_have_their_elapsed_times(worked, recording):
    live = [(cycle / 100, event) for cycle, events in enumerate(worked.alarms) for event in events]
    *plants, noted = Replay(recording).alarms()
    assert [(each.elapsed, each.event) for each in plants] == live != []
    assert (noted.elapsed, noted.event.kind) == (approx(recording.end - 0.5), "duration")


def _check_windows(run, replay):
    random, last = Random(3), len(run.snapshots) - 1
    moving = [(start, start + 25) for start in (*range(0, last - 25, 7), *range(last - 25, 0, -11))]
    for start, end in (*moving, *(sorted(random.sample(range(last + 1), 2)) for _ in range(30))):
        for signal in ("z.position", "out.take"):
            times, values = replay.history(signal, start / 100, end / 100)
            held = values[np.searchsorted(times, np.arange(start, end + 1) / 100, "right") - 1]
            assert held.tolist() == [each.values[signal] for each in run.snapshots[start : end + 1]]
            assert (times[0], times[-1]) == (start / 100, end / 100)


def test_history_has_every_value_of_a_window(worked, recording):
    replay = Replay(recording)
    _check_windows(worked, replay)
    times, values = replay.history("out.take", -5, float("inf"))
    assert values.tolist() == [0, 1, 0, 0] and times[2] - times[1] == approx(0.01) and times[-1] == replay.end
    assert replay.history("Drill_Z", 0, 0)[1].tolist() == [40]
    assert replay.history("z.position", 99, 100)[0].size == 0
    with pytest.raises(InputError, match=r"did you mean 'z\.position'"):
        replay.history("z.positon", 0, 1)


def test_replay_needs_no_physics(worked):
    code = f"""
import sys
from plantsim.recording import export, reader, replay, summary
replay.Replay(reader.open_recording({str(worked.path.parent)!r})).history("z.position", 0, 9)
print([name for name in sys.modules if name.startswith(("pybullet", "pyglet", "plantsim.devices", "plantsim.engines"))])
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("seen", [None, (0, 0.1), (1.5, 1.6), (2.9, 3)])
def test_a_long_history_can_be_read_in_small_helpings(start, monkeypatch, seen):
    monkeypatch.setattr(composer, "BLOCK_SECONDS", 0.03)
    monkeypatch.setattr(history, "_HELPING", 8)
    run = start()
    run.move("x", 100, 300)
    run.recorder.close()
    with open_recording(run.path) as recording:
        replay, read, shares = Replay(recording), [], [0.0]
        if seen:
            replay.history("x.setpoint", *seen)
        messages = recording.store.messages
        monkeypatch.setattr(recording.store, "messages", lambda *place: read.append(place) or messages(*place))
        while shares[-1] < 1:
            shares.append(replay.read_ahead("x.setpoint", -1, 99))
            assert shares[-1] > shares[-2] and 0 < len(read) <= 8 + 4  # and the rest of a page
            read.clear()
        times, values = replay.history("x.setpoint", -1, 99)
        assert not read and len(shares) > 5
    assert values.tolist() == [each.values["x.setpoint"] for each in run.snapshots]
    assert times.tolist() == [each.elapsed for each in run.snapshots]
