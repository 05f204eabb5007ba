import pytest

from plantsim import InputError
from plantsim.sweeping.journal import Journal
from plantsim.sweeping.result import Run

RUNS = {key: Run({"v": [1, 2]}, "failed", ("é",), {"m": 0.1, "n": None}, ("limit",), "ab", (), ("c",)) for key in "ab"}


def written(folder):
    with Journal(folder) as journal:
        for key, run in RUNS.items():
            journal.add(key, run)
    return journal.path


def test_a_journal_cut_off_anywhere_keeps_its_whole_lines_and_takes_more(tmp_path):
    path = written(tmp_path)
    whole = path.read_bytes()
    for end in {*range(0, len(whole), 13), whole.index(b"\n"), len(whole) - 1}:
        path.write_bytes(whole[:end])
        with Journal(tmp_path) as journal:
            journal.add("c", RUNS["a"])
        kept = list(RUNS)[: max(0, whole[: end + 1].count(b"\n") - 1)]
        with Journal(tmp_path) as journal:
            assert journal.runs == dict.fromkeys([*kept, "c"], RUNS["a"])


def test_an_altered_line_is_not_believed(tmp_path):
    path = written(tmp_path)
    path.write_bytes(path.read_bytes().replace(b'"status": "failed"', b'"status": "passed"', 1))
    with Journal(tmp_path) as journal:
        assert (list(journal.runs), journal.damaged) == (["b"], 1)


def test_only_one_sweep_has_a_folder(tmp_path):
    with Journal(tmp_path), pytest.raises(InputError, match="another sweep"):
        Journal(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"), [("my notes\n", "no sweep's journal"), ('{"kind": "plantsim sweep journal", "format": 2}', "2;")]
)
def test_another_file_is_left_as_it_is(tmp_path, text, cause):
    (tmp_path / "journal.jsonl").write_text(text)
    with pytest.raises(InputError, match=cause):
        Journal(tmp_path)
    assert (tmp_path / "journal.jsonl").read_text() == text
