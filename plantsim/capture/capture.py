"""The layout and the snapshots of a running plant."""

from plantsim.engines.bodies import Body, Part
from plantsim.geometry import solid
from plantsim.geometry.mesh import Mesh, MeshData
from plantsim.geometry.transform import vector
from plantsim.scene.model import Visual
from plantsim.simulation import Simulation
from plantsim.snapshots.layout import GROUND, BodyInfo, DeviceInfo, Layout, NodeInfo
from plantsim.snapshots.snapshot import ContactPoint, Form, PartView, Snapshot


class Capture:
    """For use on the thread that runs the cycle. It follows the plant through its resets."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._forms: dict[Part, Form] = {}
        self.layout = self._layout()

    def _name(self, body: Body) -> str:
        return body.name if body.movable else GROUND

    def _layout(self) -> Layout:
        simulation = self._simulation
        scene, world = simulation.scene, simulation.rig.world
        bodies = [
            BodyInfo(body.name, body.inertial.mass, vector(body.inertial.centre))
            if body.joint is None
            else BodyInfo(
                body.name,
                body.inertial.mass,
                vector(body.inertial.centre),
                body.joint.spec,
                self._name(body.joint.parent),
                body.joint.mount,
            )
            for name, frame in world.frames.items()
            if (body := frame.body).movable and body.name == name
        ]
        nodes = [
            NodeInfo(
                name,
                node.parent.name if node.parent else None,
                self._name(world.frames[name].body),
                world.frames[name].to_body,
                node.visuals,
                node.collision,
            )
            for name, node in scene.nodes.items()
        ]
        return Layout(
            scene.name,
            scene.units,
            simulation.mode,
            scene.step,
            scene.cycle,
            tuple(bodies),
            tuple(nodes),
            tuple(DeviceInfo(spec.name, spec.type, ()) for spec in scene.devices),
            (),
            tuple(simulation.inputs),
            tuple(simulation.outputs),
            dict(simulation.aliases),
            scene.views,
        )

    def snapshot(self, contacts: bool = False) -> Snapshot:
        simulation = self._simulation
        rig = simulation.rig
        return Snapshot(
            simulation.elapsed,
            simulation.time,
            dict(simulation.values),
            {name: joint.position for name, joint in rig.world.joints.items()},
            {part.name: PartView(part.pose, self._form(part)) for part in rig.world.parts},
            frozenset(),
            tuple(
                ContactPoint(part.name, self._name(contact.other), vector(contact.point), vector(contact.force))
                for part in (rig.world.parts if contacts else ())
                for frame in part.frames
                for contact in rig.engine.contacts(frame)
            ),
        )

    def _form(self, part: Part) -> Form | None:
        rig = self._simulation.rig
        workpiece, old, first = rig.workshop.workpieces.get(part), self._forms.get(part), part.frames[0]
        if workpiece is None and rig.world.frames.get(part.name) is first:
            return None
        cuts = tuple(removal.shape for removal in workpiece.removals) if workpiece else ()
        if old is None or len(old.cuts) != len(cuts):
            blank = old.blank if old else first.node.visuals if first.node else ()
            if workpiece and not old:
                blank = (Visual(Mesh(MeshData(*solid.to_mesh(workpiece.blank), None))),)
            shapes = tuple(shape for frame in part.frames for shape in frame.shapes)
            self._forms[part] = Form(blank, cuts, shapes, part.inertial.mass, vector(part.inertial.centre))
        return self._forms[part]
