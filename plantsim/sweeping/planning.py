"""Checks the settings of every run before the first one begins."""

import time
from collections.abc import Sequence
from threading import Event as Flag

from cnc_bridge.errors import InputError
from plantsim.sweeping.execution import checked
from plantsim.sweeping.trial import Trial
from plantsim.sweeping.values import described
from plantsim.workers.pool import Workers

_ALONE = 1.0  # s of checking after which the workers take over
_BATCHES_EACH = 8
_WALL_LIMIT = 600.0  # s for each trial


def check_all(trials: Sequence[Trial], workers: Workers, stop: Flag) -> list[Trial] | None:
    """None if it was stopped."""
    done: list[Trial] = []
    began = time.monotonic()
    while len(done) < len(trials) and time.monotonic() < began + _ALONE:
        done += check_some([trials[len(done)]])
    rest, size = trials[len(done) :], 1 + len(trials) // (workers.count * _BATCHES_EACH)
    batches = [rest[start : start + size] for start in range(0, len(rest), size)]
    found = {}
    for each in workers.as_finished(check_some, batches, wall_limit=_WALL_LIMIT * size, stop=stop):
        if each.failure:
            raise each.failure.as_error()
        found[each.index] = each.value or []
    if len(found) < len(batches):
        return None
    return done + [trial for index in sorted(found) for trial in found[index]]


def check_some(trials: Sequence[Trial]) -> list[Trial]:
    found = []
    for trial in trials:
        try:
            found.append(checked(trial))
        except InputError as error:
            raise InputError(
                f"{error.cause} (with {described(trial.settings)[:200]})", error.path, error.line
            ) from None
    return found
