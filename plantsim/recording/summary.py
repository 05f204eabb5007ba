"""What a recording holds."""

from collections import Counter
from typing import Any

from plantsim.recording.format import Channel, Flag
from plantsim.recording.reader import Recording, decode_action


def summarise(recording: Recording) -> dict[str, Any]:
    """Opening has checked every byte. This also decodes the plant at each key frame and at the end."""
    store, cursor, layout = recording.store, recording.cursor(), recording.layout
    actions: Counter[str] = Counter()
    for block, first in enumerate(store.firsts):
        if store.flags[block] & Flag.KEY:
            cursor.go(first)
            cursor.snapshot(contacts=True)
        with store.reading(block):
            for message in store.messages(block, Channel.CONTROLLER):
                action = "set" if message.data.startswith(b'{"action":"set"') else decode_action(message)
                actions[action if isinstance(action, str) else "set"] += 1
    cursor.go(store.lasts[-1])
    cursor.snapshot(contacts=True)
    origin = recording.origin()
    engine = origin.get("engine") if isinstance(origin, dict) else None  # it names any but the default
    recording.deviation()
    for block in store.sweep_blocks(0, store.sweep_ends[-1]):
        store.sweeps(block)
    result = recording.result
    warnings = [recording.notice] if recording.notice else []
    if recording.complete and result is None:
        warnings.append("the run ended without a result")
    return {
        "format": store.scan.format,
        "plantsim": recording.release,
        "scene": layout.name,
        "mode": layout.mode,
        "engine": (engine if isinstance(engine, str) else "pybullet") if layout.mode == "physics" else None,
        "cycle": layout.cycle,
        "elapsed_s": recording.end,
        "bytes": store.scan.size,
        "complete": recording.complete,
        "ok": None if result is None else result.get("ok") is True,
        "signals": list(store.signals),
        "alarms": dict(Counter(alarm.event.kind for alarm in recording.alarms())),
        "writes": actions["set"],
        "resets": actions["reset"],
        "forced": list(recording.forced),
        "faults": list(map(str, recording.faults)),
        "gaps": [list(gap) for gap in recording.gaps],
        "warnings": warnings,
    }
