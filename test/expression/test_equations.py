"""The paper's equations and our adaptation, against plain references."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from face_tracking_ros.expression.adaptation import Adaptation
from face_tracking_ros.expression.average import Average
from face_tracking_ros.expression.discriminant import Discriminant
from face_tracking_ros.expression.exemplars import Cues, Mixtures
from face_tracking_ros.expression.features import shared_observer
from face_tracking_ros.expression.gabor import STRIDE, GaborBank
from face_tracking_ros.expression.linear import log_sum_exp
from face_tracking_ros.expression.mllr import Translations
from face_tracking_ros.expression.model import load_model
from face_tracking_ros.expression.ratio import ratio_features
from face_tracking_ros.expression.reference import Reference
from face_tracking_ros.expression.speech import Speech
from face_tracking_ros.texture.chart import SIZE, built_in_chart


@pytest.mark.parametrize(("channel", "wavelength", "angle_deg"), [(1, 5, 30), (10, 8, 120)])
def test_gabor_magnitudes_are_those_of_a_direct_sum(channel, wavelength, angle_deg):
    image = np.random.default_rng(0).random((SIZE, SIZE), np.float32)
    y, x = np.indices(image.shape) - (STRIDE * np.array([9, 13]) + 1.5)[:, None, None]
    sigma, angle = wavelength / 2, np.radians(angle_deg)
    wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / wavelength)
    wavelet = np.exp(-(x * x + y * y) / (2 * sigma**2)) * wave / (2 * np.pi * sigma**2)
    expected = abs((wavelet * image).sum())
    assert GaborBank().magnitudes(image)[channel, 9, 13] == pytest.approx(expected, rel=1e-3)


def test_new_wrinkles_show_in_their_region_and_lost_ones_do_not():
    smooth = np.random.default_rng(0).normal(0, 0.01, (SIZE, SIZE)).astype(np.float32)
    creased = smooth.copy()
    creased[6:14, 30:66] += 0.2 * np.sin(2 * np.pi * np.arange(8) / 5)[:, None]
    smooth, creased = map(GaborBank().magnitudes, (smooth, creased))
    gained = ratio_features(creased, smooth)
    assert gained.shape == (11, 12)
    assert np.unravel_index(gained.argmax(), gained.shape) == (0, 3)  # the forehead, across
    assert ratio_features(smooth, creased).max() < 0.05 * gained.max()


def test_a_mirrored_face_has_the_same_vector(smile):
    mirrored = replace(
        smile,
        image=smile.image[:, ::-1].copy(),
        confidence=smile.confidence[:, ::-1].copy(),
        shape=smile.shape[built_in_chart().mirror] * (1, -1, 1),
    )
    a, b = (shared_observer().observe(texture).vector for texture in (smile, mirrored))
    assert a == pytest.approx(b, abs=0.03)


def test_mixtures_give_gaussian_densities_up_to_a_constant():
    random = np.random.default_rng(0)
    means, variances, x = random.random((1, 2, 3)), random.random((1, 2, 3)) + 0.1, random.random(3)
    density = sum(
        weight * multivariate_normal(mean, np.diag(variance)).pdf(x)
        for weight, mean, variance in zip((0.3, 0.7), means[0], variances[0], strict=True)
    )
    logs = Mixtures(np.log([[0.3, 0.7]]), means, 1 / variances).log_joint(x)
    assert log_sum_exp(logs)[0] == pytest.approx(np.log(density) + 1.5 * np.log(2 * np.pi))


@pytest.mark.parametrize("constrained", [False, True])
def test_mllr_moves_only_the_exemplar_that_owns_the_face(rest, smile, constrained):
    exemplars, observer = load_model().exemplars, shared_observer()
    cues = Cues.of(observer.observe(smile), Average.of(observer.observe(rest), 1.0, 0.0))
    translations = Translations(exemplars, constrained)
    for _ in range(300):
        translations.learn(cues, np.eye(5)[2])
    before, after = (exemplars.log_likelihoods(cues, t)[1] for t in (0.0, translations.free))
    assert after[2] > before[2] + 1
    assert np.delete(after, 2) == pytest.approx(np.delete(before, 2))
    applied = translations.applied.reshape(exemplars.people_mean.shape) - exemplars.people_mean
    axes = exemplars.people_axes
    projected = np.einsum("rda,rea,re->rd", axes, axes, applied)
    assert np.allclose(projected, applied, atol=1e-4) == constrained


def test_adaptation_finds_a_rest_that_the_reference_missed():
    random, means = np.random.default_rng(0), 3 * np.r_[np.zeros((1, 3)), np.eye(3)]
    trained = Discriminant(np.eye(3), means, np.full(3, 0.3), typical=3.0, sharpness=1.0)
    adaptation, wrong_rest = Adaptation(trained, 0.0, True), np.array([-1.3, 1.3, 0])
    labels = np.arange(200) % 4
    faces = means[labels] + random.normal(0, 0.7, (200, 3))

    def accuracy():
        adaptation.fit(wrong_rest, {}, 4)
        read = [adaptation.probabilities(face, 1.0).argmax() for face in faces[40:]]
        return np.mean(read == labels[40:])

    before = accuracy()
    adaptation.episodes.extend((face, 3.0) for face in faces[:40])
    assert accuracy() > before + 0.1


def test_a_doubtful_reference_gives_way_to_a_clearer_rest(rest, smile):
    first, later = (Average.of(shared_observer().observe(t), 0.25, 0.0) for t in (smile, rest))
    reference = Reference()
    assert not any(reference.offer(first, 0.6, 0.55, 0.9) for _ in range(20))
    assert not any(reference.offer(later, 0.97, 0.3, 0.1) for _ in range(20))  # a frown
    assert sum(reference.offer(later, 0.99, 0.95, 0.1) for _ in range(20)) == 1
    assert reference.rest.vector == pytest.approx(later.vector)


def test_speech_is_told_from_a_mouth_that_opens_and_stays_open():
    def shares(gaps_mm):
        speech = Speech()
        return [speech.update(gap, 1 / 6) for gap in gaps_mm]

    assert max(shares([0] * 10 + [5, 12] + [20] * 10 + [8, 0, 0])) == 0
    spoken = shares([1, 7, 3, 9, 8, 2] * 4 + [1] * 60)
    assert (spoken[12], spoken[30], spoken[-1]) == (1, 1, 0)
