import numpy as np
import pytest
from sklearn.cross_decomposition import CCA as ReferenceCCA
from sklearn.kernel_ridge import KernelRidge

from face_tracking_ros.estimators.cca import CCA
from face_tracking_ros.estimators.kcca import KCCA


def related(seed, examples=200, points=12):
    random = np.random.default_rng(seed)
    targets = random.standard_normal((examples, 4)) + 1
    mixing = random.standard_normal((4, points)) * [[3], [1.2], [0.6], [0.25]]
    return targets @ mixing + random.standard_normal((examples, points)) + 2, targets


@pytest.mark.parametrize("seed", range(3))
def test_correlations_and_directions_are_scikit_learns(seed):
    residuals, targets = related(seed)
    ours = CCA(ridge=0).fit(residuals, targets)
    reference = ReferenceCCA(4, max_iter=20000, tol=1e-14).fit(residuals, targets)
    scores, target_scores = reference.transform(residuals, targets)
    for pair in range(4):
        correlation = np.corrcoef(scores[:, pair], target_scores[:, pair])[0, 1]
        assert ours.correlations[pair] == pytest.approx(correlation, abs=1e-5)
        agreement = np.corrcoef(residuals @ ours.directions[:, pair], scores[:, pair])[0, 1]
        assert abs(agreement) == pytest.approx(1, abs=1e-4)


def test_with_every_pair_kept_cca_predicts_as_least_squares_does():
    residuals, targets = related(0)
    design = np.c_[residuals, np.ones(len(residuals))]
    expected = design @ np.linalg.lstsq(design, targets, rcond=None)[0]
    assert CCA(ridge=0).fit(residuals, targets).predict(residuals) == pytest.approx(expected)


def test_kcca_learns_a_curve_that_cca_cannot():
    random = np.random.default_rng(0)
    points = random.uniform(-1, 1, (300, 2))
    targets = np.c_[np.cos(3 * points[:, 0]), points.prod(axis=1)]

    def miss(estimator):
        estimator.fit(points[:200], targets[:200])
        return (estimator.predict(points[200:]) - targets[200:]).std()

    assert miss(KCCA(width=0.5, ridge=0.01)) < 0.03 < 0.3 < miss(CCA())
    assert miss(KCCA(width=0.5, ridge=0.01)) < 2 * miss(KernelRidge(0.01, kernel="rbf", gamma=1.5))
