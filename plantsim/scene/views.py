"""Reads `views`."""

from plantsim.geometry.transform import IDENTITY, apply, vector
from plantsim.scene.document import Map
from plantsim.scene.fields import MAX_NAME, as_map, has_control, validate
from plantsim.scene.model import Scope, Viewpoint
from plantsim.scene.schema import ViewEntry

MAX_VIEWS = 1_000  # of one file


def read_views(listed: Map, scope: Scope) -> dict[str, Viewpoint]:
    """One file's views, under the names that the whole scene has for them."""
    if len(listed) > MAX_VIEWS:
        raise listed.place.error(f"a file has at most {MAX_VIEWS:,} views")
    file_to_world = scope.root.node_to_world if scope.root and listed else IDENTITY
    views = {}
    for name, value in listed.items():
        place, subject = listed.places[name], f"view {name[:60]!r}"
        if not name.strip() or len(name) > MAX_NAME or has_control(name):
            raise place.error(f"{subject}: a name has 1 to {MAX_NAME} characters, and no control characters")
        entry = validate(ViewEntry, as_map(value, place, subject), scope, subject)
        eye, target = (vector(apply(file_to_world, point)) for point in (entry.eye, entry.target))
        views[scope.prefix + name] = Viewpoint(eye, target)
    return views
