import signal
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The clips, photos and meshes that are kept outside the repository."""
    if not DATA.is_dir():
        pytest.skip("the test data is not beside the checkout, in ../shared/data")
    return DATA
