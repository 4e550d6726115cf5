import numpy as np
import pytest


@pytest.fixture(scope="session")
def picture():
    """Smooth, and different in every channel and corner."""
    down, across = np.mgrid[:48, :64]
    return np.dstack([40 + 3 * across, 30 + 4 * down, 220 - 2 * across - down]).astype(np.uint8)


@pytest.fixture(scope="session")
def noise():
    """Frames that do not compress, so that a bag of them has several chunks."""
    return list(np.random.default_rng(0).integers(0, 256, (60, 120, 160, 3), np.uint8))
