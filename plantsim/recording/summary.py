"""What a recording holds, after all of it has been read."""

from collections import Counter
from typing import Any

from plantsim.recording.format import FORMAT, Channel
from plantsim.recording.reader import Recording, decode_action


def summarise(recording: Recording) -> dict[str, Any]:
    """Opening has checked the file's bytes. This also unpacks every chunk and decodes the plant at the end of each."""
    store, cursor, layout = recording.store, recording.cursor(), recording.layout
    actions: Counter[str] = Counter()
    for block, last in enumerate(store.lasts):
        cursor.go(last)
        cursor.snapshot(contacts=True)
        with store.reading(block):
            for message in store.messages(block, Channel.CONTROLLER):
                actions[action if isinstance(action := decode_action(message), str) else "set"] += 1
    recording.origin()
    result = recording.result
    warnings = [recording.notice] if recording.notice else []
    if recording.complete and result is None:
        warnings.append("the run ended without a result")
    return {
        "format": FORMAT,
        "plantsim": recording.release,
        "scene": layout.name,
        "mode": layout.mode,
        "cycle": layout.cycle,
        "elapsed_s": recording.end,
        "bytes": store.scan.size,
        "complete": recording.complete,
        "ok": None if result is None else result.get("ok") is True,
        "signals": list(store.signals),
        "alarms": dict(Counter(alarm.event.kind for alarm in recording.alarms())),
        "writes": actions["set"],
        "resets": actions["reset"],
        "gaps": [list(gap) for gap in recording.gaps],
        "warnings": warnings,
    }
