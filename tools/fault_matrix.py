"""Strikes the bundled plants with every kind of fault, on every target and at several moments, and judges each run.

A defect is a hang, a crash, an unsafe stop, or a bad piece called good; the exit status is then 1. Each case is a fork
of one clean run at the moment of its fault, so this needs Linux or macOS. What kinematics mode can show is tried there.
"""

import argparse
import gc
import json
import os
import random
import re
import signal
import sys
import traceback
from collections import Counter, deque
from collections.abc import Callable

from matrix.cases import Case, History, cases_of
from matrix.judge import ALARM, CAUGHT, DEFECT, HARMLESS, UNFELT, verdict
from matrix.trial import PLANTS, HangError, Trial

VERDICTS = (ALARM, CAUGHT, HARMLESS, UNFELT, DEFECT)
_WALL_LIMIT = 900  # s for one case
_LONGEST_WAIT = 120.0  # s; the controllers' longest is 60


class Done(Exception):
    pass


def strike(
    trial: Trial, clean: Trial, cases: list[Case], processes: int, tell: Callable[[Case, str, str], None]
) -> None:
    """Run `trial` up to the last case. The child of each fork takes its fault, runs on, and reports through a pipe."""
    due, children, own = deque(sorted(cases, key=lambda case: case.at)), deque(), []

    def collect() -> None:
        case, child, reading = children.popleft()
        with os.fdopen(reading) as pipe:
            answer = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        ended = "hang: out of wall time" if status == -signal.SIGALRM else f"crash: the process ended with {status}"
        tell(case, *(json.loads(answer) if answer else (DEFECT, ended)))

    def fork() -> None:
        while not own and due and due[0].at <= trial.simulation.time + 1e-9:
            if len(children) >= processes:
                collect()
            case, (reading, writing) = due.popleft(), os.pipe()
            if child := os.fork():
                os.close(writing)
                children.append((case, child, reading))
            else:
                own.extend((case, writing))
                signal.alarm(_WALL_LIMIT)
                trial.limit = 5 * clean.simulation.time + _LONGEST_WAIT  # a slow drive has a fifth of its speed
                trial.simulation.inject(case.fault)
        if not (own or due):
            raise Done

    try:
        trial.run(fork)
        outcome = verdict(trial, own[0].fault, clean)
    except Done:
        while children:
            collect()
        return
    except HangError:
        outcome = DEFECT, f"hang: still running at {trial.limit:.0f} s"
    except BaseException:
        if not own:
            raise
        outcome = DEFECT, "crash: " + " ".join(traceback.format_exc(-2).split())
    os.write(own[1], json.dumps(outcome).encode())
    os._exit(0)


def sample(cases: list[Case], size: int | None, seed: int) -> list[Case]:
    """So many of each kind, on as many different targets as can be."""
    random.Random(seed).shuffle(cases)
    seen, ranks = Counter(), []
    for case in cases:
        seen[key := (case.fault.kind, case.fault.target)] += 1
        ranks.append(seen[key])
    taken, chosen = Counter(), []
    for _, case in sorted(zip(ranks, cases, strict=True), key=lambda pair: pair[0]):
        taken[case.fault.kind] += 1
        chosen += [case] if size is None or taken[case.fault.kind] <= size else []
    return chosen


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that a case's text must contain")
    parser.add_argument("--plant", choices=PLANTS, help="default: both")
    parser.add_argument("--mode", choices=("kinematics", "physics"), help="try all that this mode takes, and no more")
    parser.add_argument("--moments", type=int, default=3, help="for each fault; default 3")
    parser.add_argument("--sample", type=int, help="try only so many cases of each kind, for each plant and mode")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--processes", type=int, default=os.cpu_count(), help="default: one for each core")
    arguments = parser.parse_args()
    if min(arguments.moments, arguments.processes, arguments.sample or 1) < 1:
        parser.error("--moments, --sample and --processes must be at least 1")
    try:
        pattern = re.compile(arguments.pattern)
    except re.error as error:
        parser.error(f"the pattern is no regular expression: {error}")
    counts: dict[str, Counter[str]] = {}

    def tell(case: Case, outcome: str, text: str) -> None:
        counts.setdefault(case.fault.kind, Counter())[outcome] += 1
        print(f"{outcome:<18}{case!s:<58} {text}".rstrip(), flush=True)

    for plant in [arguments.plant] if arguments.plant else PLANTS:
        for mode in [arguments.mode] if arguments.mode else ("kinematics", "physics"):
            clean = Trial(plant, mode)
            clean.run((history := History(clean)).look)
            if not clean.result.ok:
                sys.exit(f"the clean run of the {plant} in {mode} mode has failed: {clean.result.alarms}")
            every = list(cases_of(clean, history, arguments.moments, mode == "physics" and not arguments.mode))
            cases = sample([case for case in every if pattern.search(str(case))], arguments.sample, arguments.seed)
            print(f"The {plant} in {mode} mode: {len(cases)} of {len(every)} cases", flush=True)
            gc.freeze()  # or each child would copy the whole heap at its first collection
            strike(Trial(plant, mode), clean, cases, arguments.processes, tell)
            gc.unfreeze()
    print(f"\n{'Kind':<16}" + "".join(f"{name:>18}" for name in VERDICTS))
    for kind, count in (*sorted(counts.items()), ("all", total := sum(counts.values(), Counter()))):
        print(f"{kind:<16}" + "".join(f"{count[name]:>18}" for name in VERDICTS))
    return 1 if total[DEFECT] or not total else 0


if __name__ == "__main__":
    sys.exit(main())
