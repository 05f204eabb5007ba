from pathlib import Path

import pytest

from cnc_bridge.atomic import write_whole
from cnc_bridge.errors import InputError


@pytest.mark.parametrize("name", [".", "folder", "folder/.."])
def test_a_folder_is_refused_as_a_file_to_write(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    with pytest.raises(InputError, match="this is a folder"):
        write_whole(Path(name), b"text")
    assert list(tmp_path.rglob("*")) == [tmp_path / "folder"]
