"""The jumps, loops and calls of Fanuc, Haas and Mach3: GOTO, WHILE, G65, G66, M97, M98 and M99."""

from cnc_bridge.emulator.gcode.reading.arithmetic import whole
from cnc_bridge.emulator.gcode.reading.outline import Outline
from cnc_bridge.emulator.gcode.reading.run import Frame, Locals, Opened, Run
from cnc_bridge.emulator.gcode.reading.statements import Statement
from cnc_bridge.errors import InputError, printable

_ARGUMENTS = dict(zip("ABCIJKDEFHMQRSTUVWXYZ", (*range(1, 10), 11, 13, *range(17, 27)), strict=True))
_LAST_ARGUMENT = 33
_PROGRAM_NUMBERS = 10_000  # a Fanuc takes what stands before the last four digits of P as the repeats


def go_to(run: Run, number: float | None, computed: bool) -> None:
    if number is None:
        raise InputError("the block number to go to is vacant")
    if computed:
        run.known.tested(-2, abs(number), True)
    run.jump(_sequence(run.frame.file, run.row, number))


def _sequence(file: Outline, row: int, number: float) -> int:
    found = file.sequence(row, whole(number, "a block number"))
    if found is None:
        raise InputError(f"the program has no block N{number:.0f}")
    return found


def begin_loop(run: Run, statement: Statement) -> None:
    end = run.frame.file.macro_end(run.row, statement.label)
    if end is None:
        raise InputError(f"DO{statement.label} has no END{statement.label}")
    name = f"DO{statement.label}"
    other = run.frame.opened.get(name)
    if other and other.row < run.row and run.frame.file.macro_end(other.row, statement.label) == end:
        line = run.frame.file.source.line(other.row)
        raise InputError(f"{name} is still in use by the loop in line {line}; a loop within it needs another number")
    if statement.condition is None or statement.condition(run.known):
        run.frame.opened[name] = Opened("DO", run.row)
    else:
        run.frame.opened.pop(name, None)
        run.next = end + 1


def end_loop(run: Run, statement: Statement) -> None:
    opened = run.frame.opened.get(f"DO{statement.label}")
    if opened is None or run.frame.file.macro_end(opened.row, statement.label) != run.row:
        raise InputError(f"END{statement.label} is not within a DO{statement.label}")
    run.jump(opened.row)


def _count(value: float | None) -> int:
    count = 1 if value is None else whole(value, "the number of repeats")
    if count < 0:
        raise InputError(f"the number of repeats is negative: {count}")
    return count


def _program(run: Run, code: str, number: float | None, name: str) -> Frame:
    if number is None and not name:
        raise InputError(f"{code} needs P, the number of the program to call")
    label = name if number is None else str(whole(number, "a program's number"))
    shown = printable(name[:80]) if number is None else f"O{label}"
    found = run.library.find(run.frame.file, label, subroutine=False)
    if found is None:
        raise InputError(f"{code} calls {shown}, which is neither in this file nor in a file of that name beside it")
    return Frame(*found, shown)


def macro_call(run: Run, code: str, statement: Statement, words: list[tuple[str, float]]) -> Frame:
    """What G65 or G66 calls. I, J and K may come up to ten times, and then fill #4 to #33 in their order."""
    run.settle_macros()
    arguments: Locals = {}
    own: dict[str, float] = {}
    last = 3
    for letter, value in words:
        if letter in "IJK":
            last += 1 + (_ARGUMENTS[letter] - last - 1) % 3
            if last > _LAST_ARGUMENT:
                raise InputError(f"{code} takes at most ten sets of I, J and K")
            arguments[last] = value
        elif letter in own:
            raise InputError(f"{code} needs a block of its own" if letter == "G" else f"{letter} is twice in the block")
        elif letter not in _ARGUMENTS and letter not in "GLP":
            raise InputError(f"{letter} cannot be an argument of {code}")
        else:
            own[letter] = value
            if letter in _ARGUMENTS:
                arguments[_ARGUMENTS[letter]] = value
    run.known.last_local = _LAST_ARGUMENT if run.known.macro_b or last > 30 else run.known.last_local
    frame = _program(run, code, own.get("P"), str(statement.label))
    frame.arguments, frame.count = arguments, _count(own.get("L"))
    return frame


def subprogram_call(run: Run, code: float, statement: Statement, words: dict[str, float]) -> Frame:
    """What M97 or M98 calls. Takes the call's words out of `words`."""
    number, repeats = words.pop("P", None), words.pop("L", None)
    start = words.pop("Q", None) if code == 98 else number
    name = str(statement.label) if statement.kind == "words" else ""
    if number is None and start is None and not name and statement.comments:
        name = statement.comments[0].lower().replace(" ", "") * ("." in statement.comments[0])  # Mach3: M98 (part.tap)
    if code == 97 or (number is None and not name and start is not None):
        if start is None:
            raise InputError("M97 needs P, the number of the block to call")
        frame = Frame(run.frame.file, _sequence(run.frame.file, run.row, start), f"N{start:.0f}")
    else:
        if number and number >= _PROGRAM_NUMBERS and repeats is None and not _exists(run, number):
            times, short = divmod(number, _PROGRAM_NUMBERS)
            if _exists(run, short):
                repeats, number = times, short
        frame = _program(run, "M98", number, name)
        if start is not None and repeats is None and _q_repeats(run, frame, start):
            repeats = start
        elif start is not None:
            frame.start = _sequence(frame.file, frame.start, start)
    frame.count = _count(repeats)
    return frame


def _exists(run: Run, number: float) -> bool:
    return run.library.find(run.frame.file, f"{number:.0f}", subroutine=False) is not None


def _q_repeats(run: Run, frame: Frame, value: float) -> bool:
    """Mach3 gives the repeats as Q. To a Fanuc, Q is the block to start from."""
    if run.dialect:
        return run.dialect == "mach3"
    repeats = frame.file.sequence(frame.start, round(value)) is None
    meaning = "the number of repeats, as in Mach3" if repeats else "the block to start from, as on a Fanuc"
    run.warn("M98 Q", f"the Q of M98 is taken as {meaning}; set the dialect to settle it")
    return repeats


def go_back(run: Run, number: float | None) -> None:
    """M99. With P it returns to that block of the caller; in the main program, and on a Haas, it jumps there."""
    frame = run.frame
    if frame.subroutine is not None:
        raise InputError(f"M99 cannot end {frame.name}, which needs 'return' or 'endsub'")
    if number is not None and (not run.callers or _m99_jumps(run, number)):
        go_to(run, number, computed=False)
    elif run.callers:
        run.leave()
        if number is not None and run.frame is not frame:
            go_to(run, number, computed=False)
    elif run.known.tests:
        run.jump(0)  # a counter may yet lead to M30
    else:
        raise run.endless("M99 in the main program starts it again without end; M30 ends a program")


def _m99_jumps(run: Run, number: float) -> bool:
    if run.dialect:
        return run.dialect == "haas"
    if run.frame.file.sequence(run.row, round(number)) is None:
        return False
    caller = run.callers[-1]
    if caller.file.sequence(run.frame.back, round(number)) is None or run.frame.name.startswith("N"):
        return True
    run.warn("M99 P", f"M99 returns to N{number:.0f} of the caller, as on a Fanuc; a Haas jumps within the subprogram")
    return False
