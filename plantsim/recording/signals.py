"""A recording's signals as arrays, for users' own programs."""

import warnings
from collections.abc import Callable, Sequence
from os import PathLike

from plantsim.geometry.transform import Array
from plantsim.recording.history import History
from plantsim.recording.reader import open_recording


def read_signals(
    recording: str | PathLike[str], signals: str | Sequence[str] = (), *, warn: Callable[[str], None] | None = None
) -> dict[str, tuple[Array, Array]]:
    """For each signal or alias, by default for all signals: the times and values of its start, its changes and its end.

    `warn` is told if the recording is cut off or has gaps. Without it, that is a Python warning.
    """
    with open_recording(recording) as opened:
        if opened.notice and warn:
            warn(opened.notice)
        elif opened.notice:
            warnings.warn(f"{opened.path}: {opened.notice}", stacklevel=2)
        history = History(opened.store, opened.cursor())
        names = [signals] if isinstance(signals, str) else signals or opened.store.signals
        return {name: history.between(name, 0.0, opened.end) for name in names}
