"""Long and awkward runs of the tracker: drift, sway, frame rates and a full turn."""

from dataclasses import replace

import cv2
import numpy as np

from benchmarks import clips, scoring
from benchmarks.contenders import Ours


def drift(data):
    clip = clips.video(data / "video" / "franck.mp4")
    contender, laps, first = Ours(""), [], 0
    contender.start(clip)
    frames = list(clip.frames())
    for _ in range(10):
        laps.append(scoring.angles(contender.run(frames, first)))
        first += len(frames)
    apart = np.nanmean(np.abs(laps[-1] - laps[:2]), axis=(1, 2))
    yield "franck ten times: last lap against first, second", f"{apart[0]:.2f}°, {apart[1]:.2f}°"


def sway(data):
    """The camera rolls by 1° each way, which is exact for any face."""
    image = next(iter(clips.rendered(data, "still_043").frames()))
    for hertz in (0.25, 1.0):
        rolls = np.sin(2 * np.pi * hertz * np.arange(240) / 30)
        turns = (cv2.getRotationMatrix2D((319.5, 239.5), roll, 1) for roll in rolls)
        frames = [cv2.warpAffine(image, turn, (640, 480)) for turn in turns]
        results = clips.race([Ours("")], clips.Clip("", frames.copy))[""]
        phase = 2 * np.pi * hertz * np.arange(240) / 30
        wave = 2j * np.mean(scoring.angles(results)[:, 2] * np.exp(-1j * phase))
        lag_ms = -np.angle(wave) / (2 * np.pi * hertz) * 1e3
        yield f"1° sway at {hertz:g} Hz: amplitude, lag", f"{abs(wave):.0%}, {lag_ms:.0f} ms"


def rates(data):
    variants = {
        "rendered clips at 10 Hz": lambda clip: clip.part(slice(None, None, 3)),
        "at twice the speed, 60 Hz": lambda clip: replace(clip, fps=60.0),
        "backwards, starting turned": lambda clip: clip.part(slice(None, None, -1)),
    }
    for name, vary in variants.items():
        runs = [(clips.race([Ours("")], c)[""], c.truth) for c in map(vary, clips.moving(data))]
        error, held = (
            np.mean([scoring.error(*r) for r in runs]),
            min(scoring.held(*r) for r in runs),
        )
        yield f"{name}: error, least held", f"{error:.2f}°, {held:.0%}"


def full_turn(data):
    results = clips.race([Ours("")], clips.video(data / "video" / "full_turn.mp4"))[""]
    missing = [index for index, result in enumerate(results) if not result.face]
    edges = scoring.angles([results[missing[0] - 1], results[missing[-1] + 1]])[:, 0]
    yield (
        "full_turn: frames with no pose; yaw on each side",
        f"{len(missing)}, from {missing[0]} to {missing[-1]}; {edges[0]:.0f}°, {edges[1]:.0f}°",
    )


if __name__ == "__main__":
    data = clips.require_data(clips.DATA)
    rows = [row for check in (drift, sway, rates, full_turn) for row in check(data)]
    scoring.print_table("Long and awkward runs", ["", "CCA"], rows)
