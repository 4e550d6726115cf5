import os
from pathlib import Path
from unittest.mock import patch

import pytest

from face_tracking_ros.ros.environment import prepare_ros

RANGE, PROFILE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"


def prepared(given, **options):
    with patch.dict(os.environ, given, clear=True):
        prepare_ros(**options)
        return {name: Path(value).name for name, value in os.environ.items()}


@pytest.mark.parametrize(
    ("given", "added"),
    [
        ({}, {RANGE: "LOCALHOST", PROFILE: "loopback.xml"}),
        ({"ROS_DISTRO": "humble"}, {"ROS_LOCALHOST_ONLY": "1", PROFILE: "loopback.xml"}),
        ({RANGE: "SUBNET"}, {PROFILE: "network.xml"}),
        ({"ROS_LOCALHOST_ONLY": "0"}, {PROFILE: "network.xml"}),
        ({RANGE: "LOCALHOST", "ROS_STATIC_PEERS": "127.0.0.2"}, {PROFILE: "network.xml"}),
        ({PROFILE: "mine.xml"}, {RANGE: "LOCALHOST"}),
    ],
)
def test_traffic_stays_on_this_machine_unless_the_user_says_otherwise(given, added):
    assert prepared(given) == given | added


def test_the_demo_stays_on_loopback_whatever_the_environment_says():
    given = {RANGE: "SUBNET", "ROS_DISCOVERY_SERVER": "127.0.0.2", PROFILE: "mine.xml"}
    assert prepared(given, loopback=True) == {RANGE: "LOCALHOST", PROFILE: "loopback.xml"}


def test_the_large_segment_is_not_asked_of_a_full_shared_memory(capsys):
    with patch("shutil.disk_usage") as usage:
        usage.return_value.free = 30 << 20
        assert prepared({}) == {RANGE: "LOCALHOST"}
    assert "/dev/shm" in capsys.readouterr().err
