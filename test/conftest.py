from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The clips, photos and meshes that are kept outside the repository."""
    if not DATA.is_dir():
        pytest.skip("the test data is not beside the checkout, in ../shared/data")
    return DATA
