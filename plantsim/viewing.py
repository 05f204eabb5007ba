"""The window and the pictures of a run. With neither, it does nothing and loads nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING, Self

from cnc_bridge.errors import InputError
from plantsim.results.result import Result
from plantsim.session import Session
from plantsim.viewer.display import require_window
from plantsim.viewer.launch import arguments_for
from plantsim.viewer.options import ViewOptions
from plantsim.viewer.order import PictureOrder

if TYPE_CHECKING:
    from plantsim.live.pacing import Pacer
    from plantsim.live.process import ViewerProcess
    from plantsim.viewer.pictures import Onlooker, Pictures


class Viewing:
    """Pictures are drawn after the run, from its recording: the cycle stays as it is, and each frame is exact."""

    def __init__(self, options: ViewOptions, window: bool, order: PictureOrder | None) -> None:
        self._options, self._window = options, window
        self._exits = ExitStack()
        self._viewer: ViewerProcess | None = None
        self._pictures: Pictures | None = None
        if window:
            require_window()
        if order:
            from plantsim.viewer import pictures

            self._pictures = pictures.Pictures(order, options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def prepare(self, session: Session, longest: float | None) -> None:
        """Refuse now what would fail after the run. `longest` is how long that may take, if there is a limit."""
        if self._window or self._pictures:
            _check_names(session, self._options)
        if not self._pictures:
            return
        self._pictures.check_files()
        if longest is not None:
            self._pictures.order.check(longest)
        if session.recording is None:
            try:
                folder = self._exits.enter_context(tempfile.TemporaryDirectory(prefix="plantsim-"))
            except OSError:
                raise InputError("pictures need a recording, and there is no temporary folder; give --out") from None
            session.record(Path(folder))

    @contextmanager
    def window(self, session: Session, stop: Flag, speed: float | None) -> Iterator["Pacer | None"]:
        """`speed` is None where the clock is not ours to set."""
        if not self._window:
            yield None
            return
        from plantsim.live import pacing, process

        feed = session.feed()
        pacer = None if speed is None else pacing.Pacer(session.simulation, feed, stop, speed=speed)
        with process.ViewerProcess(feed, arguments_for(self._options), stop, pacer) as self._viewer:
            yield pacer

    @property
    def failure(self) -> str:
        """Why the window has gone, if the user did not close it."""
        return self._viewer.failure if self._viewer else ""

    @property
    def window_is_open(self) -> bool:
        return self._viewer is not None and not self._viewer.gone.is_set()

    def wait(self) -> None:
        assert self._viewer
        self._viewer.wait()

    def draw(self, session: Session, result: Result, onlooker: "Onlooker") -> None:
        from plantsim.recording.reader import open_recording
        from plantsim.recording.replay import Replay

        assert self._pictures and session.recording
        with open_recording(session.recording) as recording, closing(Replay(recording)) as replay:
            if not recording.belongs_to(result.as_json()):
                raise InputError("no pictures are drawn, as this is no whole recording of the run", session.recording)
            if recording.notice:
                onlooker.warn(recording.notice)
            replay.title = replay.layout.name  # the file may be a temporary one
            self._pictures.of_recording(replay, onlooker)


def _check_names(session: Session, options: ViewOptions) -> None:
    from plantsim.capture.capture import Capture
    from plantsim.viewer.opening import opening
    from plantsim.viewer.stage import Stage

    capture = Capture(session.simulation)
    opening(Stage(capture.layout), capture.snapshot(), options)
