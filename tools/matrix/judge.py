"""The verdict on a run with a fault, from the plant's true state and not from its signals or its inspection."""

from manifold3d import Manifold

from matrix.trial import Trial
from plantsim.devices.faults import Fault
from plantsim.geometry.solid import bounds

ALARM, CAUGHT, HARMLESS, UNFELT, DEFECT = "alarm, safe stop", "bad piece caught", "harmless", "not felt", "DEFECT"
_CRASHES = ("collision", "tool_crash", "tool_stopped", "unstable")
_BINS = {"low_metal": "bin_0", "tall_metal": "bin_1", "low_plastic": "bin_2", "tall_plastic": "bin_3"}
_SLACK = 0.05  # mm beyond a tolerance, so that a piece on the limit is nobody's defect


def verdict(trial: Trial, fault: Fault, clean: Trial) -> tuple[str, str]:
    result, alarm = trial.result, trial.first_alarm
    wrong = _wrong_pieces(trial, clean) if trial.session.order.job else _wrong_boxes(trial)
    if wrong:
        return DEFECT, f"called good: {wrong[0]}"
    if alarm:
        text = f"{alarm.kind} at {trial.alarmed_at:.2f} s: {alarm.message}"
        unsafe = _unsafe(trial, fault)
        return (DEFECT, f"unsafe stop, {'; '.join(unsafe)}; after {text}") if unsafe else (ALARM, text)
    if not trial.finished:
        return DEFECT, "the controller has ended without an alarm"
    if not result.ok:
        found = [fault for piece in result.pieces for fault in piece.faults] + [each.message for each in result.alarms]
        return CAUGHT, found[0] if found else "a piece is missing"
    if len(result.pieces) != len(clean.result.pieces):
        return DEFECT, "called good, with a piece missing"
    return HARMLESS if result.faults[0].felt is not None else UNFELT, ""


def _unsafe(trial: Trial, fault: Fault) -> list[str]:
    """What the fault does to its own device, such as a jam's dead stop, is beyond any controller."""
    simulation, actual = trial.simulation, trial.simulation.actual
    struck = fault.target.partition(".")[0]
    moving = [
        name
        for name, joint in simulation.rig.world.joints.items()
        if joint.owner and not joint.surface and abs(joint.velocity) > 1e-3 and joint.owner != struck
    ]
    running = [name for name, value in actual.items() if name.endswith((".running", ".at_speed")) and value]
    crashes = [each for each in simulation.alarms if each.kind in _CRASHES and each.time > trial.alarmed_at]
    # An oily bar may slide out of jaws that stay shut.
    grip = "close" if fault.kind == "oily" else "holding"
    return [
        *(f"{name} still moves" for name in moving),
        *(f"{name} is still true" for name in running),
        *(f"{name} has let go" for name in trial.held if not actual[f"{name}.{grip}"] and name != struck),
        *(f"{name} braked too hard" for name in sorted(trial.too_hard) if name != struck),
        *(f"{each.kind} while stopping: {each.message}" for each in crashes),
    ]


def _wrong_boxes(trial: Trial) -> list[str]:
    named = {name for alarm in trial.result.alarms for name in alarm.nodes}
    strays = [part for part in trial.result.parts if part.taken_by != _BINS[part.name.rpartition("_")[0]]]
    unnoticed = [part for part in strays if part.name not in named and (part.taken_by or trial.result.ok)]
    return [f"{part.name} is in {part.taken_by or 'no bin'}" for part in unnoticed]


def _solids(trial: Trial) -> dict[str, Manifold]:
    """In mm, each from its own x = 0."""
    solids = {
        part.name: each.solid().scale((1000,) * 3) for part, each in trial.simulation.rig.workshop.workpieces.items()
    }
    return {name: solid.translate((-bounds(solid)[0][0], 0, 0)) for name, solid in solids.items()}


def _wrong_pieces(trial: Trial, clean: Trial) -> list[str]:
    """Each piece that inspection has passed is put to gauges: a rule, a pin for each hole, and a count of holes."""
    job, solids, wrong = trial.session.order.job, _solids(trial), []
    (ordered,), model = job.pieces, _solids(clean)[clean.result.pieces[0].part]
    part, profile = ordered.part, ordered.part.profile
    for piece in (piece for piece in trial.result.pieces if piece.ok):
        solid = solids[piece.part]
        if abs((length := bounds(solid)[1][0]) - part.length) > job.line.length_tolerance + _SLACK:
            wrong.append(f"it is {length:.2f} mm long")
        if solid.genus() != model.genus():
            wrong.append(f"it has {solid.genus()} openings, not {model.genus()}")
        if abs(solid.volume() - model.volume()) > model.volume() / part.length * (job.line.length_tolerance + _SLACK):
            wrong.append(f"its volume is off by {solid.volume() - model.volume():.0f} mm³")
        for hole in ordered.holes:
            radius = hole.diameter / 2 - job.line.hole_tolerance - _SLACK
            for x, y in hole.centres():
                if hole.face == "v":
                    pin = Manifold.cylinder(profile.width, radius, radius, 64).translate((x, y, 0))
                else:
                    start = 0.0 if hole.face == "u" else profile.height - profile.flange
                    pin = Manifold.cylinder(profile.flange, radius, radius, 64).rotate((-90, 0, 0))
                    pin = pin.translate((x, start, y))
                if (pin ^ solid).volume() > 1e-3:
                    wrong.append(f"no pin passes on face {hole.face} at x {x:g}, y {y:g}")
    return wrong
