"""What a recording holds."""

from collections import Counter
from typing import Any

from plantsim.recording.format import FORMAT, Channel, Flag
from plantsim.recording.reader import Recording, decode_action, decode_actions
from plantsim.snapshots.actions import Force

_NAMED = 10  # forced signals in the warning


def summarise(recording: Recording) -> dict[str, Any]:
    """Opening has checked every byte. This also decodes the plant at each key frame and at the end."""
    store, cursor, layout = recording.store, recording.cursor(), recording.layout
    actions: Counter[str] = Counter()
    forced: dict[str, None] = {}
    for block, first in enumerate(store.firsts):
        if store.flags[block] & Flag.KEY:
            cursor.go(first)
            forced |= dict.fromkeys(cursor.snapshot(contacts=True).unforced)  # a gap may have lost its beginning
        with store.reading(block):
            for message in store.messages(block, Channel.CONTROLLER):
                action = "set" if message.data.startswith(b'{"action":"set"') else decode_action(message)
                actions[action if isinstance(action, str) else "set"] += 1
            interventions = decode_actions(store.messages(block, Channel.INTERVENTIONS))
            forced |= {each.signal: None for each in interventions if isinstance(each, Force)}
    cursor.go(store.lasts[-1])
    cursor.snapshot(contacts=True)
    recording.origin()
    result = recording.result
    warnings = [recording.notice] if recording.notice else []
    if recording.complete and result is None:
        warnings.append("the run ended without a result")
    if forced:
        more = f" and {len(forced) - _NAMED} more" if len(forced) > _NAMED else ""
        warnings.append(f"signals were forced in this run: {', '.join(list(forced)[:_NAMED])}{more}")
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
        "forced": list(forced),
        "gaps": [list(gap) for gap in recording.gaps],
        "warnings": warnings,
    }
