from dataclasses import replace

from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.transform import translation
from plantsim.recording.format import unpack
from plantsim.recording.forms import FormReader, FormWriter
from plantsim.scene.model import Visual
from plantsim.snapshots.codec import Fields
from plantsim.snapshots.snapshot import Form


def block():
    return Form((Visual(Box((1, 1, 1))),), (), (Box((1, 1, 1)),), 1.0, (0, 0, 0))


def test_a_form_with_many_holes_is_read_from_a_few_lists():
    lists, read = [], []
    writer, form, stored = FormWriter(lists.append), block(), None
    for number in range(700):
        form = replace(form, cuts=(*form.cuts, Cylinder(0.01, 0.1, pose=translation((number, 0, 0)))))
        stored = writer.write(form, stored)
    reader = FormReader(lambda number: read.append(number) or unpack(lists[number]))
    assert [cut.pose[0, 3] for cut in reader.read(Fields(stored.data, "form")).cuts] == list(range(700))
    assert len(read) == 2 + 7  # blank and collision; 700 = 256 + 256 + 128 + 32 + 16 + 8 + 4


def test_like_parts_share_their_lists():
    lists = []
    writer = FormWriter(lists.append)
    first, *others = (writer.write(block(), None).data for _ in range(50))
    assert others == [first] * 49 and len(lists) <= 2
