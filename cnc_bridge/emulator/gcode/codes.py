"""The G-codes: their groups, those that change nothing here, and those that are known but refused."""

from cnc_bridge.emulator.gcode.cycles import CYCLES
from cnc_bridge.emulator.gcode.state import Mistake, State

PROBES = frozenset((31, 38.2, 38.3, 38.4, 38.5))
_MEMBERS: dict[str, tuple[float, ...]] = {
    "motion": (0, 1, 2, 3, 33, 33.1, *(PROBES - {31}), *CYCLES),
    "cancel": (80,),
    "dwell": (4,),
    "exact stop": (9,),
    "once": (10, 12, 13, 28, 28.1, 30, 30.1, 31, 52, 53, 92, 92.1, 92.2, 92.3),
    "polar": (15, 16),
    "plane": (17, 18, 19),
    "units": (20, 21, 70, 71),
    "compensation": (40, 41, 41.1, 42, 42.1),
    "length": (43, 43.1, 43.2, 44, 49),
    "scaling": (50, 51),
    "mirror": (50.1, 51.1),
    "work offset": (54, 54.1, 55, 56, 57, 58, 59, 59.1, 59.2, 59.3, 154, *range(110, 130)),
    "path": (61, 61.1, 64),
    "rotation": (68, 69),
    "distance": (90, 91),
    "centres": (90.1, 91.1),
    "feed": (93, 94, 95),
    "retract": (98, 99),
}
_GROUPS = {code: group for group, codes in _MEMBERS.items() for code in codes}

# What each is for, and the words that are its own.
_WITHOUT_EFFECT: dict[float, tuple[str, str]] = {
    5: ("high-speed mode", "PRQ"),
    5.1: ("look-ahead mode", "QR"),
    8: ("look-ahead mode, or radius mode on a lathe", "P"),
    11: ("end of data input", ""),
    13.1: ("polar interpolation off", ""),
    22: ("stored stroke check on", "XYZIJK"),
    23: ("stored stroke check off", ""),
    25: ("spindle speed check off", ""),
    26: ("spindle speed check on", "PQRI"),
    40.1: ("normal direction control off", ""),
    62: ("corner override", ""),
    63: ("tapping mode", ""),
    97: ("spindle speed in rev/min", ""),
    100: ("mirror image off", "XYZABC"),
    103: ("limit of look-ahead", "P"),
    187: ("smoothness", "PE"),
}
_REFUSED: dict[str, tuple[float, ...]] = {
    "a NURBS curve": (5.2, 5.3, 6.2),
    "for lathes": (7, 32, 70, 71, 71.1, 71.2, 72, 72.1, 72.2, 75, 96),
    "cylindrical or polar interpolation": (7.1, 12.1, 107),
    "a plane of the U, V and W axes": (17.1, 18.1, 19.1),
    "a check of, or return from, the reference point": (27, 29),
    "automatic measuring": (35, 36, 37, 136),
    "tool centre point control": (43.4, 43.5, 143, 234),
    "a tool offset of the old kind, or engraving": (45, 46, 47, 48),
    "a tilted or dynamic work plane": (53.1, 54.2, 54.4, 68.2, 68.3, 68.4, 254, 268),
    "positioning from one side": (60,),
    "a mirror image by setting": (101,),
    "pocket milling": (150,),
}
_REASONS = {code: reason for reason, codes in _REFUSED.items() for code in codes}


def by_group(state: State) -> dict[str, float]:
    """The block's G-codes. One without effect gets its warning here, and takes its words."""
    found: dict[str, float] = {}
    for code in state.block.g:
        is_spline = code in (5, 5.1) and not state.words.keys().isdisjoint("XYIJ")
        group = "motion" if is_spline else _GROUPS.get(code)
        if code in (70, 71) and not state.words.keys().isdisjoint("PQIJKL"):
            raise Mistake(f"this G{code:g} is a lathe cycle or a pattern of holes, which is not supported")
        if group is None:
            _pass_over(state, code)
            continue
        other = found.get(group, code)
        if other != code and not (other in (0, 1) and code in CYCLES):
            if not state.shop or group == "once":
                raise Mistake(f"G{other:g} and G{code:g} cannot be in one block")
            state.warn(f"G{other:g} has no effect: G{code:g} follows it in the block")
        elif other != code:
            state.last_straight = other
        found[group] = code
    return found


def _pass_over(state: State, code: float) -> None:
    if code in _WITHOUT_EFFECT:
        meaning, letters = _WITHOUT_EFFECT[code]
        for letter in letters:
            state.words.pop(letter, None)
        state.warn(f"G{code:g} ({meaning}) has no effect here")
    elif code in _REASONS:
        raise Mistake(f"G{code:g} is {_REASONS[code]}, which is not supported")
    else:
        raise Mistake(f"G{code:g} is unknown, and may move an axis")
