"""Every target of the expression recogniser: `python -m benchmarks.expressions [PART...]`.

Each person is scored by a model that was trained, and had its settings chosen, without them.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.clips import DATA, race, rendered, require_data, video
from benchmarks.contenders import WholePipeline
from benchmarks.peer import Peer
from benchmarks.train_expressions import default_items
from face_tracking_ros.expression import UNKNOWN, Recogniser
from face_tracking_ros.expression.person import Person
from face_tracking_ros.expression.profile import Profile
from face_tracking_ros.learning.example import POSED, RECORDED, average_of
from face_tracking_ros.learning.experiments import DEFAULT, METHODS, UNSEEN, leave_out, score
from face_tracking_ros.learning.gathering import gather
from face_tracking_ros.learning.reading import Reader
from face_tracking_ros.learning.results import table_row, write_results
from face_tracking_ros.learning.streams import Verdict, mean_recall, recalls_by_person, shuffled
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.texture import TextureMapper
from face_tracking_ros.threads import use_one_thread
from face_tracking_ros.tracking import Tracker

PARTS = ("speed", "rest", "photos", "streams", "paper")
ORDERS = 5
ACTORS = 8
FPS = 30


def show(measure, figure, target=""):
    print(f"{measure:68}{figure:24}{target}", flush=True)


def speed(data):
    ours, peer = WholePipeline("ours"), Peer(data)
    talk = video(data / "video" / "franck.mp4")
    for clip in (rendered(data, "smile_030"), video(data / "video" / "cap12_edit.mp4"), talk):
        results = race([ours, peer], clip)
        whole, theirs = (np.mean([r.cpu_s for r in results[each.name]]) for each in (ours, peer))
        cost = f"{1000 * np.mean(ours.ours_s):.2f} ms"
        show(f"{clip.name}: texture and expression, a frame", cost, "at most 1 ms")
        show(f"{clip.name}: whole pipeline over MediaPipe", f"{whole / theirs:.2f}", "at most 0.5")
    peer.close()


def rest(data):
    ours = WholePipeline("ours")
    for path in sorted((data / "rendered").glob("[lw]i*.csv")):
        clip = rendered(data, path.stem)
        race([ours], clip)
        wrong = []
        for pose, found in zip(clip.truth, ours.expressions, strict=True):
            label = found[0].label if found else UNKNOWN
            turned = max(map(abs, pose.head_angles_deg[:2])) > 30
            wrong.append(label != "neutral" and not (label == UNKNOWN and turned))
        show(f"rendered {clip.name}: not neutral", f"{np.mean(wrong):.1%}", "at most 5%")


def photos(folds):
    rows = (
        (
            "London neutral, from the photo alone",
            "london",
            RECORDED,
            "neutral",
            False,
            "at least 95%",
        ),
        ("London smile, from the photo alone", "london", RECORDED, "happy", False, "at least 95%"),
        ("London smile, with the neutral photo", "london", RECORDED, "happy", True, ""),
        ("Pointing'04 read as neutral, alone", "pointing", RECORDED, "neutral", False, ""),
        (
            "Pointing'04 read as neutral, with the frontal photo",
            "pointing",
            RECORDED,
            "neutral",
            True,
            "",
        ),
        *(
            (f"synthetic {label}, with the neutral photo", "london", POSED, label, True, "")
            for label in ("happy", "sad", "surprised")
        ),
    )
    for measure, corpus, kind, label, referred, target in rows:
        right = []
        for fold in folds:
            rests = {
                e.person: e for e in fold.tested[::-1] if (e.kind, e.label) == (RECORDED, "neutral")
            }
            for example in fold.tested:
                chosen = example.person.startswith(corpus) and (example.kind, example.label) == (
                    kind,
                    label,
                )
                if chosen and not (referred and example is rests[example.person]):
                    profile = Profile(average_of([rests[example.person]])) if referred else None
                    person = Person(fold.model, ExpressionSettings(), profile, stills=True)
                    person.see(example.looks[0], 0.0)
                    read = person.expression(0, example.looks[0].animation, person.labels)
                    right.append(read.label == label)
        show(measure, f"{np.mean(right):.1%} of {len(right)}", target)
    print("Real posed photos of sad and surprised faces are not in the data, so are not scored.")


def streams(folds, items):
    """Score whole streams of frames, so that the tracker must keep the person across each cut."""
    verdicts = {True: [], False: []}
    for fold in folds:
        own = [item for item in items if item.person == fold.tested[0].person]
        frames = {item: list(video(item.path).frames()) for item in own}
        for order in range(ORDERS):
            for adapt, found in _stream(fold.model, shuffled(own, order), frames).items():
                verdicts[adapt] += found[1:]
    adapted, plain = verdicts[True], verdicts[False]
    show("Java-SED, unseen actor, default settings", f"{mean_recall(adapted):.1%}", "at least 55%")
    show("  with --no-adapt", f"{mean_recall(plain):.1%}")
    gain = 100 * (mean_recall(adapted) - mean_recall(plain))
    show("  gain from adaptation", f"{gain:+.1f} points", "at least 7")
    before, after = recalls_by_person(plain), recalls_by_person(adapted)
    least = 100 * min(after[who] - before[who] for who in after)
    show("  least gain of an actor", f"{least:+.1f} points", "at least -5")
    show("  worst and best actor", f"{min(after.values()):.0%} and {max(after.values()):.0%}")
    enrolled = score(replace(DEFAULT, enrolled=True), folds, ORDERS)
    show("after enrolment with one clip a label", f"{mean_recall(enrolled):.1%}", "at least 85%")


def _stream(model, order, frames):
    tracker, mapper = Tracker(max_faces=1), TextureMapper()
    recognisers = {adapt: Recogniser(ExpressionSettings(adapt=adapt)) for adapt in (True, False)}
    verdicts, count = {adapt: [] for adapt in recognisers}, 0
    for recogniser in recognisers.values():
        recogniser.model = model
    for item in order:
        sums = {adapt: np.zeros(len(model.labels)) for adapt in recognisers}
        for frame in frames[item]:
            stamp_s, count = count / FPS, count + 1
            textures = mapper.update(frame, stamp_s, tracker.update(frame, stamp_s), tracker.camera)
            for adapt, recogniser in recognisers.items():
                sums[adapt] += sum(e.probabilities for e in recogniser.update(textures, stamp_s))
        for adapt, total in sums.items():
            verdicts[adapt].append(Verdict(item.person, model.labels.index(item.label), total))
    return verdicts


def paper(folds, out):
    results = {}
    print(table_row())
    for method in METHODS:
        results[method] = score(method, folds, ORDERS)
        print(table_row(method, results[method]), flush=True)
    unadapted = (v for m, v in results.items() if (m.experiment, m.adaptation) == (UNSEEN, "none"))
    gain = 100 * (mean_recall(results[DEFAULT]) - max(map(mean_recall, unadapted)))
    show("gain over the best unadapted model", f"{gain:+.1f} points", "at least 7")
    if out:
        write_results(results, folds[0].model.labels, out)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.expressions", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--out", type=Path, help="a folder for the confusion plot")
    chosen = parser.parse_args()
    parts, data = set(chosen.parts or PARTS), require_data(chosen.data)
    if parts - set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    use_one_thread()
    if "speed" in parts:
        speed(data)
    if "rest" in parts:
        rest(data)
    if parts <= {"speed", "rest"}:
        return
    items = default_items(data)
    # The actors come first, so each fold leaves out one of them and an eighth of everyone else.
    folds = list(leave_out(gather(items, Reader(), changed="paper" in parts), ACTORS))
    actors = [replace(f, tested=[e for e in f.tested if e.person.isdecimal()]) for f in folds]
    if "photos" in parts:
        photos(folds)
    if "streams" in parts:
        streams(actors, items)
    if "paper" in parts:
        paper(actors, chosen.out)


if __name__ == "__main__":
    main()
