from http.client import HTTPConnection

import psutil
import pytest

from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.ros.viewer.server import PageServer


@pytest.fixture
def server():
    def switch(name):
        if name == "broken":
            raise FaceTrackingError("it cannot be loaded")
        server.calls.append(name)

    server = PageServer(0, lambda number: server.calls.append(number) or {"n": number}, switch)
    server.calls = []
    yield server
    server.close()


def ask(server, path, method="GET", body=None, headers=()):
    connection = HTTPConnection(*server.server_address, timeout=60)
    try:
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def test_it_listens_on_loopback_alone(server):
    port = server.server_address[1]
    sockets = psutil.Process().net_connections("tcp")
    assert [each.laddr.ip for each in sockets if each.laddr.port == port] == ["127.0.0.1"]


@pytest.mark.parametrize("host", ["127.0.0.1:8642", "localhost:9000", "[::1]:9000"])
def test_its_own_page_is_answered_also_through_a_tunnel(server, host):
    own = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert ask(server, "/state?after=4", headers=own)[:2] == (200, '{"n": 4}')
    assert ask(server, "/estimator", "PUT", "kcca", own)[0] == 200
    assert server.calls == [4, "kcca"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example:8642"},
        {"Host": "localhost.other.example"},
        {"Host": ""},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(server, headers):
    assert ask(server, "/", headers=headers)[0] == 403
    assert ask(server, "/state?after=0", headers=headers)[0] == 403
    assert ask(server, "/estimator", "PUT", "", headers)[0] == 403
    assert not server.calls


def test_the_page_cannot_be_framed_or_cached(server):
    status, _, headers = ask(server, "/")
    assert status == 200 and headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/../server.py", "/server.py", "/state", "/state?after=x"])
def test_nothing_else_is_served(server, path):
    assert ask(server, path)[0] == 404


def test_a_switch_that_fails_or_is_too_long_gives_its_reason(server):
    assert ask(server, "/estimator", "PUT", "broken")[:2] == (409, "it cannot be loaded")
    assert ask(server, "/estimator", "PUT", headers={"Content-Length": "9999999"})[0] == 400


def test_closing_frees_the_port_at_once(server):
    ask(server, "/")
    server.close()
    PageServer(server.server_address[1], print, print).close()
