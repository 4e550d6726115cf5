"""The floor under the latency: DDS alone, with no node of ours, at about 30 Hz."""

import sys
import time

import numpy as np
from sensor_msgs.msg import Image

from benchmarks.rig import ImageFeed, Rig
from benchmarks.scenes import cpu_s, median_and_p99, options
from face_tracking_ros.media.image_messages import stamp_ns

# Answers each image with its header alone, as a tracker that took no time would.
ECHO = """
import sys, rclpy
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("echo", namespace=sys.argv[1])
answers = node.create_publisher(Image, "answer", 10)
node.create_subscription(Image, "image_raw", lambda m: answers.publish(Image(header=m.header)), 1)
try:
    rclpy.spin(node)
except BaseException:
    node.destroy_node()
    rclpy.try_shutdown()
"""
SIZES = [(1, 1), (320, 240), (640, 480), (1280, 720), (1920, 1080)]


def main():
    seconds = options(__doc__, seconds=5).seconds
    with Rig() as rig, ImageFeed(rig) as feed:
        echo, found = rig.spawn(sys.executable, "-c", ECHO, rig.namespace), []

        def arrived(answer):
            found.append((time.time_ns() - stamp_ns(answer.header)) / 1e6)

        def send(image, frames):
            # One at a time, so that no answer waits while this program sends the next image.
            found.clear()
            while (count := len(found)) < frames:
                rig.until(lambda count=count: len(found) > count, lambda: feed.send(image), 2)
                time.sleep(1 / 30)

        rig.node.create_subscription(Image, "answer", arrived, 10)
        for width, height in SIZES:
            image = np.zeros((height, width, 3), np.uint8)
            send(image, 10)
            before_s = cpu_s(echo)
            send(image, 30 * seconds)
            cost_ms = 1e3 * (cpu_s(echo) - before_s) / len(found)
            size = f"{width}x{height}"
            print(f"{size:>9} there, a header back: {median_and_p99(found)}", end="")
            print(f"  receiver's CPU {cost_ms:.2f} ms a frame")


if __name__ == "__main__":
    main()
