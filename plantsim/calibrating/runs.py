"""Hands the search's runs to the workers, and keeps count."""

from collections.abc import Callable
from dataclasses import replace
from threading import Event as Flag

from plantsim.calibrating.landscape import Settings
from plantsim.calibrating.trial import Course, Trial, run_trial
from plantsim.workers.messages import Failure
from plantsim.workers.pool import Workers

_USUAL_RUNS = 45  # for each parameter; only for the progress bar


class UnfinishedError(RuntimeError):
    pass


class Runs:
    def __init__(
        self,
        trial: Trial,
        workers: Workers,
        size: int,
        most: int,
        wall_limit: float | None,
        stop: Flag,
        progress: Callable[[float, str], None] | None,
    ) -> None:
        self.count = 0
        self.failures: list[tuple[Settings, Failure]] = []
        self._trial, self._workers, self._usual, self._most = trial, workers, _USUAL_RUNS * size, most
        self._wall_limit, self._stop, self._progress = wall_limit, stop, progress

    def __call__(self, batch: list[Settings]) -> list[Course | None]:
        if self.count + len(batch) > self._most:
            raise UnfinishedError(f"the search had not ended after {self.count} runs; raise --max-runs")
        trials = [replace(self._trial, overrides={**self._trial.overrides, **dict(each)}) for each in batch]
        done = {}
        for each in self._workers.as_finished(run_trial, trials, wall_limit=self._wall_limit, stop=self._stop):
            done[each.index] = each
            self.count += 1
            if self._progress:
                self._progress(1 - 0.2 ** (self.count / self._usual), f"{self.count} runs")
        if len(done) < len(batch):
            raise UnfinishedError("the search was interrupted")
        self.failures += [(each, failure) for index, each in enumerate(batch) if (failure := done[index].failure)]
        return [done[index].value for index in range(len(batch))]

    def warnings(self) -> list[str]:
        if not self.failures:
            return []
        settings, failure = self.failures[0]
        values = ", ".join(f"{name}={value:g}" for name, value in settings) or "the values as they were"
        return [f"{len(self.failures)} of {self.count} runs failed, the first with {values}: {failure.message}"]
