"""Works out a block's words and assignments, and carries out the calls among them."""

from collections.abc import Iterator
from dataclasses import replace

from cnc_bridge.emulator.gcode.commands import AXES
from cnc_bridge.emulator.gcode.reading import macro_b
from cnc_bridge.emulator.gcode.reading.arithmetic import WHOLE
from cnc_bridge.emulator.gcode.reading.block import RESTORE_MODES, Block
from cnc_bridge.emulator.gcode.reading.plain_rows import CALLING_G
from cnc_bridge.emulator.gcode.reading.run import Frame, Run
from cnc_bridge.emulator.gcode.reading.statements import ABORT, Statement
from cnc_bridge.errors import InputError, printable

_CALLING_M = frozenset({97.0, 98.0, 99.0})
_ALARM, _STOP = 3000, 3006
_AXES = frozenset(AXES)
_NOT_MOVES = frozenset({4.0, 10.0, 52.0, 92.0})


def simple_block(run: Run, statement: Statement, line: int) -> Block | None:
    """A shorter way for a statement that is `simple`."""
    words = dict(_values(run, statement)) if statement.words else {}
    g = (words.pop("G"),) if "G" in words else ()
    m = (0.0,) if statement.assignments and _assign(run, statement) else ()
    if words or g or m or statement.comments:
        return Block(words, g, m, line, run.frame.file.source.name, statement.comments, statement.code)
    return None


def run_words(run: Run, statement: Statement, line: int) -> Iterator[Block]:
    """Gives the block, if anything is left of it for the interpreter. A call or return follows the block's move."""
    pairs = _values(run, statement) if statement.words else []
    if statement.assignments and _assign(run, statement):
        pairs.append(("M", 0.0))
    for comment in statement.comments:
        if abort := ABORT.match(comment):
            raise InputError(f"the program aborts: {printable(abort[1].strip()[:200])}")
    g = tuple(value for letter, value in pairs if letter == "G")
    if not CALLING_G.isdisjoint(g):
        if CALLING_G.intersection(g) != {67}:
            _macro_call(run, statement, g, pairs)
            return
        run.modal_call = None
        g = tuple(code for code in g if code != 67)
    m = tuple(value for letter, value in pairs if letter == "M")
    if RESTORE_MODES in m:
        raise InputError(f"M{RESTORE_MODES} is no M-code: it needs a whole number")
    if 73 in m and run.frame.subroutine is not None:
        # A second M73 in one call has nothing to add: the return goes back to the modes of the first.
        m = tuple(code for code in m if code != 73 or not run.frame.restores)
        run.frame.restores = True
    words: dict[str, float] = {}
    for letter, value in pairs:
        if letter in words:
            raise InputError(f"{letter} is twice in the block")
        if letter not in "GM":
            words[letter] = value
    calls = [code for code in m if code in _CALLING_M]
    called = target = None
    if len(calls) > 1:
        raise InputError(f"M{calls[0]:g} and M{calls[1]:g} cannot share a block")
    if calls:
        m = tuple(code for code in m if code not in calls)
        if calls == [99]:
            target = words.pop("P", None)
        else:
            called = macro_b.subprogram_call(run, calls[0], statement, words)
    elif statement.label and statement.kind == "words":
        raise InputError("only M98, G65 and G66 take the name of a program")
    elif run.modal_call and _starts_modal_call(run, g, words):
        called = replace(run.modal_call, opened={}, loops=[])
    if words or g or m or statement.comments:
        yield Block(words, g, m, line, run.frame.file.source.name, statement.comments, statement.code)
    if called:
        _call(run, called)
    elif calls:
        macro_b.go_back(run, target)


def _values(run: Run, statement: Statement) -> list[tuple[str, float]]:
    known = run.known
    pairs = []
    for letter, written in statement.words:
        if isinstance(written, float):
            pairs.append((letter, written))
        elif (value := written(known)) is not None:
            if letter in "GM" and abs(value - round(value, 1)) < WHOLE:
                value = round(value, 1)
            pairs.append((letter, value))
        elif known.guessed:
            known.doubt(f"{letter} with a parameter that was never set", f"{letter}0", "left out")
    return pairs


def _assign(run: Run, statement: Statement) -> bool:
    """All values are worked out before any is set. True if the program stops for the operator."""
    known = run.known
    stops = False
    for key, value in [(key(known) if callable(key) else key, value(known)) for key, value in statement.assignments]:
        if key == _ALARM and known.macro_b:
            message = "".join(f": {printable(comment[:200])}" for comment in statement.comments[:1])
            raise InputError(f"the program raises its alarm {_ALARM + (value or 0):g}{message}")
        if key == _STOP and known.macro_b:
            stops = True
        else:
            known.write(key, value)
    return stops


def _macro_call(run: Run, statement: Statement, g: tuple[float, ...], pairs: list[tuple[str, float]]) -> None:
    if 66.1 in g:
        raise InputError("G66.1, which calls a macro for every block, is not supported")
    frame = macro_b.macro_call(run, "G65" if 65 in g else "G66", statement, pairs)
    if 65 in g:
        _call(run, frame)
    elif run.modal_call:
        raise InputError("a G66 is already in force, and they cannot be nested here; G67 ends it")
    else:
        frame.modal = True
        run.modal_call = frame


def _starts_modal_call(run: Run, g: tuple[float, ...], words: dict[str, float]) -> bool:
    moves = not _AXES.isdisjoint(words) and _NOT_MOVES.isdisjoint(g)
    return moves and not any(frame.modal for frame in (*run.callers, run.frame))


def _call(run: Run, frame: Frame) -> None:
    if frame.count:
        run.call(frame)
