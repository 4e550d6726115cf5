import numpy as np
import pytest

from face_tracking_ros.interaction.gestures import GestureDetector


def detect(movement, rate_hz=30, length_s=8):
    times = np.arange(0, length_s, 1 / rate_hz)
    yaw, pitch = np.random.default_rng(0).normal([[25], [-10]], 0.2, (2, len(times)))
    moved_yaw, moved_pitch = movement(times)
    found = map(GestureDetector().update, times, yaw + moved_yaw, pitch + moved_pitch)
    return list(filter(None, found))


def swing(times, swing_deg, hz, cycles, start_s=2):
    return swing_deg / 2 * (1 - np.cos(2 * np.pi * np.clip((times - start_s) * hz, 0, cycles)))


@pytest.mark.parametrize("rate_hz", [10, 30, 60])
@pytest.mark.parametrize(("hz", "cycles"), [(1, 2), (2, 2), (3, 8)])
def test_a_nod_or_shake_is_reported_once_at_any_frame_rate(rate_hz, hz, cycles):
    (nod,) = detect(lambda t: (0, swing(t, 10, hz, cycles)), rate_hz)
    (shake,) = detect(lambda t: (swing(t, -20, hz, cycles), swing(t, 3, hz, cycles)), rate_hz)
    assert (nod.kind, shake.kind) == ("nod", "shake")
    assert nod.start_s == pytest.approx(2, abs=0.3) and nod.end_s < 2 + 1.7 / hz
    assert 6 < nod.amplitude_deg < 11


def test_two_nods_with_a_pause_are_two():
    assert len(detect(lambda t: (0, swing(t, 10, 2, 2) + swing(t, 10, 2, 2, start_s=5)))) == 2


@pytest.mark.parametrize(
    "movement",
    [
        lambda t: (0, 0),
        lambda t: (swing(t, 40, 1, 1), 0),
        lambda t: (swing(t, 60, 0.4, 3, start_s=0), 0),
        lambda t: (0, swing(t, 2.5, 3, 12)),
        lambda t: (10 * np.sin(9 * t), 10 * np.cos(9 * t)),
        lambda t: (30 * (t // 1.5 % 2), 0),
        lambda t: (np.interp(t, [2, 2.4, 2.7, 3.1], [0, 25, 17, 45]), 0),
    ],
    ids=[
        "still",
        "a glance",
        "looking around",
        "speech",
        "circles",
        "between two people",
        "a faltering turn",
    ],
)
def test_other_movements_are_no_gesture(movement):
    assert detect(movement) == []


def test_strokes_are_not_joined_across_a_jump_in_time():
    detector = GestureDetector()
    assert not any(detector.update(n % 3 / 10, 0, 10 * (n % 2)) for n in range(30))
