"""Validates the estimators' constants by the tracking error that they give.

The clips are played backwards, so that they start on a turned face and differ from the runs
that the tracker's own table reports.
"""

from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks import clips, scoring
from benchmarks.contenders import Ours
from face_tracking_ros.estimators.cca import CCA
from face_tracking_ros.estimators.kcca import KCCA
from face_tracking_ros.estimators.loading import Plugin

RIDGES = (0.03, 0.3, 1.0)
WIDTHS = (0.5, 1.5, 4.0, 12.0)


def error(create, chosen):
    plugin = Plugin("candidate", create)
    with patch("face_tracking_ros.tracking.tracker.load_estimator", lambda name: plugin):
        runs = [(clips.race([Ours("", max_faces=1)], clip)[""], clip.truth) for clip in chosen]
    return f"{np.mean([scoring.error(*run) for run in runs]):.2f}°"


if __name__ == "__main__":
    data = clips.require_data(clips.DATA)
    chosen = [clip.part(slice(None, None, -1)) for clip in clips.moving(data)]
    kinds = {"CCA": CCA, **{f"KCCA, width {w:g}": partial(KCCA, width=w) for w in WIDTHS}}
    rows = [
        [name, *(error(partial(kind, ridge=ridge), chosen) for ridge in RIDGES)]
        for name, kind in kinds.items()
    ]
    scoring.print_table("Mean error", ["", *(f"ridge {ridge:g}" for ridge in RIDGES)], rows)
