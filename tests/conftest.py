from pathlib import Path

import pytest

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "samples"


@pytest.fixture
def samples():
    """The folder of real public files, which belong to their authors and are kept outside the project."""
    if not SAMPLES.is_dir():
        pytest.skip("the third-party sample files are not beside this checkout")
    return SAMPLES
