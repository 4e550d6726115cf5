import errno

import pytest

from face_tracking_ros.atomic import atomic_path
from face_tracking_ros.errors import FaceTrackingError


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    with atomic_path(tmp_path / "new/a.txt") as partial:
        partial.write_text("whole")
        assert not (tmp_path / "new/a.txt").exists()
    assert [file.read_text() for file in (tmp_path / "new").iterdir()] == ["whole"]


def test_a_full_disk_keeps_the_old_file_and_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    refused = pytest.raises(FaceTrackingError, match=r"a\.txt: No space")
    with refused, atomic_path(tmp_path / "a.txt") as partial:
        partial.write_text("ha")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
