"""Time from `face-tracking run` to the first pose in another process, and from a signal to exit."""

import signal
import statistics
import time

from face_tracking_ros.msg import HeadPoseArray

from benchmarks.rig import Rig
from benchmarks.scenes import one_person, options


def start_and_end_s(source, number):
    with Rig() as rig:
        poses = rig.record(HeadPoseArray, "head_poses")
        began_s = time.monotonic()
        process = rig.run("--source", source, "--loop")
        rig.until(lambda: any(each.faces for each in poses))
        found_s = time.monotonic()
        process.stop(number)
        return found_s - began_s, time.monotonic() - found_s


def main():
    source = options(__doc__, seconds=0).source or one_person()
    start_and_end_s(source, signal.SIGINT)  # fills the caches
    runs = [start_and_end_s(source, number) for number in [signal.SIGINT, signal.SIGTERM] * 3]
    names = ("run to first pose", "signal to exit")
    for name, times_s in zip(names, zip(*runs, strict=True), strict=True):
        median_s = statistics.median(times_s)
        print(f"{name:18} median {median_s:.2f} s, worst {max(times_s):.2f} s (target 2 s)")


if __name__ == "__main__":
    main()
