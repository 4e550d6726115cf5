"""The live page in headless Chromium, on real nodes."""

import re
import shutil
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def url(module_ros, clip):
    """The viewer has a process of its own, so that its subscriptions can be seen."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        module_ros.run("--source", clip, "--loop", "--nodes=camera,head_pose,texture,expression")
        viewer = module_ros.run("--nodes=viewer", parameters={"view_port": port})
        address = module_ros.until(lambda: re.search(r"http://\S+/", viewer.log))[0]
    assert f"cannot use port {port}" in viewer.log
    return address


@pytest.fixture
def page(browser, url):
    page, errors = browser.new_page(viewport={"width": 900, "height": 700}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(url)
    expect(page.locator("#status")).to_have_text("Live")
    yield page
    page.close()
    assert not errors


def subscriptions(ros):
    found = ros.node.get_subscriber_names_and_types_by_node("viewer", ros.namespace)
    return {topic.rpartition("/")[2] for topic, _ in found if topic.startswith(ros.namespace)}


def test_it_shows_the_video_the_texture_the_angles_and_the_expression(page):
    expect(page.locator("#video")).to_have_js_property("naturalWidth", 640)
    expect(page.locator("#texture")).to_be_visible()
    expect(page.locator("#texture")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#yaw")).to_have_text(re.compile(r"^\d\d\.\d°"))  # the portrait turns left
    expect(page.locator("#rate")).to_have_text(re.compile(r"^\d+\.\d Hz"))
    expect(page.locator("#latency")).to_have_text(re.compile(r"^\d+\.\d ms"))
    expect(page.get_by_role("meter", name="neutral")).to_be_visible()
    expect(page.locator(".chosen [role=meter]")).to_have_attribute(
        "aria-valuenow", re.compile("..")
    )
    coloured = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
        .data.some((value, at, all) => at % 4 == 0 && Math.abs(value - all[at + 2]) > 90)"""
    assert all(canvas.evaluate(coloured) for canvas in page.locator("canvas").all())


def test_the_switch_sets_the_estimator_and_follows_it(page, module_ros):
    switch = page.get_by_label("Estimator")
    expect(switch).to_have_value("cca")
    with page.expect_response("**/estimator", timeout=60_000) as answer:
        switch.select_option("kcca")
    assert answer.value.ok and module_ros.get("head_pose", "estimator") == "kcca"
    assert module_ros.set("head_pose", estimator="cca").successful
    expect(switch).to_have_value("cca")


def test_it_says_when_images_stop_and_resumes_after_the_viewer_does(page, module_ros):
    assert module_ros.transition("viewer", "deactivate")
    expect(page.locator("#status")).to_have_text("Disconnected")
    assert module_ros.set("viewer", view_port=int(page.url.split(":")[2][:-1])).successful
    assert module_ros.transition("camera", "deactivate")
    assert module_ros.transition("viewer", "activate")
    expect(page.get_by_role("alert")).to_contain_text("waiting for")
    expect(page.locator("#yaw")).to_have_text("–")
    assert module_ros.transition("camera", "activate")
    expect(page.locator("#status")).to_have_text("Live")


def test_once_the_page_is_closed_the_viewer_subscribes_to_nothing(page, module_ros):
    module_ros.until(lambda: {"image_raw", "head_poses"} <= subscriptions(module_ros))
    page.close()
    module_ros.until(lambda: not subscriptions(module_ros))


def test_a_page_of_another_origin_gets_nothing(browser, url, module_ros, tmp_path):
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, args=(0.05,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        attempt = "([url, options]) => fetch(url, options).then(() => 'read', () => 'refused')"
        assert page.evaluate(attempt, [f"{url}state?after=0", {}]) == "refused"
        switch = {"method": "PUT", "body": "kcca"}
        assert page.evaluate(attempt, [f"{url}estimator", switch]) == "refused"
        other.shutdown()
    assert module_ros.get("head_pose", "estimator") == "cca"
