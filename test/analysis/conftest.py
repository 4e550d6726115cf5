import subprocess
import sys
import time

import cv2
import pytest

from benchmarks.recordings import camera_messages, write_bag, write_video
from face_tracking_ros.analysis import rows
from face_tracking_ros.media.demo_clip import PortraitAnimation


@pytest.fixture(scope="session")
def frames():
    """One face that turns to its left: 0.8 s at 320x240 and 25 Hz."""
    animation = PortraitAnimation()
    images = (animation.image(yaw_deg=0.7 * index) for index in range(20))
    return [cv2.resize(image, (320, 240), interpolation=cv2.INTER_AREA) for image in images]


@pytest.fixture(scope="session")
def video(tmp_path_factory, frames):
    return write_video(tmp_path_factory.mktemp("video") / "turn.mkv", frames)


@pytest.fixture(scope="session")
def bag(tmp_path_factory, frames):
    return write_bag(tmp_path_factory.mktemp("bag") / "turn", camera_messages(frames))


@pytest.fixture(scope="session")
def long_bag(tmp_path_factory, frames):
    """Takes long enough that a test can interrupt its analysis."""
    messages = camera_messages((frames + frames[::-1]) * 15, "jpg")
    return write_bag(tmp_path_factory.mktemp("bag") / "long", messages)


@pytest.fixture(scope="session")
def video_rows(video):
    return list(rows(video))


@pytest.fixture
def spawn():
    """Starts a Python module, and ends it with the test."""
    started = []

    def start(module, *arguments, **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def start_analyze(spawn):
    return lambda *flags, **options: spawn(
        "face_tracking_ros.cli.main", "analyze", *flags, **options
    )


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return value

    return wait
