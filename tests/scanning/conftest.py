import pytest

from tests.scanning.files import make_study


@pytest.fixture
def study(tmp_path, rng):
    return make_study(tmp_path, rng)
