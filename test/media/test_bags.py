import shutil
import sqlite3
import struct

import numpy as np
import pytest
from mcap.writer import CompressionType, IndexType, Writer

from benchmarks.recordings import EPOCH_NS, PERIOD_NS, Messages, camera_messages, write_bag
from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.bags.bag import typestore
from face_tracking_ros.media.frame import Skipped
from face_tracking_ros.media.sources import open_source

CAMERA = Camera(160, 120, 150.0, 150.0, 80.0, 60.0)
KINDS = [(storage, by) for storage in ("mcap", "sqlite3") for by in ("", "file", "message")]
KINDS += [("mcap", "storage"), ("ros1", ""), ("ros1", "lz4")]


def bag_of(folder, images, storage="mcap", compression=""):
    messages = camera_messages(images, camera=CAMERA, ros1=storage == "ros1")
    return write_bag(
        folder / ("b.bag" if storage == "ros1" else "b"), messages, storage, compression
    )


def data_file(bag):
    return bag if bag.is_file() else next(bag.glob("b*"))


def read(path, **options):
    with open_source(path, **options) as source:
        return list(source), source


def assert_frames_match(frames, images):
    for frame in frames:
        assert np.array_equal(frame.image, images[(frame.stamp_ns - EPOCH_NS) // PERIOD_NS])
        assert (frame.camera, frame.frame_id) == (CAMERA, "camera")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("kind", [*KINDS, ("ros1", "bz2")], ids="-".join)
def test_every_kind_of_bag_gives_every_frame_and_so_does_its_bare_file(tmp_path, noise, kind):
    bag = bag_of(tmp_path, noise[:5], *kind)
    odd_name = shutil.copy(data_file(bag), tmp_path / f"50% #1?{data_file(bag).name}")
    before = contents(tmp_path)
    for path in (bag, odd_name):
        frames, source = read(path)
        assert [frame.index for frame in frames] == [0, 1, 2, 3, 4]
        assert (source.count, source.fps, source.notes) == (5, 25, [])
        assert_frames_match(frames, noise)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("kind", KINDS, ids="-".join)
def test_a_bag_cut_short_gives_what_precedes_the_cut_and_says_where(tmp_path, noise, kind):
    bag = bag_of(tmp_path, noise, *kind)
    data = data_file(bag).read_bytes()
    data_file(bag).write_bytes(data[: len(data) // 2])
    frames, source = read(bag)
    assert 25 <= len(frames) <= 30
    assert_frames_match(frames, noise)
    (note,) = source.notes
    ended_s = float(note.partition("is cut short: it ends at time ")[2])
    assert ended_s == pytest.approx(frames[-1].stamp_s, abs=0.1)
    assert source.missing == (0 if bag.is_file() else 60 - len(frames))


def test_the_chunk_that_a_ros1_recorder_never_closed_is_read(tmp_path, noise):
    data = bytearray(bag_of(tmp_path, noise[:5], "ros1").read_bytes())
    struct.pack_into("<Q", data, data.index(b"index_pos=") + 10, 0)
    header_at = 13 + 4096
    struct.pack_into("<I", data, header_at + 4 + struct.unpack_from("<I", data, header_at)[0], 0)
    (tmp_path / "b.bag.active").write_bytes(data[:-20_000])
    frames, source = read(tmp_path / "b.bag.active")
    assert len(frames) == 4 and "cut short" in source.notes[0]


def test_messages_left_in_the_log_of_sqlite_are_read_and_the_log_is_untouched(tmp_path, noise):
    file = data_file(bag_of(tmp_path, noise[:3], "sqlite3"))
    recorder = sqlite3.connect(file, isolation_level=None)
    recorder.execute("PRAGMA journal_mode = WAL")
    recorder.execute("INSERT INTO messages SELECT id + 6, topic_id, timestamp, data FROM messages")
    crashed = shutil.copytree(file.parent, tmp_path / "crashed")
    recorder.close()
    before = contents(crashed)
    assert len(read(crashed)[0]) == 6
    assert contents(crashed) == before


def write_with_foxglove(path, images, ros1=False, **options):
    types = typestore(ros1)
    with path.open("wb") as file:
        writer, channels = Writer(file, **options), {}
        writer.start("ros1" if ros1 else "ros2")
        for topic, logged_ns, message in camera_messages(images, camera=CAMERA, ros1=ros1):
            kind = message.__msgtype__
            if topic not in channels:
                name = kind.replace("/msg", "") if ros1 else kind
                schema = writer.register_schema(name, "ros1msg" if ros1 else "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "ros1" if ros1 else "cdr", schema)
            data = (types.serialize_ros1 if ros1 else types.serialize_cdr)(message, kind)
            writer.add_message(channels[topic], logged_ns, bytes(data), logged_ns)
        writer.finish()
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"compression": CompressionType.LZ4},
        {"use_chunking": False},
        {"index_types": IndexType.CHUNK},
        {"ros1": True},
    ],
    ids=str,
)
def test_files_from_the_reference_mcap_writer_open(tmp_path, noise, options):
    frames, source = read(write_with_foxglove(tmp_path / "f.mcap", noise[:5], **options))
    assert (len(frames), source.notes) == (5, [])
    assert_frames_match(frames, noise)


@pytest.mark.parametrize("place", [0.05, 0.5])
def test_reading_goes_on_past_a_chunk_that_fails_its_checksum(tmp_path, noise, place):
    path = write_with_foxglove(tmp_path / "f.mcap", noise)
    data = bytearray(path.read_bytes())
    data[int(len(data) * place)] ^= 0xFF
    path.write_bytes(data)
    frames, source = read(path)
    assert_frames_match(frames, noise)
    assert len(frames) + source.missing == 60 and 0 < source.missing < 20
    assert len(source.notes) == 1 and "damaged part" in source.notes[0]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
def test_random_damage_gives_frames_or_an_input_error(tmp_path, noise, storage):
    path = data_file(bag_of(tmp_path, [image[:8, :8] for image in noise[:6]], storage))
    whole, random, opened = np.fromfile(path, np.uint8), np.random.default_rng(1), 0
    for _ in range(60):
        data = whole[: random.choice([len(whole), random.integers(1, len(whole))])].copy()
        data[random.integers(0, len(data), 8)] = random.integers(0, 256, 8)
        data.tofile(path)
        try:
            opened += bool(read(path)[0])
        except InputError as error:
            assert "\n" not in str(error)
    assert opened > 10


@pytest.mark.parametrize("compression", ["", "file"])
def test_a_split_bag_is_read_in_order_though_its_last_file_is_empty(tmp_path, noise, compression):
    messages = list(camera_messages(noise[:11], camera=CAMERA))
    (tmp_path / "run").mkdir()
    for part in range(11):
        bag = write_bag(tmp_path / f"b{part}", messages[2 * part :][:2], "mcap", compression)
        data_file(bag).rename(tmp_path / "run" / data_file(bag).name.replace("b", "run_"))
    (tmp_path / "run/run_11.mcap").touch()
    frames, source = read(tmp_path / "run")
    assert [frame.stamp_ns for frame in frames] == [EPOCH_NS + n * PERIOD_NS for n in range(11)]
    assert source.notes == ["run_11.mcap is cut short: it ends before any message"]


def test_corrupt_frames_are_skipped_by_cause_and_keep_their_place(tmp_path, noise):
    messages = list(camera_messages(noise[:5], "jpg"))
    messages[1][2].data = messages[1][2].data[:2000]
    messages[3] = (*messages[3][:2], b"\0\1\0\0junk")
    items, _ = read(write_bag(tmp_path / "b", messages))
    skipped = {item.index: item.cause for item in items if isinstance(item, Skipped)}
    assert skipped == {1: "corrupt image", 3: "corrupt message"} and items[4].index == 4


def test_several_cameras_are_listed_and_each_has_its_own_calibration(tmp_path, noise):
    messages = [
        *camera_messages(noise[:2], name="/left", camera=CAMERA),
        *camera_messages(noise[:3], "jpg", name="/right"),
    ]
    bag = write_bag(tmp_path / "b", messages)
    with pytest.raises(InputError, match=r"--topic: /left/image_raw \(2 frames\), /right/"):
        read(bag)
    with pytest.raises(InputError, match="no images on /middle"):
        read(bag, topic="/middle")
    assert [frame.camera for frame in read(bag, topic="left/image_raw")[0]] == [CAMERA] * 2
    assert [frame.camera for frame in read(bag, topic="/right/image_raw")[0]] == [None] * 3


def test_depth_is_no_candidate_and_a_late_camera_info_holds_from_the_start(tmp_path, noise):
    make = Messages()
    messages = [
        ("/depth/image", EPOCH_NS, make.image(np.zeros((4, 4), np.uint16), encoding="16UC1")),
        *camera_messages(noise[:3]),
        ("/cam/camera_info", EPOCH_NS + 10**10, make.camera_info(CAMERA)),
    ]
    assert_frames_match(read(write_bag(tmp_path / "b", messages))[0], noise)


@pytest.mark.parametrize(
    ("stamps_ms", "expected_ms"),
    [
        ([0, 0, 0, 0], [5000, 5040, 5080, 5120]),
        ([0, 40, 80, 120], None),
        ([900, 940, 100, 140], None),
        ([7, 7, 7, 7], None),
        ([1, 41, 10**12, 10**12 + 40], None),
    ],
    ids=["none", "simulated", "looped", "stuck", "clock set"],
)
def test_elapsed_time_runs_on_whatever_the_stamps_do(tmp_path, picture, stamps_ms, expected_ms):
    make = Messages()
    messages = [
        ("/image", 5 * 10**9 + index * PERIOD_NS, make.image(picture, make.header(ms * 10**6)))
        for index, ms in enumerate(stamps_ms)
    ]
    frames, _ = read(write_bag(tmp_path / "b", messages))
    assert [frame.stamp_ns // 10**6 for frame in frames] == (expected_ms or stamps_ms)
    assert [frame.elapsed_s for frame in frames] == [0, 0.04, 0.08, 0.12]


def test_a_bag_from_a_real_robot_opens(data):
    frames, source = read(data / "ros/aruco_images.bag")
    assert len(frames) == source.count > 0 and frames[0].camera.calibrated
