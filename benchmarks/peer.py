"""The peer, MediaPipe Face Mesh, in an environment of its own and with no network."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.scoring import Result
from face_tracking_ros.geometry.similarity import fit_similarity

ENVIRONMENT = Path(__file__).resolve().parents[1] / ".cache" / "peer"
RIGID = [1, 2, 4, 5, 6, 9, 10, 33, 67, 103, 116, 127, 133, 151, 168, 195, 197, 234, 263, 297]
RIGID += [332, 345, 356, 362, 454]


def install():
    """Return the peer's Python, setting it up the first time."""
    python, ready = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "ready"
    if not ready.exists():
        print("Installing MediaPipe 0.10.21 into .cache/peer, once", file=sys.stderr)
        venv = [_older_python(), "-m", "venv", "--clear", "--without-pip", ENVIRONMENT]
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "-qq"]
        for command in (venv, [*pip, "mediapipe==0.10.21"]):
            subprocess.run(command, check=True, env=_without_ros())
        ready.touch()
    return python


def _older_python():
    """Return a Python that the peer has a build for. A pyenv shim is found but may not run."""
    for python in filter(None, map(shutil.which, ("python3.12", "python3.11", "python3.10"))):
        if subprocess.run([python, "-V"], capture_output=True).returncode == 0:
            return python
    sys.exit("MediaPipe 0.10.21 needs python3.12, python3.11 or python3.10 on the path.")


def _without_ros():
    leaks = ("LD_LIBRARY_PATH", "PYTHONPATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
    return {name: value for name, value in os.environ.items() if name not in leaks}


class Peer:
    """A contender. Its time is that of `process` alone: no colour conversion, no pose fit."""

    name = "MediaPipe"

    def __init__(self, data):
        lines = (data / "mediapipe" / "canonical_face_model.obj").read_text().splitlines()
        face = np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)
        self._canonical = face[RIGID][:, [2, 0, 1]]
        self._scratch = tempfile.TemporaryDirectory()
        private = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        self._process = subprocess.Popen(
            [*private, install(), Path(__file__).with_name("peer_worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=_without_ros(),
        )

    def start(self, clip):
        self._clip = clip
        self._mode = "stills" if clip.stills else "video"

    def run(self, frames, first):
        path = Path(self._scratch.name, "frames.npy")
        np.save(path, np.array([np.dstack([f] * 3) if f.ndim == 2 else f for f in frames]))
        print(self._mode, self._clip.faces, path, file=self._process.stdin, flush=True)
        self._mode = "more"
        if not self._process.stdout.readline():
            sys.exit("The peer did not start. It needs `unshare --net`.")
        height, width = frames[0].shape[:2]
        focal = self._clip.camera.fx if self._clip.camera else width
        with np.load(f"{path}.npz") as answer:
            for landmarks, cpu_s in zip(answer["landmarks"], answer["cpu_s"], strict=True):
                if np.isnan(landmarks[0, 0]):
                    yield Result(cpu_s)
                    continue
                points = landmarks * (width, height, width)
                x, y, z = ((points[RIGID] - (width / 2, height / 2, 0)) / focal).T
                lifted = np.c_[x, y, np.ones_like(z)] * (1 + z[:, None])
                pose = fit_similarity(self._canonical, lifted)[1]
                yield Result(cpu_s, pose.rotation, pixels=points[:, :2] - 0.5, networked=True)

    def close(self):
        self._process.communicate()
        self._scratch.cleanup()
