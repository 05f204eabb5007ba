"""Makes a joint follow a drive's commands by a motor's force."""

from plantsim.devices.device import Rig
from plantsim.devices.drives.follower import Encoder, Follower
from plantsim.devices.drives.loop.cascade import Cascade
from plantsim.devices.drives.loop.design import Mechanics
from plantsim.devices.drives.loop.drivetrain import Drivetrain
from plantsim.devices.drives.loop.hooked import AxisState, JointLoad
from plantsim.devices.drives.loop.settings import ServoSettings
from plantsim.devices.drives.loop.stability import growing_swing
from plantsim.devices.drives.loop.swings import Swings
from plantsim.devices.drives.loop.tuning import gains_of, steadier
from plantsim.devices.drives.servo import Profile, holding_force
from plantsim.engines.bodies import JointState

_STANDSTILL = 1e-7  # m or rad
_STILL = 1e-5  # m/s or rad/s
_LAGGING = 1e-5  # m or rad, from which a jam counts as having come into play
_OBEDIENT = 100.0  # times its force, with which a joint goes where a user's model has it


class LoopFollower(Follower):
    """`start` completes it, once other devices have put their loads on the joint."""

    def __init__(
        self, rig: Rig, joint: JointState, limits: tuple[float, float], settings: ServoSettings, mechanics: Mechanics
    ) -> None:
        """`limits` are those of velocity and acceleration."""
        super().__init__(rig, joint, *limits, mechanics.mass - mechanics.load_mass)
        self._settings = settings
        self._law, self._motion = rig.swapped.get("control_law"), rig.swapped.get("joint_motion")
        self._swapped = False  # whether a user's module has answered for this axis
        self._modelled = False  # whether the user's moves the joint now
        self._impairment = rig.commands.impaired.get(joint)
        self._speed = 0.0  # of the command, in the latest step
        self._last_velocity = 0.0
        self._force_swings, self._speed_swings = Swings(), Swings()
        self._ended_at, self._heading = self.command, 0  # of the command, in the latest cycle
        self._saturated = False

    def start(self, mechanics: Mechanics, scale: float) -> None:
        rig, joint, settings = self._rig, self._joint, self._settings
        self.mechanics, self.gains = mechanics, gains_of(settings, mechanics, rig.dt)
        swing = growing_swing(mechanics, self.gains, rig.dt)
        self._verdict = f"its tuning is unstable: {swing}; {steadier(settings, mechanics, rig.dt)}" if swing else None
        most = joint.spec.max_force
        holding = min(max(holding_force(joint, rig.scene.gravity), -most), most)
        self._train = Drivetrain(mechanics, rig.dt, joint.position, holding)
        self._choose_encoders()
        self._cascade = Cascade(self.gains, rig.dt, joint.position, holding)
        self._cascade.brake_with(self.possible / 2)
        self._standstill = _STANDSTILL if settings.standstill is None else settings.standstill * scale
        self._shares = settings.velocity_feedforward, settings.acceleration_feedforward * mechanics.mass
        self._heed_faults()
        rig.engine.power(joint, self._train)

    def _choose_encoders(self) -> None:
        self.motor: Encoder = self._train if self.mechanics.coupling and not self._modelled else self._joint
        self.encoder = self._joint if self.gains.on_scale else self.motor

    def start_profile(self) -> Profile:
        """It starts with the lag that keeps the axis at its speed. A stop has none, since it is fed forward in full."""
        if self.profile:
            return self.profile
        profile = super().start_profile()
        lag = 0.0 if self.stop_at is not None else profile.velocity * (1 - self._shares[0]) / self.gains.kv
        self.command = profile.position = self.within_limits(self.command + lag)
        self._speed, self._cascade.error = profile.velocity, lag
        return profile

    def step(self) -> None:
        rig, joint, cascade, command = self._rig, self._joint, self._cascade, self.command
        before, speed = self._speed, 0.0
        if rig.commands.impaired.get(joint) is not self._impairment:
            self._heed_faults()
        if self.path:
            self.command = self.path.pop()
            speed = (self.command - command) / rig.dt
        error = command - self.encoder.position
        standing = not (speed or before)
        if standing and -self._standstill < error < self._standstill:
            error = 0.0
        if not joint.awake and standing and (not error or error == cascade.error):
            return
        self._speed, acceleration = speed, (speed - before) / rig.dt
        share, mass = self._shares if self.stop_at is None else (1.0, self.mechanics.mass)
        demand = cascade.demand(error, self.motor.position, before, share * before, mass * acceleration)
        if self._law:
            demand = self._ask_law(command, acceleration, demand)
        self._train.demand = demand
        if self._motion:
            self._ask_motion()
        if cascade.saturated:
            self._saturated = True
            self._force_swings.note(cascade.saturated, rig.time)
        if cascade.slowed and not self._swapped:
            self._speed_swings.note(cascade.slowed, rig.time)
        if (fault := self._impairment) and (
            abs(error) > _LAGGING if fault.jammed else cascade.saturated or cascade.slowed
        ):
            fault.on_use()
        resting = standing and (not error or cascade.saturated) and abs(self.motor.velocity) < _STILL
        if not (resting and joint.awake and abs(joint.velocity) < _STILL) or self._law or self._motion:
            rig.engine.stir(joint)

    def _heed_faults(self) -> None:
        commands, joint, cascade = self._rig.commands, self._joint, self._cascade
        fault = self._impairment = commands.impaired.get(joint)
        cascade.max_force = joint.spec.max_force * (fault.force if fault else 1.0)
        cascade.max_velocity = (
            commands.top_speeds[joint] * fault.speed if fault and fault.speed < 1 else self.max_velocity
        )
        self._rig.engine.stir(joint)

    def _ask_law(self, command: float, acceleration: float, demand: float) -> float:
        assert self._law
        rig, joint, motor, most = self._rig, self._joint, self.motor, self._cascade.max_force
        path = command, self._speed, acceleration
        actual = joint.position, joint.velocity, motor.position, motor.velocity
        force: float | None = self._law(
            AxisState(joint.owner, rig.time, rig.dt, *path, *actual, self.mechanics.mass, most, demand)
        )
        if force is None:
            return demand
        self._swapped = True
        if abs(force) > most:
            self._cascade.saturated = 1 if force > 0 else -1
        elif force != demand:
            self._cascade.saturated = 0
        return min(max(force, -most), most)

    def _ask_motion(self) -> None:
        assert self._motion
        rig, joint, train, dt = self._rig, self._joint, self._train, self._rig.dt
        # What the joint's own inertia has not taken of the force that moved it has come from outside.
        outside = self.mechanics.load_mass * (joint.velocity - self._last_velocity) / dt - joint.force
        outside = outside if self._modelled else -holding_force(joint, rig.scene.gravity)
        self._last_velocity, before = joint.velocity, (train.force, train.impulse, train.seconds)
        state = joint.position, joint.velocity, self.mechanics.mass, train.energise(dt), outside
        position: float | None = self._motion(JointLoad(joint.owner, rig.time, dt, *state))
        if (position is not None) != self._modelled:
            self._modelled = not self._modelled
            train.position, train.velocity = joint.position, joint.velocity
            self._choose_encoders()
            rig.engine.power(joint, None if self._modelled else train)
        if position is None:
            train.force, train.impulse, train.seconds = before
            return
        self._swapped = True
        way = self.within_limits(position) - joint.position  # with such a force, the solver would let it pass a stop
        rig.engine.drive(joint, way / dt, _OBEDIENT * joint.spec.max_force)

    def take_saturation(self) -> bool:
        """Whether the motor has been at its limit since this was last asked."""
        saturated, self._saturated = self._saturated, bool(self._cascade.saturated)
        return saturated

    def instability(self) -> str | None:
        """What shows that the loops are unstable, if anything does. It is to be asked once in each cycle."""
        if self._verdict and not self._swapped:
            return self._verdict
        way, self._ended_at = self.command - self._ended_at, self.command
        before, self._heading = self._heading, (way > 0) - (way < 0)
        for limit, swings in (("force", self._force_swings), ("speed", self._speed_swings)):
            if swings.too_many(self._heading != before):
                return f"its {limit} swings from limit to limit: the loops are unstable, or the setpoints rough"
        return None

    def mean_force(self) -> float:
        train, cycle = self._train, self._rig.cycle
        mean = (train.impulse + (cycle - train.seconds) * train.force) / cycle
        train.impulse = train.seconds = 0.0
        return mean
