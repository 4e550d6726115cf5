"""Runs the suite while people come and go, and shows whether anything grows."""

import sys
from functools import partial

import psutil
from tf2_msgs.msg import TFMessage

from benchmarks.cpu_share import RESULTS
from benchmarks.rig import Rig
from benchmarks.scenes import coming_and_going, options, spin_for

SAMPLES = 10
# The allocator's own unevenness, after the first samples have filled every cache.
MEMORY_SLACK_MB = 5


def main():
    chosen = options(__doc__, seconds=20 * 60)
    with Rig() as rig:
        process = psutil.Process(
            rig.run("--source", chosen.source or coming_and_going(), "--loop").pid
        )
        frames, ids, counts, rows = set(), set(), dict.fromkeys(RESULTS, 0), []

        def count(topic, message):
            counts[topic] += 1
            if topic == "head_poses":
                ids.update(face.id for face in message.faces)

        def name_frames(message):
            frames.update(each.child_frame_id for each in message.transforms)

        for topic, kind in RESULTS.items():
            rig.node.create_subscription(kind, topic, partial(count, topic), 10)
        rig.node.create_subscription(TFMessage, "/tf", name_frames, 100)
        rig.until(lambda: all(counts.values()))
        print("minutes  frames    ids      MB  threads  files  topics  TF names")
        for sample in range(1, SAMPLES + 1):
            spin_for(rig, chosen.seconds / SAMPLES)
            topics = len(rig.node.get_topic_names_and_types())
            memory_mb = process.memory_info().rss / 1e6
            rows.append((memory_mb, process.num_threads(), process.num_fds(), topics, len(frames)))
            minutes = sample * chosen.seconds / SAMPLES / 60
            print(f"{minutes:7.1f} {counts['head_poses']:7} {len(ids):6}", end=" ")
            print("{:7.1f} {:8} {:6} {:7} {:9}".format(*rows[-1]), flush=True)

    early, late = (map(max, zip(*part, strict=True)) for part in (rows[:4], rows[-4:]))
    # A looping video is closed and opened again, so one file may come and go.
    slack = {"memory": MEMORY_SLACK_MB, "threads": 0, "files": 1, "topics": 0, "TF names": 0}
    grown = [name for name, a, b in zip(slack, early, late, strict=True) if b > a + slack[name]]
    print(f"grown: {', '.join(grown)}" if grown else "flat")
    sys.exit(bool(grown))


if __name__ == "__main__":
    main()
