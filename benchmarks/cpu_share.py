"""The share of a core that the suite takes in one process, at 640x480 and 30 Hz."""

import time

from face_tracking_ros.msg import ExpressionArray, HeadGazeArray, HeadPoseArray

from benchmarks.rig import Rig
from benchmarks.scenes import cpu_s, one_person, options, spin_for

RESULTS = {"head_poses": HeadPoseArray, "expressions": ExpressionArray, "head_gazes": HeadGazeArray}


def share(layout, seconds):
    """Return the last process's share, with a subscriber to each result so that none is idle."""
    with Rig() as rig:
        processes = [rig.run(*flags) for flags in layout]
        results = [rig.record(kind, topic) for topic, kind in RESULTS.items()]
        rig.until(lambda: all(len(each) > 30 for each in results))
        frames, before_s, began_s = len(results[0]), cpu_s(processes[-1]), time.monotonic()
        spin_for(rig, seconds)
        elapsed_s = time.monotonic() - began_s
        rate_hz = (len(results[0]) - frames) / elapsed_s
        return (cpu_s(processes[-1]) - before_s) / elapsed_s, rate_hz


def main():
    chosen = options(__doc__, seconds=30)
    played = "--source", chosen.source or one_person(), "--loop"
    layouts = {
        "video decoded in the process (target 15%)": [played],
        "images from another process": [(*played, "--nodes", "camera"), ("--source", "image_raw")],
    }
    for name, layout in layouts.items():
        used, rate_hz = share(layout, chosen.seconds)
        print(f"whole suite, {name:42} {used:5.1%} of a core at {rate_hz:.1f} Hz")


if __name__ == "__main__":
    main()
