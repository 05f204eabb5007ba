import json
import re
from itertools import pairwise
from pathlib import Path

from mcap.reader import NonSeekingReader, SeekingReader

from plantsim.recording.reader import open_recording


def messages(path, **options):
    with path.open("rb") as file:
        found = SeekingReader(file, validate_crcs=True).iter_messages(**options)
        return [(channel.topic, message.log_time, json.loads(message.data)) for _, channel, message in found]


def test_the_reference_reader_finds_all_with_or_without_the_summary(worked):
    with worked.path.open("rb") as file:
        streamed = NonSeekingReader(file, validate_crcs=True).iter_messages(log_time_order=False)
        times = [message.log_time for _, _, message in streamed]
        file.seek(0)
        reader = SeekingReader(file)
        summary = reader.get_summary()
        attachments = {each.name: each.data for each in reader.iter_attachments()}
        assert [each.metadata["format"] for each in reader.iter_metadata()] == ["1"]
    assert times == sorted(times) == [time for _, time, _ in messages(worked.path)]
    assert (summary.statistics.message_count, summary.statistics.message_end_time) == (len(times), times[-1])
    assert json.loads(attachments["result.json"]) == {"ok": False}
    assert {each.message_encoding for each in summary.channels.values()} == {"json"}
    schemas = {each.name: json.loads(each.data) for each in summary.schemas.values()}
    assert schemas["plantsim.signals.z"]["properties"]["position"] == {
        "type": "number",
        "title": "z.position",
        "description": "mm",
    }


def test_straight_lines_between_the_samples_give_every_cycles_value(worked):
    for device, field in (("out", "take"), ("z", "position")):
        samples = [
            (time // 10**7, data[field]) for _, time, data in messages(worked.path, topics=[f"/signals/{device}"])
        ]
        assert (samples[0][0], samples[-1][0]) == (0, len(worked.snapshots) - 1)
        for (start, value), (end, next_value) in pairwise(samples):
            assert {each.values[f"{device}.{field}"] for each in worked.snapshots[start:end]} == {value}
            assert next_value == value or end == start + 1
    assert len(messages(worked.path, topics=["/signals/out"])) < 15


def test_the_manuals_example_runs(worked, capsys):
    page = (Path(__file__).parents[3] / "docs" / "recording.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example.replace('"out/recording.mcap"', repr(str(worked.path))), {})
    assert capsys.readouterr().out.startswith("0.0 40.0\n")


def test_odd_names_get_plain_topics_and_come_back_as_they_were(plant, start):
    names = ["a/b", "a b", "a_b", "a_b_2", "Tür [1]"]
    run = start(plant(devices=[f"{{name: '{name}', type: lamp}}" for name in names], mode="kinematics"))
    run.go(1, {"a b.on": True})
    run.recorder.close()
    lit = {topic: data["on"] for topic, _, data in messages(run.path) if "on" in data}
    assert sorted(lit) == [f"/signals/{name}" for name in ("T_r__1_", "a_b", "a_b_2", "a_b_3", "a_b_4")]
    assert [topic for topic in lit if lit[topic]] == ["/signals/a_b_4"]
    with open_recording(run.path) as recording:
        assert run.same(list(recording.cycles())[-1].snapshot, 1)
