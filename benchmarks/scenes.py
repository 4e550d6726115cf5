"""Clips for the live benchmarks, and what those benchmarks share."""

import argparse
import statistics
import time
from pathlib import Path

import cv2
import numpy as np
import psutil

from face_tracking_ros.media.demo_clip import FPS, PortraitAnimation, write_demo_clip
from face_tracking_ros.media.video_writer import VideoWriter

CACHE = Path(__file__).resolve().parents[1] / ".cache" / "benchmarks"


def options(description, seconds):
    """Parse the flags of a live benchmark."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seconds", type=float, default=seconds, help="how long to measure")
    parser.add_argument("--source", type=Path, help="a 640x480, 30 Hz video, not the built-in one")
    return parser.parse_args()


def one_person():
    """Return the demo's clip: 640x480 at 30 Hz."""
    CACHE.mkdir(parents=True, exist_ok=True)
    path = CACHE / "one_person.mp4"
    return path if path.exists() else write_demo_clip(path, PortraitAnimation())


def coming_and_going():
    """Return a clip in which up to three faces arrive and leave, each on its own schedule."""
    CACHE.mkdir(parents=True, exist_ok=True)
    path = CACHE / "coming_and_going.mp4"
    if path.exists():
        return path
    animation, places = PortraitAnimation(), [(0, 0, 4), (320, 0, 6), (160, 240, 12)]
    with VideoWriter(path, FPS) as video:
        for time_s in np.arange(0, 12, 1 / FPS):
            person = cv2.resize(animation.image_at(time_s), (320, 240), None, 0, 0, cv2.INTER_AREA)
            looks = (person, person[:, ::-1], person[..., [1, 1, 1]])
            image = np.full((480, 640, 3), 90, np.uint8)
            for look, (x, y, period_s) in zip(looks, places, strict=True):
                if time_s % period_s < period_s / 2:
                    image[y : y + 240, x : x + 320] = look
            video.write(image, time_s)
    return path


def spin_for(rig, seconds):
    end_s = time.monotonic() + seconds
    rig.until(lambda: time.monotonic() > end_s, timeout_s=seconds + 60)


def cpu_s(process):
    """Return the CPU time of all a process's threads."""
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def median_and_p99(values_ms):
    return f"{statistics.median(values_ms):6.2f} ms  p99 {np.percentile(values_ms, 99):6.2f} ms"
