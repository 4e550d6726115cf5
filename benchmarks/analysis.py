"""Times `face-tracking analyze`, expressions included, against reading and decoding alone.

Every figure is of a whole process. "A frame" leaves out start-up, which is the time that the same
command takes on a recording of one frame.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import cv2

from benchmarks.recordings import EPOCH_NS, Messages, write_bag
from face_tracking_ros.media.demo_clip import DURATION_S, PortraitAnimation
from face_tracking_ros.media.sources import open_recording
from face_tracking_ros.media.video_writer import VideoWriter
from face_tracking_ros.threads import use_one_thread

FPS = 30
VGA = (640, 480)
# Kind, size, whether grey, and seconds.
CASES = [
    ("JPEG bag", VGA, False, 120),
    ("JPEG bag", VGA, True, 30),
    ("JPEG bag", (320, 240), False, 30),
    ("JPEG bag", (1280, 720), False, 20),
    ("JPEG bag", (1920, 1080), False, 10),
    ("JPEG bag", (3840, 2160), False, 5),
    ("raw bag", VGA, False, 30),
    ("raw bag", VGA, True, 30),
    ("H.264", VGA, False, 30),
    ("H.264", (1920, 1080), False, 10),
    ("photo", (3840, 2160), False, 0),
]

# A child's peak memory starts at its parent's, so a small process stands between.
LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
child = subprocess.Popen([sys.executable, "-m", *sys.argv[1:]], stdout=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def measure(*command):
    launched = [sys.executable, "-c", LAUNCHER, *map(str, command)]
    return Cost(*map(float, subprocess.check_output(launched).split()))


def analyze(*arguments):
    with tempfile.TemporaryDirectory() as out:
        return measure("face_tracking_ros.cli.main", "analyze", *arguments, "--out", out)


def record(path, images, kind, size, grey, count):
    """Write images, played forth and back, at another size with the whole height in view."""

    def fitted(image):
        wide = round(image.shape[1] * size[1] / image.shape[0])
        scaled, margin = cv2.resize(image, (min(wide, size[0]), size[1])), max(size[0] - wide, 0)
        sides = margin // 2, margin - margin // 2
        padded = cv2.copyMakeBorder(scaled, 0, 0, *sides, cv2.BORDER_REPLICATE)
        return cv2.cvtColor(padded, cv2.COLOR_BGR2GRAY) if grey else padded

    def looped(items):
        return enumerate(itertools.islice(itertools.cycle(items + items[::-1]), count))

    if kind == "photo":
        cv2.imwrite(f"{path}.jpg", fitted(images[0]))
        return f"{path}.jpg"
    if kind == "H.264":
        with VideoWriter(f"{path}.mp4", FPS) as video:
            for index, image in looped(images):
                video.write(fitted(image), index / FPS)
        return f"{path}.mp4"
    make = Messages()
    convert = make.compressed if kind == "JPEG bag" else make.image

    def messages():
        for index, message in looped([convert(fitted(image)) for image in images[:count]]):
            stamp_ns = EPOCH_NS + index * 10**9 // FPS
            message.header = make.header(stamp_ns)
            yield "/image_raw", stamp_ns, message

    return write_bag(path, messages())


def speed(images, scale):
    print("| input | whole run | floor | ratio | x real time | a frame | its CPU | floor | ratio |")
    print("|---" * 9 + "|")
    for kind, size, grey, seconds in CASES:
        count = max(round(seconds * scale * FPS), 2)
        with tempfile.TemporaryDirectory() as scratch:
            one = record(Path(scratch, "one"), images, kind, size, grey, 1)
            whole = record(Path(scratch, "all"), images, kind, size, grey, count)
            ours, floor = analyze(whole), measure("benchmarks.decode_only", whole)
            cells = [f"{ours.wall_s:.2f} s", f"{floor.wall_s:.2f} s"]
            cells += [f"{ours.wall_s / floor.wall_s:.1f}"]
            if seconds:
                start, floor_start = analyze(one), measure("benchmarks.decode_only", one)
                wall_ms = 1000 * (ours.wall_s - start.wall_s) / (count - 1)
                cpu_ms = 1000 * (ours.cpu_s - start.cpu_s) / (count - 1)
                floor_ms = 1000 * (floor.wall_s - floor_start.wall_s) / (count - 1)
                cells += [f"{count / FPS / ours.wall_s:.1f}"]
                cells += [f"{ms:.2f} ms" for ms in (wall_ms, cpu_ms, floor_ms)]
                cells += [f"{wall_ms / floor_ms:.1f}"]
        name = f"{kind}, {size[0]}x{size[1]}{', grey' * grey}{f', {count} frames' * bool(seconds)}"
        print(f"| {' | '.join([name, *cells])} |", flush=True)


def length(images, scale):
    """Memory and workers, which both need long bags."""
    with tempfile.TemporaryDirectory() as scratch:

        def bag(name, minutes):
            count = round(minutes * 60 * scale * FPS)
            return record(Path(scratch, name), images, "JPEG bag", VGA, False, count)

        bags = bag("first", 10), bag("second", 10)
        for minutes, path in ((1, bag("short", 1)), (10, bags[0])):
            ours, floor = analyze(path), measure("benchmarks.decode_only", path)
            print(
                f"{minutes * scale:g} min: peak {ours.peak_mb:.0f} MB (floor {floor.peak_mb:.0f}),"
                f" {ours.wall_s:.1f} s (floor {floor.wall_s:.1f}), CPU {ours.cpu_s:.1f} s"
            )
        one, two = (analyze(*bags, "--workers", workers).wall_s for workers in (1, 2))
        print(f"two long bags: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f} times")


def hour(images, scale):
    """An hour's bag, at 320x240 to spare the disk."""
    with tempfile.TemporaryDirectory() as scratch:
        count = round(3600 * scale * FPS)
        path = record(Path(scratch, "hour"), images, "JPEG bag", (320, 240), False, count)
        ours = measure("face_tracking_ros.cli.main", "analyze", path, "--out", scratch)
        floor, size_kb = measure("benchmarks.decode_only", path), _kb(scratch, "report.html")
        print(
            f"{60 * scale:g} min at 320x240: peak {ours.peak_mb:.0f} MB, {ours.wall_s:.0f} s"
            f" (floor {floor.wall_s:.0f}), a report of {size_kb:.0f} kB"
        )


def _kb(*path):
    return Path(*path).stat().st_size / 1e3


def main():
    parts = {"speed": speed, "length": length, "hour": hour}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="length is memory and workers")
    parser.add_argument("--video", help="take the frames from this video, not the built-in clip")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every duration")
    arguments = parser.parse_args()
    use_one_thread()
    if arguments.video:
        images = [frame.image for frame in open_recording(arguments.video).read(0, DURATION_S)]
    else:
        animation = PortraitAnimation()
        images = [animation.image_at(index / FPS) for index in range(round(DURATION_S * FPS))]
    with tempfile.TemporaryDirectory() as scratch:  # Fills the caches of compiled code.
        for grey in (False, True):
            analyze(record(Path(scratch, f"{grey}"), images, "raw bag", VGA, grey, 30))
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(images, arguments.scale)


if __name__ == "__main__":
    main()
