"""What passes between a pool and its workers."""

import io
from dataclasses import dataclass
from typing import Literal

from cnc_bridge.errors import InputError
from plantsim.workers.process import send

BEGUN = b""  # from a worker, once it has imported what its task needs


@dataclass(frozen=True)
class Failure:
    """Why a task has no value: it raised an InputError or another exception, or its process died or overran."""

    kind: Literal["refused", "error", "crashed", "hung"]
    cause: str
    path: str | None = None
    line: int | None = None
    traceback: str = ""  # of an error

    def as_error(self) -> InputError:
        return InputError(self.cause, self.path, self.line)

    @property
    def message(self) -> str:
        return str(self.as_error())


def packed(message: object) -> bytes:
    """A message travels as a pickle of these bytes, so one that cannot be unpacked leaves the pipe in step."""
    buffer = io.BytesIO()
    send(message, buffer)
    return buffer.getvalue()
