"""Turns a program into commands, one block at a time."""

import re
from collections.abc import Callable, Generator, Iterator
from os import PathLike
from pathlib import Path

from cnc_bridge.emulator.gcode import auxiliary, shortcut, tools
from cnc_bridge.emulator.gcode.commands import AXES, Arc, Command, Input, Message, Move, Point, Probe, Source
from cnc_bridge.emulator.gcode.dialects import habits_of
from cnc_bridge.emulator.gcode.execution import execute
from cnc_bridge.emulator.gcode.measures import SAME
from cnc_bridge.emulator.gcode.parameters import Parameters
from cnc_bridge.emulator.gcode.reading import Block, read_blocks
from cnc_bridge.emulator.gcode.setup import Setup
from cnc_bridge.emulator.gcode.state import Mistake, State
from cnc_bridge.errors import InputError

_MAX_POLLS = 2000  # of inputs that nobody answers, with no move between
_MESSAGE = re.compile(r"\s*(?:MSG|DEBUG)\s*,(.*)", re.IGNORECASE)
_LACKS_POINT = re.compile(r"[ABCIJKRXYZ][-+]?0*+\d++(?!\.)").search


class Interpreter:
    """Reads a block only once the commands of the one before are taken, so an answer can steer what follows.

    A `Probe` or an `Input` is answered before the next command is asked for. Otherwise the probe is taken to trip at
    its target and the input to be as awaited, with a warning.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        setup: Setup | None = None,
        on_comment: Callable[[str, int], None] | None = None,
    ) -> None:
        self._path, setup = Path(path), setup or Setup()
        self.state = State(setup, habits_of(self._path, setup.dialect), str(self._path))
        self.blocks = 0  # executed so far
        self._on_comment = on_comment
        self._question: Probe | Input | None = None
        self._polls, self._polled_at = 0, setup.start
        self._absent = [axis for axis in range(3) if AXES[axis] not in setup.axes]

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self.state.warnings.values())

    def answer_probe(self, tripped_at: Point | None, stopped_at: Point) -> None:
        """Both in machine coordinates. `tripped_at` is None if the move ended without the probe changing."""
        if not isinstance(self._question, Probe):
            raise RuntimeError("no probe move waits for an answer")
        state, self._question = self.state, None
        state.position, state.tripped = tuple(stopped_at), tripped_at is not None
        state.probed = state.frames.to_program(tripped_at or stopped_at)

    def answer_input(self, value: float | None) -> None:
        """None if the wait timed out, which the program sees as -1."""
        if not isinstance(self._question, Input):
            raise RuntimeError("no M66 waits for an answer")
        self._question = None
        self.state.input = -1.0 if value is None else float(value)

    def commands(self) -> Generator[Command, None, None]:
        """Can be run once. Raises InputError at the first mistake."""
        state, setup = self.state, self.state.setup
        dialect = None if setup.dialect == "auto" else setup.dialect
        blocks = read_blocks(self._path, Parameters(state), block_delete=setup.block_delete, dialect=dialect)
        try:
            tools.apply_length(state, tools.resting_length(state))
            yield from self._drain()
            yield from self._run(blocks)
            if not state.ended:
                if not self.blocks:
                    state.warn("the file holds no block to carry out", place=str(self._path))
                elif state.direction:
                    state.warn("the program ends with the spindle on and without M2 or M30: is the file cut short?")
                auxiliary.end(state)
                yield from self._drain()
        except InputError as error:
            if error.path is not None:
                raise
            raise type(error)(error.cause, state.block.path, state.line or None) from None
        finally:
            if isinstance(blocks, Generator):
                blocks.close()

    def _run(self, blocks: Iterator[Block]) -> Iterator[Command]:
        state, take, short = self.state, shortcut.take, False
        source, cutter, out = state.block.path, state.cutter, state.out
        for block in blocks:
            self.blocks += 1
            words, g, m, line, path, comments, code = block
            state.line = line
            if (
                short
                and not m
                and path == source
                and not (state.watches_points and _LACKS_POINT(code))
                and not (comments and any(map(_MESSAGE.match, comments)))
                and ((move := take(state, words, g, line)) or not (words or g))
            ):
                for comment in comments:
                    self._comment(comment, line)
                if move and cutter.busy:
                    cutter.add(move, state.feed_mode == 93)
                    move = None
                if out:
                    yield from out
                    out.clear()
                if move:
                    yield move
                continue
            state.block, state.words = block, words
            if path != source:
                source = path
                state.emit(Source(line, path))
            for comment in comments:
                self._comment(comment, line)
            execute(state)
            yield from self._drain()
            if state.ended:
                return
            short = shortcut.is_open(state)

    def _comment(self, text: str, line: int) -> None:
        if message := _MESSAGE.match(text):
            self.state.emit(Message(line, message[1].strip()))
        elif self._on_comment:
            self._on_comment(text, line)

    def _drain(self) -> Iterator[Command]:
        out = self.state.out
        for command in out:
            if self._absent and isinstance(command, Move):
                self._check_axes(command)
            if type(command) is Probe or type(command) is Input:
                self._question = command
                yield command
                self._settle(command)
            else:
                yield command
        self.state.effort += max(len(out) - 1, 0)
        out.clear()

    def _check_axes(self, move: Move) -> None:
        """An arc, a cycle, a rotation or cutter compensation can move X, Y or Z with no axis word for it."""
        for axis in self._absent:
            if abs(move.end[axis] - move.start[axis]) > SAME or (isinstance(move, Arc) and axis in move.plane[:2]):
                has = ", ".join(self.state.setup.axes) or "none"
                cause = f"the machine has no {AXES[axis]} axis, which this move needs; it has {has}"
                raise Mistake(cause, self.state.block.path, move.line)

    def _settle(self, question: Probe | Input) -> None:
        state = self.state
        if isinstance(question, Probe):
            if self._question:
                state.assumed = True
                state.warn("without a machine, each probe is taken to trip at its target")
                self.answer_probe(question.end, question.end)
            elif question.must_trip and not state.tripped:
                raise InputError("the probe did not trip before the end of its move")
        elif self._question:
            state.assumed = True
            state.warn("without a machine, each input of M66 is taken to be as awaited, or else 0")
            self._polls = self._polls + 1 if state.position == self._polled_at else 0
            self._polled_at = state.position
            if self._polls > _MAX_POLLS and state.used_assumption:
                raise InputError("the program goes on waiting for an input")
            self.answer_input(float(question.wait in ("rise", "high")))
