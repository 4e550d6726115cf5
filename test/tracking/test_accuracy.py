"""The peer's figures here are MediaPipe Face Mesh 0.10.21's, from `make benchmark`."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import clips, scoring
from benchmarks.contenders import Ours

PEER_ERRORS = {
    "far_002": 3.4,
    "fast_004": 2.1,
    "free_005": 1.5,
    "free_025": 2.3,
    "light_042": 1.6,
    "occlusion_006": 1.7,
    "smile_030": 0.8,
    "wide_001": 4.1,
    "wide_008": 3.9,
}


def run(clip, **settings):
    return clips.race([Ours("", **settings)], clip)[""]


@pytest.mark.parametrize("estimator", ["cca", "kcca"])
def test_rendered_clips_have_half_the_peers_error_and_an_honest_covariance(data, estimator):
    errors, distances = [], []
    for name, peer_error in PEER_ERRORS.items():
        clip = clips.rendered(data, name)
        results = run(clip, estimator=estimator)
        errors.append(scoring.error(results, clip.truth))
        distances.append(scoring.squared_distances(results, clip.truth))
        assert errors[-1] < peer_error, name
        assert scoring.held(results, clip.truth) >= 0.97, name
        assert np.nanmean(np.abs(scoring.errors(results, clip.truth, False)), 0).max() < 7, name
        assert scoring.position_error(results, clip.truth) < 0.05, name
        assert np.mean([result.networked for result in results]) < 0.12, name
        assert {result.face.id for result in results if result.face} == {0}, name
    assert np.mean(errors) < np.mean(list(PEER_ERRORS.values())) / 2
    assert (np.concatenate(distances) < 7.815).mean(axis=0).min() > 0.9


@pytest.mark.parametrize("name", ["candide3", "candide3_extended", "candide3_reordered"])
def test_real_candide_meshes_track(data, name):
    clip = clips.rendered(data, "free_025")
    results = run(clip, mesh=data / "candide" / f"{name}.wfm")
    assert scoring.held(results, clip.truth) >= 0.97
    assert scoring.error(results, clip.truth) < PEER_ERRORS["free_025"]


def test_tracking_starts_on_a_turned_face(data):
    clip = clips.rendered(data, "wide_008").part(slice(115, None))
    assert abs(clip.truth[0].head_angles_deg[0]) > 50
    assert scoring.held(run(clip), clip.truth) >= 0.97


@pytest.mark.parametrize("estimator", ["cca", "kcca"])
@pytest.mark.parametrize(("name", "peer_jitter"), [("cap12_edit", 0.21), ("franck", 0.14)])
def test_real_video_is_tracked_with_half_the_peers_jitter(data, estimator, name, peer_jitter):
    whole = clips.video(data / "video" / f"{name}.mp4")
    clip = replace(whole, frames=lambda: itertools.islice(whole.frames(), 1500))
    results = run(clip, estimator=estimator)
    assert scoring.found(results) >= 0.98
    assert max(result.count for result in results) == 1
    assert scoring.jitter(results) < peer_jitter / 2


def test_titles_and_the_back_of_a_head_have_no_pose(data):
    def seen(name):
        return [result.count for result in run(clips.video(data / "video" / name))]

    assert not any(seen("no_face.mp4"))
    assert seen("face_noface.mov") == [1] * 72 + [0] * 97
    turning = seen("full_turn.mp4")
    assert all(turning[:200] + turning[618:])
    assert not any(turning[240:570])


def test_photos_beat_the_peer_on_pointing_04(data):
    clip = clips.pointing(data)
    results = run(clip)
    yaw, pitch, _ = np.nanmean(np.abs(scoring.errors(results, clip.truth, False)), axis=0)
    assert scoring.found(results) >= 0.97
    assert yaw < 9.2
    assert pitch < 11.2
