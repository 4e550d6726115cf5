"""Time from an image's stamp to its pose's arrival in another process, at 640x480 and 30 Hz.

The camera node stamps a frame when it is due, so the time includes handing the image over,
tracking, and sending the pose through DDS to this program.
"""

import time

from face_tracking_ros.msg import HeadPoseArray

from benchmarks.rig import Rig
from benchmarks.scenes import median_and_p99, one_person, options, spin_for
from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.ros.catalogue import USUAL_NODES

LAYOUTS = {
    "one process (target 3 ms, p99 10 ms)": [",".join(USUAL_NODES)],
    "across processes (target 8 ms, p99 20 ms)": ["camera", "head_pose"],
}


def latencies_ms(groups, source, seconds):
    with Rig() as rig:
        for nodes in groups:
            rig.run("--source", source, "--loop", "--nodes", nodes)
        found = []

        def arrived(heads):
            found.append((time.time_ns() - stamp_ns(heads.header)) / 1e6)

        rig.node.create_subscription(HeadPoseArray, "head_poses", arrived, 10)
        rig.until(lambda: len(found) > 30)
        found.clear()
        spin_for(rig, seconds)
        return found


def main():
    chosen = options(__doc__, seconds=30)
    for name, groups in LAYOUTS.items():
        found = latencies_ms(groups, chosen.source or one_person(), chosen.seconds)
        print(f"image to pose, {name:42} {median_and_p99(found)}  ({len(found)} frames)")


if __name__ == "__main__":
    main()
