import sys
from importlib.util import find_spec
from textwrap import dedent

import pytest

from face_tracking_ros.media.demo_clip import PortraitAnimation, write_demo_clip

if find_spec("rclpy") is None:
    collect_ignore_glob = ["*"]
else:
    from benchmarks.rig import Rig


@pytest.fixture
def ros():
    """A rig whose processes end with the test."""
    with Rig() as rig:
        yield rig


@pytest.fixture(scope="module")
def module_ros():
    """A rig for processes that a file's tests share, since each takes seconds to start."""
    with Rig() as rig:
        yield rig


@pytest.fixture(scope="session")
def animation():
    return PortraitAnimation()


@pytest.fixture(scope="session")
def portrait(animation):
    """A 640x480 BGR image of one face."""
    return animation.image_at(0.0)


@pytest.fixture(scope="session")
def clip(tmp_path_factory, animation):
    """Three seconds of one moving face, 640x480 at 30 Hz."""
    return write_demo_clip(tmp_path_factory.mktemp("clip") / "clip.mp4", animation, 3.0)


@pytest.fixture(scope="session")
def patched():
    """Return the command that runs some Python before `face-tracking` itself."""
    return lambda code: (
        sys.executable,
        "-c",
        f"{dedent(code)}\nfrom face_tracking_ros.cli.main import main\nmain()",
    )
