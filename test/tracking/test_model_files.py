import shutil
import zipfile

import pytest

from face_tracking_ros.errors import ModelError
from face_tracking_ros.tracking.model_files import LANDMARKS, fetch_models


@pytest.fixture
def index(tmp_path, monkeypatch):
    """An empty folder that is pip's only source."""
    folder = tmp_path / "index"
    folder.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


def publish(index, files):
    with zipfile.ZipFile(index / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        info = "mediapipe-0.10.21.dist-info"
        wheel.writestr(
            f"{info}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any")
        for name, content in files.items():
            wheel.writestr(f"mediapipe/modules/{name}", content)


@pytest.fixture(scope="module")
def networks():
    return {file.name: file.read_bytes() for file in fetch_models().glob("*.tflite")}


def test_networks_are_fetched_once_through_pip(networks, index, tmp_path):
    publish(index, networks)
    folder = fetch_models(str(tmp_path / "my models"))
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == networks
    shutil.rmtree(index)
    assert fetch_models(str(folder)) == folder


def test_offline_the_message_says_what_to_put_where(index, tmp_path):
    with pytest.raises(ModelError, match=f"put .*{LANDMARKS} in {tmp_path}/models") as refusal:
        fetch_models(str(tmp_path / "models"))
    assert "\n" not in str(refusal.value)


def test_a_download_with_the_wrong_checksum_is_not_kept(networks, index, tmp_path):
    publish(index, networks | {LANDMARKS: b"something else"})
    with pytest.raises(ModelError, match=f"{LANDMARKS} has the wrong checksum"):
        fetch_models(str(tmp_path / "models"))
    assert not (tmp_path / "models" / LANDMARKS).exists()


def test_a_users_own_damaged_file_is_named_and_left_alone(tmp_path):
    (tmp_path / LANDMARKS).write_bytes(b"mine")
    with pytest.raises(ModelError, match="wrong checksum"):
        fetch_models(str(tmp_path))
    assert (tmp_path / LANDMARKS).read_bytes() == b"mine"
