"""The geometry of parts, as numbered lists of shapes that stand apart from the cycles.

A form names the few lists that it is made of, so it can be read without any of the forms before it.
"""

from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from operator import itemgetter
from weakref import WeakValueDictionary

import msgpack

from plantsim.geometry.convex import Convex
from plantsim.recording.format import pack
from plantsim.scene.model import Visual
from plantsim.snapshots.codec import Fields, Plain, Shapes
from plantsim.snapshots.codec.fields import MAX_ITEMS
from plantsim.snapshots.snapshot import Cut, Form

_LONGEST_RUN = 256  # cuts in one list
_REMEMBERED = 256  # lists, or forms


@dataclass(frozen=True)
class StoredForm:
    form: Form
    runs: tuple[tuple[int, int], ...]  # of each list of cuts: its number and its length
    data: Plain


class FormWriter:
    def __init__(self, store: Callable[[bytes], None]) -> None:
        self._store = store
        self._count = 0
        self._numbers: OrderedDict[bytes, int] = OrderedDict()  # by digest, so that like parts share their lists

    def write(self, form: Form, old: StoredForm | None) -> StoredForm:
        """`old` is what the same part had before."""
        if old and old.form.blank is form.blank:
            blank = old.data["blank"]
        else:
            blank = self._number(lambda shapes: shapes.encode_visuals(form.blank))
        if old and old.form.collision is form.collision:
            collision = old.data["collision"]
        else:
            collision = self._number(lambda shapes: shapes.encode_all(form.collision))
        # A part gains cuts at the end, and a saw takes some away. So if the last is in its place, all are.
        grown = old and old.form.cuts[-1:] == form.cuts[len(old.form.cuts) - 1 : len(old.form.cuts)]
        runs = self._runs(form.cuts, list(old.runs) if old and grown else [])
        data = {"blank": blank, "cuts": [number for number, _ in runs], "collision": collision}
        return StoredForm(form, runs, data | {"mass": float(form.mass), "centre": list(form.centre)})

    def _runs(self, cuts: tuple[Cut, ...], runs: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
        """New cuts swallow the runs before them that are no longer, as in counting in binary. So runs stay few."""
        start = sum(map(itemgetter(1), runs))
        while runs and runs[-1][1] <= len(cuts) - start and runs[-1][1] < _LONGEST_RUN:
            start -= runs.pop()[1]
        for first in range(start, len(cuts), _LONGEST_RUN):
            run = cuts[first : first + _LONGEST_RUN]
            runs.append((self._number(lambda shapes: shapes.encode_all(run)), len(run)))  # noqa: B023
        return tuple(runs)

    def _number(self, encode: Callable[[Shapes], list[Plain]]) -> int:
        shapes = Shapes()
        listed = encode(shapes)
        digest = blake2b(msgpack.packb(listed), digest_size=16).digest()  # a mesh is named by its content
        if digest not in self._numbers:
            self._store(pack({"shapes": listed, "meshes": shapes.encode_meshes()}))
            self._numbers[digest] = self._count
            self._count += 1
            if len(self._numbers) > _REMEMBERED:
                self._numbers.popitem(last=False)
        self._numbers.move_to_end(digest)
        return self._numbers[digest]


class FormReader:
    """A form, a blank or a cut is the same object for as long as it is in use, since renderers cache by that."""

    def __init__(self, load: Callable[[int], Plain]) -> None:
        self._load = load
        self._forms: WeakValueDictionary[Hashable, Form] = WeakValueDictionary()
        self._by_blank: WeakValueDictionary[int, Form] = WeakValueDictionary()  # the latest form of each
        self._cuts: WeakValueDictionary[bytes, Cut] = WeakValueDictionary()
        self._recent: deque[Form] = deque(maxlen=_REMEMBERED)
        self._run = lru_cache(_REMEMBERED)(self._read_run)
        self._collision = lru_cache(_REMEMBERED)(self._read_collision)

    def read(self, fields: Fields) -> Form:
        blank, collision, runs = fields.count("blank"), fields.count("collision"), fields.raw("cuts")
        if not isinstance(runs, list) or not all(type(number) is int for number in runs):
            raise fields.error("must be a list of whole numbers", "cuts")
        mass, centre = fields.number("mass", 0), fields.vector("centre")
        key = blank, collision, tuple(runs), mass, centre
        if (form := self._forms.get(key)) is None:
            cuts: list[Cut] = []
            for number in runs:
                cuts += self._run(number)
                if len(cuts) > MAX_ITEMS:
                    raise fields.error(f"has over {MAX_ITEMS:,} cuts")
            form = self._forms[key] = Form(self._blank(blank), tuple(cuts), self._collision(collision), mass, centre)
            self._recent.append(form)
        self._by_blank[blank] = form
        return form

    def read_cuts(self, fields: Fields, key: str) -> tuple[Cut, ...]:
        listed = fields.raw(key)
        if not isinstance(listed, list):
            raise fields.error("must be a list", key)
        return tuple(self._cut(each, key) for each in listed)

    def _cut(self, data: object, place: str) -> Cut:
        content = repr(data).encode()
        if (cut := self._cuts.get(content)) is None:
            cut = self._cuts[content] = Shapes().decode_cuts(Fields({place: [data]}, "a part"), place)[0]
        return cut

    def _blank(self, number: int) -> tuple[Visual, ...]:
        if form := self._by_blank.get(number):
            return form.blank
        fields, shapes = self._list(number)
        return shapes.decode_visuals(fields, "shapes")

    def _read_run(self, number: int) -> tuple[Cut, ...]:
        return self.read_cuts(self._list(number)[0], "shapes")

    def _read_collision(self, number: int) -> tuple[Convex, ...]:
        fields, shapes = self._list(number)
        return shapes.decode_convexes(fields, "shapes")

    def _list(self, number: int) -> tuple[Fields, Shapes]:
        fields, shapes = Fields(self._load(number), f"list {number}"), Shapes()
        shapes.decode_meshes(fields.optional_map("meshes"))
        return fields, shapes
