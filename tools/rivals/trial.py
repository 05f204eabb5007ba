"""One timed run, in this process. Each simulator is imported only for its own, so that its memory is its own."""

import time
from contextlib import closing
from dataclasses import dataclass

from rivals.cases import CYCLE, Case, Model

MODELS = ("plantsim", "plantsim-no-shortcuts", "plantsim-mujoco", "pybullet", "mujoco", "mujoco-surfaces")
DEMOS = {  # the mode, and whether the bridge is left out
    "physics": ("physics", False),
    "kinematics": ("kinematics", False),
    "kinematics-in-process": ("kinematics", True),
}
_LOOK = 10  # cycles from one look at the parts to the next


@dataclass(frozen=True)
class Trial:
    speed: float  # times real time, by the processor time of all threads
    clock_speed: float  # by the wall clock, which also counts waiting and other processes
    worst_error: float | None = None  # m
    end_error: float | None = None


def build(model: str, case: Case) -> Model:
    if model.startswith("plantsim"):
        from rivals.product import Product

        return Product(case, model != "plantsim-no-shortcuts", "mujoco" if model == "plantsim-mujoco" else "pybullet")
    if model == "pybullet":
        from rivals.plain_pybullet import PlainPyBullet

        return PlainPyBullet(case)
    from rivals.plain_mujoco import PlainMuJoCo

    return PlainMuJoCo(case, surfaces=model == "mujoco-surfaces")


def move(model: Model, case: Case) -> Trial:
    """Only the motion is timed: not the building, nor the settling, in which a plant might sleep."""
    looks = []
    used, clock = time.process_time(), time.perf_counter()
    for done in range(1, case.cycles + 1):
        model.cycle(done - 1)
        if done % _LOOK == 0 or done == case.cycles:
            looks.append((done * CYCLE, model.places()))
    used, clock = time.process_time() - used, time.perf_counter() - clock
    errors = [case.error(*look) for look in looks]
    return Trial(case.motion.duration / used, case.motion.duration / clock, max(errors), errors[-1])


def run_case(model: str, case: Case) -> Trial:
    with closing(build(model, case)) as built:
        return move(built, case)


def run_demo(name: str, engine: str = "pybullet") -> Trial:
    """From the loaded scene to the inspected pieces, with the emulated CNC."""
    import plantsim

    mode, in_process = DEMOS[name]
    scene, job, run = (
        plantsim.load_scene("drill-saw-line", {"physics_engine": engine}),
        plantsim.demo_job(),
        plantsim.run,
    )
    used, clock = time.process_time(), time.perf_counter()
    result = run(scene, job=job, mode=mode, in_process=in_process)
    used, clock = time.process_time() - used, time.perf_counter() - clock
    if not result.ok:
        raise RuntimeError(f"the demo failed: {result.alarms or result.pieces}")
    return Trial(result.simulated_s / used, result.simulated_s / clock)
