"""The API's memory over fifty thousand frames, in which a thousand people arrive.

It has a process to itself, since what the other benchmarks import would count too.
"""

import resource

import cv2
import numpy as np
import psutil

from benchmarks.clips import DATA, require_data
from face_tracking_ros.tracking import Tracker


def main():
    files = sorted((require_data(DATA) / "london").glob("*_03.jpg"))
    tracker, ids = Tracker(), set()
    for arrival in range(1000):
        portrait = cv2.resize(cv2.imread(str(files[arrival % len(files)])), (480, 480))
        for step in range(50):
            shift = np.array([[1.0, 0, 40 + arrival % 40 + step], [0, 1, 0]])
            image = cv2.warpAffine(portrait * (step < 45), shift, (640, 480))
            ids |= {face.id for face in tracker.update(image, (50 * arrival + step) / 30)}
        if arrival + 1 in (50, 250, 500, 750, 1000):
            print(f"{arrival + 1:4} arrivals: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(f"peak {peak_mb:.0f} MB (target 250), {len(ids)} ids")


if __name__ == "__main__":
    main()
