"""A linkage's multibodies in Bullet, which find its contacts and their forces.

They are given the forces of the solved step, so Bullet's pins and motors only have to bear what is new in the contacts.
What its iterations leave undone then makes a contact slightly soft for a moment, and never opens a loop.
"""

from collections.abc import Sequence

import numpy as np

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.linkages import columns as c
from plantsim.engines.bullet.linkages.exchange import add_outside, find_aims
from plantsim.engines.bullet.linkages.leap import hand_over
from plantsim.engines.bullet.linkages.tables import Tables
from plantsim.engines.bullet.solver import CORRECTION
from plantsim.geometry.transform import IDENTITY, Transform, apply, from_quaternion, inverse

_MOTOR = bullet.VELOCITY_CONTROL
_STRENGTH = 1e12  # N
_SAME = 1e-9  # m/s or rad/s


class Twin:
    def __init__(self, client: int, step: float, tables: Tables, assemblies: Sequence[Assembly]) -> None:
        self._client, self._tables = client, tables
        self.behind = True  # whether Bullet has yet to hear of the joints' latest positions
        self.in_step = False  # whether it has just come to the same ones by itself
        self._belts = any(joint.spec.endless for joint in tables.joints)
        self._jointed = []  # with Bullet's numbers of their joints, and the columns of those
        for assembly in (each for each in assemblies if each.joints):
            first = tables.index[next(iter(assembly.joints)).child]
            self._jointed.append((assembly, list(assembly.joints.values()), slice(first, first + len(assembly.joints))))
        self._ends = {-1: (-1, -1, IDENTITY)} | {
            tables.index[body]: (each.id, each.link_carrying(body), self._to_bullet(each, each.link_carrying(body)))
            for each in assemblies
            for body in each.bodies
        }
        tables.pins[:, c.RATE] = CORRECTION / step
        self._pins = tables.pins[self._needed(step)]
        self._levers = np.zeros((3 * len(self._pins), len(tables.links)))
        self.pin()
        seconds = [self._ends[int(link)][2] for link in self._pins[:, c.SECOND]]
        self._to_seconds = np.array(seconds).reshape(-1, 4, 4)
        self._aims, self._pulls = np.zeros((len(self._pins), 3)), np.zeros(len(self._levers))
        self._found, self._motors = np.zeros(len(tables.links)), np.zeros(len(tables.links))

    def _to_bullet(self, assembly: Assembly, link: int) -> Transform:
        if link < 0:
            return IDENTITY
        return inverse(from_quaternion(*bullet.getDynamicsInfo(assembly.id, link, self._client)[3:5]))

    def _needed(self, step: float) -> list[int]:
        """Not a hinge's second pin, if the other joints keep its axis in line."""
        t, needed = self._tables, []
        levers = np.zeros((3 * len(t.pins), len(t.links)))
        t.state[c.NEXT] = 0.0
        hand_over(t.links, t.pins, t.state, t.frames[0], t.squares[0], t.bounds, levers, step)
        for pin, owner in enumerate(t.owners):
            both = levers[3 * pin - 3 : 3 * pin + 3]
            if not pin or owner is not t.owners[pin - 1] or np.abs(both[:3] - both[3:]).max() > 1e-6:
                needed.append(pin)
        return needed

    def pin(self) -> None:
        self._constraints = [self._pin(pin.tolist()) for pin in self._pins]

    def _pin(self, pin: list[float]) -> int:
        (a, a_link, to_a), (b, b_link, to_b) = self._ends[int(pin[c.FIRST])], self._ends[int(pin[c.SECOND])]
        on_a, on_b = apply(to_a, pin[c.ON_FIRST : c.ON_SECOND]), apply(to_b, pin[c.ON_SECOND : c.GAP])
        joint = bullet.JOINT_POINT2POINT, (0, 0, 0), on_a.tolist(), on_b.tolist()
        constraint: int = bullet.createConstraint(a, a_link, b, b_link, *joint, physicsClientId=self._client)
        bullet.changeConstraint(constraint, maxForce=_STRENGTH, physicsClientId=self._client)
        return constraint

    def remove(self) -> None:
        self.catch_up()
        while self._constraints:
            bullet.removeConstraint(self._constraints.pop(), self._client)

    def catch_up(self) -> None:
        if self.behind:
            self.behind = False
            for assembly, numbers, _ in self._jointed:
                positions = [(0.0 if joint.spec.endless else joint.position,) for joint in assembly.joints]
                velocities = [(joint.velocity,) for joint in assembly.joints]
                bullet.resetJointStatesMultiDof(assembly.id, numbers, positions, velocities, self._client)

    def prepare(self, seconds: float) -> None:
        """Before Bullet's step."""
        t, client, pins = self._tables, self._client, self._pins
        self.catch_up()
        hand_over(t.links, pins, t.state, t.frames[0], t.squares[0], t.bounds, self._levers, seconds)
        velocities, _, _, forces, slack = t.state[c.NEXT : c.SLACK + 1].tolist()
        control = bullet.setJointMotorControlArray
        for assembly, numbers, own in self._jointed:
            wanted, most = velocities[own], slack[own]
            control(assembly.id, numbers, _MOTOR, targetVelocities=wanted, forces=most, physicsClientId=client)
            control(assembly.id, numbers, bullet.TORQUE_CONTROL, forces=forces[own], physicsClientId=client)
        for part in t.parts:
            last = t.index[part.root]
            x, y, z, a, b, d = forces[last - 5 : last + 1]
            part.push(-1, (x, y, z), (part.base[0][0], part.base[0][1], part.base[0][2]))
            part.twist(-1, (a, b, d))
        if self._constraints:
            find_aims(pins, self._to_seconds, self._aims)
            for constraint, aim in zip(self._constraints, self._aims.tolist(), strict=True):
                bullet.changeConstraint(constraint, aim, physicsClientId=client)

    def feel(self, seconds: float) -> bool:
        """After Bullet's step: find the outside forces that have acted in it. Says whether they are new."""
        t, client, found, motors = self._tables, self._client, self._found, self._motors
        for assembly, numbers, own in self._jointed:
            _, found[own], _, motors[own] = zip(*bullet.getJointStates(assembly.id, numbers, client), strict=True)
        for part in t.parts:
            last = t.index[part.root]
            linear, angular = bullet.getBaseVelocity(part.id, client)
            found[last - 5 : last + 1] = *linear, *angular
        self._pulls[:] = [each for pin in self._constraints for each in bullet.getConstraintState(pin, client)]
        effect, stray = add_outside(t.state, t.squares, found, motors, self._pulls, self._levers, seconds)
        new = not effect < _SAME
        self.in_step = not (new or self._belts) and stray < _SAME
        return new
