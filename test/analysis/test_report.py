import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.recordings import camera_messages, write_bag
from face_tracking_ros.analysis import analyze
from face_tracking_ros.analysis.behaviour import Behaviours
from face_tracking_ros.analysis.digest import MOST_BINS, Digest
from face_tracking_ros.analysis.options import Options
from face_tracking_ros.analysis.pages import write_index
from face_tracking_ros.analysis.report import write_report
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose, rotation_from_angles
from face_tracking_ros.media.frame import Frame
from face_tracking_ros.settings.facing import FacingSettings

HOSTILE = '<img src=x onerror=alert(1)> & "q" #1 100%'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a file, and fails if the page logs an error or asks for anything else."""
    page, troubles = browser.new_page(), []
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda it: it.url.endswith(("html", "mp4")) or troubles.append(it.url))
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert not troubles


def digest_of(times_s, angles_by_id):
    """Digest made-up heads: `angles_by_id(time_s)` says who is there and how they are turned."""
    digest, behaviours = Digest(Options.of(), 10), Behaviours(FacingSettings(), stills=False)
    camera = Camera.guess(640, 480)
    for time_s in times_s:
        present = angles_by_id(time_s)
        faces = [
            SimpleNamespace(id=key, camera_from_head=Pose.from_head_angles(angles, (0, 0, 1)))
            for key, angles in present.items()
        ]
        done = behaviours.update(time_s, faces, None)
        rows = [
            dict(zip(("yaw", "pitch", "roll"), map(float, angles), strict=True))
            | {
                "time": time_s,
                "facing": it.facing,
                "expression": "sad" if time_s < 900 else "happy",
            }
            for angles, it in zip(present.values(), done, strict=True)
        ]
        heads = SimpleNamespace(faces=faces, camera=camera)
        frame = Frame(None, 0, elapsed_s=time_s)
        digest.add(SimpleNamespace(frame=frame, heads=heads, behaviours=done), rows)
    return digest


def an_hour(time_s):
    """One person nods every five minutes and looks away for the last third; another drops in."""
    nod = 6 * np.sin(8 * time_s) * (100 < time_s % 300 < 102)
    host = {0: (50 * (time_s >= 2400) + 9 * np.sin(time_s / 7), nod, 0)}
    return ({} if 3000 <= time_s < 3030 else host) | ({1: (0, 0, 0)} if 600 <= time_s < 660 else {})


@pytest.fixture(scope="module")
def hour():
    return digest_of([n / 10 for n in range(36_000) if not 12_000 <= n < 12_050], an_hour)


def test_an_hour_is_added_up_in_bounded_space(hour):
    summary = hour.summary()
    host, guest = summary["people"]
    assert (host["present_s"], host["facing_s"]) == pytest.approx((3565, 2395), abs=1)
    assert host["expression_s"]["sad"] == pytest.approx(900)
    assert (len(host["nods_s"]), host["shakes_s"], guest["visits_s"]) == (12, [], [[600, 660]])
    assert [tuple(gap.values()) for gap in summary["gaps"]] == [
        (1200, 1205, "no frames"),
        (3000, 3030, "no face"),
    ]
    assert len(hour.people[0].bins) <= MOST_BINS


def test_the_page_of_an_hour_is_small_and_shows_it_all(tmp_path, video, hour, visit):
    summary = analyze(video, tmp_path, end=0.1) | hour.summary() | {"labels": ["happy", "sad"]}
    write_report(tmp_path / "hour.html", summary, hour)
    assert (tmp_path / "hour.html").stat().st_size < 150_000
    page = visit(tmp_path / "hour.html")
    assert page.locator(".mark").count() == 12 and page.locator("path.line").count() == 6
    plot = page.get_by_label("Expression over time").first.bounding_box()
    sad = page.locator("#person-0 path", has_text="sad").bounding_box()
    assert sad["width"] / plot["width"] == pytest.approx(0.25, abs=0.01)
    assert "No face\t50:00.0\t50:30.0\t30.0 s" in page.inner_text("#gaps")
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_crowd_does_not_grow_the_page(tmp_path, video):
    crowd = digest_of([n / 10 for n in range(5000)], lambda time_s: {int(2 * time_s): (0, 0, 0)})
    write_report(tmp_path / "a.html", analyze(video, tmp_path, end=0.1) | crowd.summary(), crowd)
    assert len(crowd.people) == 1000 and (tmp_path / "a.html").stat().st_size < 100_000


def test_a_camera_that_shakes_is_not_a_person_who_does():
    head, found = Pose.from_head_angles((0, 0, 0), (0, 0, 1)), []
    for known in (True, False):
        behaviours = Behaviours(FacingSettings(), stills=False)
        for time_s in np.arange(0, 2, 0.04):
            mount = Pose(rotation_from_angles(0, 10 * np.sin(9 * time_s), 0), np.zeros(3))
            face = SimpleNamespace(id=0, camera_from_head=mount.inverse() @ head)
            (done,) = behaviours.update(time_s, [face], mount if known else None)
            found += [(known, done.gesture.kind)] if done.gesture else []
    assert found == [(False, "shake")]


def test_names_stay_text_and_no_face_is_shown(tmp_path, frames, visit):
    bag = write_bag(tmp_path / "b", camera_messages(frames[:3], name=f"/{HOSTILE}"))
    summary = analyze(bag.rename(tmp_path / HOSTILE), tmp_path / "out" / HOSTILE)
    write_index(tmp_path / "out/index.html", {HOSTILE: summary}, {HOSTILE: HOSTILE})
    page = visit(tmp_path / "out/index.html")
    assert page.inner_text("#failed li") == f"{HOSTILE}: {HOSTILE}"
    page.click("table a")
    assert page.inner_text("h1") == HOSTILE and f"/{HOSTILE}/image_raw" in page.inner_text("header")
    assert page.locator("img").count() == 0 and "A guess" in page.inner_text("#camera")


def test_portraits_and_the_overlay_show_in_a_browser(tmp_path, video, visit):
    analyze(video, tmp_path, portraits=True, overlay=True)
    assert visit(tmp_path / "report.html").evaluate("document.images[0].naturalWidth") == 128
    page = visit(tmp_path / "overlay.mp4")
    page.wait_for_function("document.querySelector('video').readyState >= 2")
    shown = page.eval_on_selector("video", "video => [video.videoWidth, video.duration]")
    assert shown == pytest.approx([320, 0.8], abs=0.05)


def test_a_bag_without_faces_says_so(tmp_path, data, visit):
    analyze(data / "ros/aruco_images.bag", tmp_path)
    assert "There was no face in this recording" in visit(tmp_path / "report.html").inner_text(
        "main"
    )
    (header,) = (tmp_path / "faces.csv").read_text().splitlines()
    assert header.startswith("frame,stamp,face_id,x,y,z,")
