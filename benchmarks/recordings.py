"""Bags of every kind, written as a robot would record them. The tests use these too."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from rosbags import rosbag1, rosbag2

from face_tracking_ros.media.bags.bag import TF_MESSAGE, typestore

EPOCH_NS = 1_700_000_000_000_000_000
PERIOD_NS = 40_000_000
LATENCY_NS = 3_000_000


class Messages:
    """Builds standard messages for ROS 2 or ROS 1."""

    def __init__(self, ros1=False):
        self.ros1 = ros1

    def make(self, name, /, **fields):
        package, _, kind = name.partition("/")
        return typestore(self.ros1).types[f"{package}/msg/{kind}"](**fields)

    def header(self, stamp_ns=0, frame_id="camera"):
        sec, nanosec = divmod(stamp_ns, 10**9)
        stamp = self.make("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
        extra = {"seq": 0} if self.ros1 else {}
        return self.make("std_msgs/Header", stamp=stamp, frame_id=frame_id, **extra)

    def image(self, pixels, header=None, **changes):
        fields = {
            "height": pixels.shape[0],
            "width": pixels.shape[1],
            "encoding": "bgr8" if pixels.ndim == 3 else "mono8",
            "is_bigendian": 0,
            "step": pixels[0].nbytes,
            "data": np.frombuffer(pixels.tobytes(), np.uint8),
        }
        return self.make("sensor_msgs/Image", header=header or self.header(), **fields | changes)

    def compressed(self, pixels, header=None, kind="jpg", **changes):
        fields = {"format": kind, "data": cv2.imencode(f".{kind}", pixels)[1].ravel(), **changes}
        return self.make("sensor_msgs/CompressedImage", header=header or self.header(), **fields)

    def camera_info(self, camera, header=None, roi=(0, 0, 0, 0), binning=0, **changes):
        matrices = {
            "d": np.array(camera.distortion, float),
            "k": camera.matrix.ravel(),
            "r": np.eye(3).ravel(),
            "p": np.c_[camera.matrix, np.zeros(3)].ravel(),
        } | changes
        region = dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))
        return self.make(
            "sensor_msgs/CameraInfo",
            header=header or self.header(),
            height=camera.height,
            width=camera.width,
            distortion_model=camera.lens,
            binning_x=binning,
            binning_y=binning,
            roi=self.make("sensor_msgs/RegionOfInterest", do_rectify=False, **region),
            **{name.upper() if self.ros1 else name: value for name, value in matrices.items()},
        )

    def tf(self, parent, child, pose, stamp_ns=0):
        move = dict(zip("xyz", pose.translation, strict=True))
        turn = dict(zip("xyzw", pose.quaternion, strict=True))
        transform = self.make(
            "geometry_msgs/Transform",
            translation=self.make("geometry_msgs/Vector3", **move),
            rotation=self.make("geometry_msgs/Quaternion", **turn),
        )
        stamped = self.make(
            "geometry_msgs/TransformStamped",
            header=self.header(stamp_ns, parent),
            child_frame_id=child,
            transform=transform,
        )
        return typestore(self.ros1).types[TF_MESSAGE](transforms=[stamped])


def camera_messages(images, kind="raw", camera=None, ros1=False, period_ns=PERIOD_NS, name="/cam"):
    """Yield (topic, log time, message) for images that are raw, jpg or png."""
    messages = Messages(ros1)
    for index, image in enumerate(images):
        stamp_ns = EPOCH_NS + index * period_ns
        header, logged_ns = messages.header(stamp_ns), stamp_ns + LATENCY_NS
        if kind == "raw":
            yield f"{name}/image_raw", logged_ns, messages.image(image, header)
        else:
            yield (
                f"{name}/image_raw/compressed",
                logged_ns,
                messages.compressed(image, header, kind),
            )
        if camera:
            yield f"{name}/camera_info", logged_ns + 1, messages.camera_info(camera, header)


def write_bag(path, messages, storage="mcap", compression=""):
    """Write a bag in mcap, sqlite3 or ros1 storage, and return its path.

    ROS 2 is compressed by file, message or storage; ROS 1 with bz2 or lz4.
    """
    ros1 = storage == "ros1"
    types = typestore(ros1)
    if ros1:
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression.upper()])
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression.upper()]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    serialize = types.serialize_ros1 if ros1 else types.serialize_cdr
    connections = {}
    with writer:
        for topic, logged_ns, message in messages:
            if topic not in connections:
                kind = message.__msgtype__
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            connection = connections[topic]
            damaged = isinstance(message, bytes)
            data = message if damaged else serialize(message, connection.msgtype)
            writer.write(connection, logged_ns, data)
    return Path(path)


def write_video(path, images, stamps_ms=None, codec="ffv1", layout="bgr0", rotation=0, **options):
    """Write a video, by default without loss and at the rate of the bags, and return its path."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 10**9 // PERIOD_NS)
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = layout, Fraction(1, 1000), 1
        if rotation:
            stream.set_display_rotation(rotation)
        for index, image in enumerate(images):
            if not index:
                encoder.height, encoder.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(image, "bgr24" if image.ndim == 3 else "gray")
            frame.pts = stamps_ms[index] if stamps_ms else index * PERIOD_NS // 10**6
            frame.time_base = Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return Path(path)
