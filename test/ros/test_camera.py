"""The camera node, with sources that fail and come back."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

import cv2
import pytest
from face_tracking_ros.msg import HeadPoseArray
from rcl_interfaces.msg import Log
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo

from benchmarks.recordings import EPOCH_NS, LATENCY_NS, camera_messages, write_bag
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.image_messages import stamp_ns

# There is no camera on a test machine. This one is plugged in while a file exists.
USB_CAMERA = """
    import os, time, cv2, numpy

    class Capture:
        def __init__(self, *_):
            with open(os.environ["PLUG"] + ".tries", "a") as tries:
                print(time.monotonic(), file=tries)
        def isOpened(self): return os.path.exists(os.environ["PLUG"])
        def read(self):
            time.sleep(1 / 30)
            return self.isOpened(), numpy.zeros((48, 64, 3), "uint8")
        def get(self, _): return 30
        def release(self): pass

    cv2.VideoCapture = Capture
"""


@pytest.fixture
def stream(portrait):
    """An MJPEG camera on loopback, which sends while `server.sending` is set."""
    jpeg = cv2.imencode(".jpg", portrait)[1].tobytes()
    part = b"--x\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=x")
            self.end_headers()
            while not over.wait(1 / 30):
                if server.sending:
                    self.wfile.write(part + jpeg + b"\r\n")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.sending, server.requests, server.handle_error = True, 0, lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        over.set()
        server.shutdown()


def test_a_stream_that_stalls_is_reopened_and_its_password_is_never_shown(ros, stream):
    url = f"http://admin:hunter2@127.0.0.1:{stream.server_port}/video?token=hunter2"
    logged = ros.record(Log, "/rosout")
    process = ros.run("--source", url, "--nodes", "camera")
    infos = ros.record(CameraInfo, "camera_info")
    ros.until(lambda: infos)
    assert (infos[0].width, infos[0].k[0]) == (640, 0)
    assert ros.set("camera", stall_timeout_s=1).successful

    stream.sending, requests = False, stream.requests
    report = ros.diagnosis("camera", lambda report: "sent no frame" in report["message"])
    ros.until(lambda: stream.requests > requests)
    infos.clear()
    stream.sending = True
    ros.until(lambda: len(infos) > 5)
    assert "127.0.0.1" in report["source"] and "sent no frame" in process.log
    assert "hunter2" not in f"{report} {logged} {process.log} {ros.get('camera', 'source')}"

    stream.sending = False
    assert process.stop() == 0 and "Traceback" not in process.log


def test_a_camera_that_is_unplugged_is_reopened_with_back_off(ros, patched, tmp_path):
    plug, tries = tmp_path / "plug", tmp_path / "plug.tries"
    plug.touch()
    flags = ("--source", "/dev/null", "--nodes", "camera")
    ros.run(*flags, command=patched(USB_CAMERA), environment={"PLUG": str(plug)})
    infos = ros.record(CameraInfo, "camera_info")
    ros.until(lambda: infos)

    plug.unlink()
    assert ros.diagnosis("camera", lambda report: "trying again" in report["message"])["level"] == 1
    ros.until(lambda: len(tries.read_text().split()) >= 4)
    infos.clear()
    plug.touch()
    ros.until(lambda: len(infos) > 5)
    waits_s = [b - a for a, b in pairwise(map(float, tries.read_text().split()[1:]))]
    assert waits_s[0] >= 0.5 and waits_s[1] >= 1


def test_a_bag_plays_with_its_own_stamps_and_clock_and_loops_cleanly(ros, animation, tmp_path):
    images = [animation.image(yaw_deg=step) for step in range(12)]
    camera = Camera(640, 480, 700.0, 700.0, 320.0, 240.0)
    bag = write_bag(tmp_path / "bag", camera_messages(images, "jpg", camera))
    process = ros.run("--source", bag, "--loop", parameters={"use_sim_time": True})
    poses, clock = ros.record(HeadPoseArray, "head_poses"), ros.record(Clock, "/clock")

    def after_jumps():
        return [b for a, b in pairwise(poses) if stamp_ns(b.header) < stamp_ns(a.header)]

    ros.until(lambda: len(after_jumps()) >= 3 and len(clock) > 24)
    assert all(len(each.faces) == 1 and each.faces[0].slot == 0 for each in after_jumps())
    assert min(stamp_ns(each.header) for each in poses) == EPOCH_NS
    assert poses[-1].header.frame_id == "camera" and poses[-1].camera.k[0] == 700
    assert (
        min(each.clock.sec * 10**9 + each.clock.nanosec for each in clock) == EPOCH_NS + LATENCY_NS
    )
    assert ros.diagnosis("head_pose", lambda report: float(report["rate_hz"]) > 0)
    assert "Traceback" not in process.log and "dropped" not in process.log
