"""The tracker beside MediaPipe, in one run: accuracy, steadiness and CPU time."""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks import clips, scoring
from benchmarks.contenders import LandmarksAlone, Ours, Paper
from benchmarks.peer import Peer
from benchmarks.scoring import mean_ms, median_ms, print_table

REAL = ["franck.mp4", "cap12_edit.mp4", "hard_light_1080p.mp4", "full_turn.mp4"]
REAL += ["bbaf2n.mpg", "brbk7n.mpg", "lbax4n.mpg", "lrwp9a.mpg"]
OURS = ("CCA", "KCCA")
# Three degrees of freedom hold 95% of their probability below this.
CHI_SQUARED_95 = 7.815


def accuracy(runs):
    names = list(next(iter(runs.values())))
    table = [[scoring.error(r[n], clip.truth) for n in names] for clip, r in runs.items()]
    rows = [
        [clip.name]
        + [
            f"{e:.2f}° ({scoring.held(r[n], clip.truth):.0%})"
            for n, e in zip(names, row, strict=True)
        ]
        for (clip, r), row in zip(runs.items(), table, strict=True)
    ]
    rows.append(["mean", *(f"{e:.2f}°" for e in np.mean(table, axis=0))])
    rows.append(["CPU a frame", *(f"{mean_ms(pooled(runs, n)):.2f} ms" for n in names)])
    print_table("Error (and share held) on rendered clips", ["clip", *names], rows)


def absolute(runs):
    rows = []
    for name in OURS:
        misses = [scoring.errors(r[name], clip.truth, False) for clip, r in runs.items()]
        position = max(scoring.position_error(r[name], clip.truth) for clip, r in runs.items())
        distances = [scoring.squared_distances(r[name], clip.truth) for clip, r in runs.items()]
        covered = (np.concatenate(distances) < CHI_SQUARED_95).mean(axis=0)
        reported = np.concatenate(misses)
        reported = reported[~np.isnan(reported[:, 0])]
        confidence = np.mean([r.face.confidence for r in pooled(runs, name) if r.face])
        rows.append(
            [
                name,
                f"{np.max([np.nanmean(np.abs(miss), axis=0) for miss in misses]):.1f}°",
                f"{position:.1%}",
                f"{covered[0]:.1%}, {covered[1]:.1%}",
                f"{confidence:.1%}, {(np.abs(reported) < 10).all(axis=1).mean():.1%}",
            ]
        )
    header = ["", "worst clip's angle", "its position", "in 95% region: position, rotation"]
    print_table("With no offset removed", [*header, "confidence, within 10°"], rows)


def steadiness(runs, contenders):
    rows = []
    for clip, results in runs.items():
        peer = results["MediaPipe"]
        backwards = clips.race(contenders[:1], clip.part(slice(None, None, -1)))["CCA"][::-1]
        apart = np.abs(scoring.angles(results["CCA"]) - scoring.angles(backwards))
        rows.append(
            [
                clip.name,
                ", ".join(f"{scoring.found(results[name]):.0%}" for name in results),
                ", ".join(f"{scoring.jitter(results[name]):.3f}°" for name in results),
                f"{scoring.jitter(results['CCA']) / scoring.jitter(peer):.2f}",
                f"{scoring.landmark_distance(results['CCA'], peer):.1%}",
                f"{np.nanmean(apart):.1f}°",
            ]
        )
    header = ["clip", "found", "jitter", "ratio", "from landmarks", "forward - back"]
    print_table("Real video: CCA, KCCA, MediaPipe; then CCA alone", header, rows)


def cost(groups):
    rows = []
    for label, runs in groups.items():
        peer_ms = mean_ms(pooled(runs, "MediaPipe"))
        for name in (*OURS, "CCA, one face"):
            results = pooled(runs, name)
            slowest = max(r.cpu_s for run in runs.values() for r in run[name][1:])
            seen = [not r.networked for r in results if r.face]
            rows.append(
                [
                    f"{label} ({peer_ms:.2f} ms)" if name == OURS[0] else "",
                    name,
                    *(
                        f"{ms:.3f} ms ({ms / peer_ms:.3f})"
                        for ms in (median_ms(results), mean_ms(results))
                    ),
                    f"{1e3 * slowest:.1f} ms",
                    f"{np.mean(seen):.1%}" if seen else "",
                ]
            )
    header = ["clips (MediaPipe's mean)", "", "steady (ratio)", "mean (ratio)", "slowest"]
    print_table("CPU time a frame", [*header, "without the network"], rows)


def stills(clip, contenders):
    rows = []
    for name, results in clips.race(contenders, clip).items():
        yaw, pitch, _ = np.nanmean(np.abs(scoring.errors(results, clip.truth, False)), axis=0)
        rows.append([name, f"{yaw:.1f}°", f"{pitch:.1f}°", f"{scoring.found(results):.1%}"])
    print_table("Pointing'04, no offset removed", ["", "yaw", "pitch", "found"], rows)


def pooled(runs, name):
    return [result for results in runs.values() for result in results[name]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=clips.DATA)
    data = clips.require_data(parser.parse_args().data)
    with closing(Peer(data)) as peer:
        field = [Ours("CCA"), Ours("KCCA", estimator="kcca"), peer]
        single = Ours("CCA, one face", max_faces=1)

        def race(chosen, *extra):
            return {clip: clips.race([*field, *extra, single], clip) for clip in chosen}

        def without_single(runs):
            return {c: {n: r[n] for n in r if n != single.name} for c, r in runs.items()}

        rendered = race(clips.moving(data), Paper(), LandmarksAlone())
        accuracy(without_single(rendered))
        absolute(rendered)
        real = race(clips.video(data / "video" / name) for name in REAL)
        steadiness(without_single(real), field)
        free = [clip for clip in rendered if clip.name.startswith("free")]
        four = [clip for clip in rendered if clip.name[:2] in ("fr", "sm", "li")]
        cost(
            {
                "rendered": rendered,
                "real": real,
                "franck": {clip: r for clip, r in real.items() if clip.name == "franck"},
                "free, 640x480": {clip: rendered[clip] for clip in free},
                "free, 1080p": race(clip.resized(1920, 1080) for clip in free),
                "four clips in turn": {clip: rendered[clip] for clip in four},
                "the four at once": race([clips.tiled(four, 2)]),
                "empty scene": race([clips.video(data / "video" / "no_face.mp4")]),
            }
        )
        stills(clips.pointing(data), [Ours("ours"), peer])


if __name__ == "__main__":
    main()
