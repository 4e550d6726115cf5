"""Each feature through each interface, on built-in scenes from 320x240 to 4K.

Times are CPU time a frame, without start-up. A live run's include sending poses, expressions and
gazes to a subscriber in another process.
"""

import math
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks import clips
from benchmarks.analysis import analyze, measure
from benchmarks.contenders import WholePipeline
from benchmarks.cpu_share import share
from benchmarks.peer import Peer
from benchmarks.scoring import mean_ms, print_table
from face_tracking_ros.media.demo_clip import DURATION_S, FPS, PortraitAnimation
from face_tracking_ros.media.video_writer import VideoWriter
from face_tracking_ros.threads import use_one_thread

COMMAND = "face_tracking_ros.cli.main"
LIVE_S = 6


@dataclass(frozen=True)
class Case:
    width: int
    height: int
    faces: int = 1
    estimator: str = "cca"
    grey: bool = False

    def __str__(self):
        extras = [f"{self.faces} faces"] * (self.faces != 1) + ["grey"] * self.grey
        return ", ".join([f"{self.width}x{self.height}", *extras, *{self.estimator} - {"cca"}])

    def frames(self, portraits):
        """Tile the portraits, each at its own moment. With no face, a blurred pattern drifts."""
        columns = math.ceil(math.sqrt(self.faces)) or 1
        rows = math.ceil(self.faces / columns) or 1
        height = self.height // rows
        width = min(self.width // columns, height * 4 // 3)
        pattern = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
        pattern = cv2.resize(pattern, (self.width, self.height), interpolation=cv2.INTER_CUBIC)
        for index in range(len(portraits)):
            image = np.roll(pattern, 0 if self.faces else 4 * index, axis=1)
            for face in range(self.faces):
                top, left = face // columns * height, face % columns * width
                portrait = portraits[(index + 37 * face) % len(portraits)]
                cut = (portrait.shape[1] - portrait.shape[0] * width // height) // 2
                tile = cv2.resize(portrait[:, cut : portrait.shape[1] - cut], (width, height))
                image[top : top + height, left : left + width] = tile
            yield cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if self.grey else image


CASES = [
    Case(320, 240),
    Case(640, 480),
    Case(640, 480, grey=True),
    Case(640, 480, estimator="kcca"),
    Case(1920, 1080),
    Case(3840, 2160),
    *(Case(1280, 720, faces) for faces in (0, 4, 8)),
]


def write(path, frames):
    with VideoWriter(path, FPS) as video:
        for index, image in enumerate(frames):
            video.write(image, index / FPS)
    return path


def row(case, portraits, peer, scratch):
    settings = {"estimator": case.estimator, "max_faces": max(case.faces, 4)}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    ours = WholePipeline("ours", **settings)
    clip = clips.Clip(str(case), lambda: case.frames(portraits), faces=case.faces or 1)
    results = clips.race([ours, peer], clip)
    whole_ms = mean_ms(results[ours.name])
    api_ms = [mean_ms(results[peer.name]), whole_ms - 1e3 * np.mean(ours.ours_s), whole_ms]

    video = write(scratch / "all.mp4", clip.frames())
    one = write(scratch / "one.mp4", case.frames(portraits[:1]))
    runs = (lambda path: measure("benchmarks.decode_only", path), lambda p: analyze(p, *flags))
    command_ms = [1e3 * (run(video).cpu_s - run(one).cpu_s) / (len(portraits) - 1) for run in runs]

    played = "--source", video, "--loop"
    layouts = (
        [(*played, *flags)],
        [(*played, "--nodes", "camera"), ("--source", "image_raw", *flags)],
    )
    live = [share(processes, LIVE_S) for processes in layouts]
    return [
        case,
        *(f"{ms:.2f}" for ms in api_ms + command_ms),
        *(f"{1e3 * used / rate_hz:.1f} at {rate_hz:.0f} Hz" for used, rate_hz in live),
    ]


def learning(data, scratch):
    """Whole commands, against decoding the same clips."""
    actors = sorted(path for path in (data / "java-sed").iterdir() if path.is_dir())
    for name, folder in (("enrol", actors[0]), ("train", data / "java-sed")):
        videos = sorted(folder.rglob("*.mp4"))
        ours = measure(COMMAND, name, folder, "--out", scratch / f"{name}.npz")
        floor = measure("benchmarks.decode_only", *videos)
        yield [name, len(videos), f"{ours.wall_s:.1f} s", f"{floor.wall_s:.1f} s"]
    yield ["--help", "", f"{measure(COMMAND, '--help').wall_s:.2f} s", ""]


def main():
    use_one_thread()
    data, animation = clips.require_data(clips.DATA), PortraitAnimation()
    portraits = [animation.image_at(index / FPS) for index in range(round(DURATION_S * FPS))]
    with closing(Peer(data)) as peer, tempfile.TemporaryDirectory() as scratch:
        header = ["scene", "MediaPipe", "API: tracker", "API: all", "decoding", "analyze"]
        header += ["one process", "from a topic"]
        rows = [row(case, portraits, peer, Path(scratch)) for case in CASES]
        print_table("CPU time a frame, in ms", header, rows)
        rows = list(learning(data, Path(scratch)))
        print_table("Whole commands", ["", "clips", "time", "decoding alone"], rows)


if __name__ == "__main__":
    main()
