"""Serves the page to a browser on this machine, and to no other site in that browser."""

import json
import re
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from typing import Any

from face_tracking_ros.errors import FaceTrackingError

_FILES = {
    "/": ("index.html", "text/html; charset=utf-8"),
    "/page.css": ("page.css", "text/css; charset=utf-8"),
    "/page.js": ("page.js", "text/javascript; charset=utf-8"),
    "/plots.js": ("plots.js", "text/javascript; charset=utf-8"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Another name that resolves to this machine is another site. Any port, for the sake of ssh -L.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_LONGEST_BODY = 256


class PageServer(ThreadingTCPServer):
    """Sleeps in `accept` until a browser comes. The callbacks run on its own threads."""

    allow_reuse_address = daemon_threads = True

    def __init__(
        self, port: int, state_after: Callable[[int], Any], switch: Callable[[str], None]
    ) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.state_after, self.switch = state_after, switch
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"
        self.closed = False
        threading.Thread(target=self._accept, name="viewer", daemon=True).start()

    def close(self) -> None:
        """Free the port at once. Open connections end at their next request."""
        self.closed = True
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)  # wakes the thread that waits on it
        self.socket.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):  # as when a tab closes midway
            super().handle_error(request, client_address)

    def _accept(self) -> None:
        with suppress(OSError, ValueError):  # the socket was closed between two waits
            while not self.closed:
                self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 10

    def do_GET(self) -> None:
        if self._refused():
            return
        path, _, query = self.path.partition("?")
        if path in _FILES:
            name, kind = _FILES[path]
            self._send(HTTPStatus.OK, (files(__package__) / "page" / name).read_bytes(), kind)
        elif path == "/state" and (after := re.fullmatch(r"after=(\d{1,18})", query)):
            state = self.server.state_after(int(after[1]))
            self._send(HTTPStatus.OK, json.dumps(state).encode(), "application/json")
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such page")

    def do_PUT(self) -> None:
        # No form can send a PUT, and a script of another site must first ask leave, in vain.
        if self._refused():
            return
        length = self.headers.get("Content-Length", "")
        if self.path != "/estimator":
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such setting")
        elif not re.fullmatch(r"\d{1,3}", length) or int(length) > _LONGEST_BODY:
            self._refuse(HTTPStatus.BAD_REQUEST, f"send a name of at most {_LONGEST_BODY} bytes")
        else:
            try:
                self.server.switch(self.rfile.read(int(length)).decode(errors="replace"))
            except FaceTrackingError as error:
                self._refuse(HTTPStatus.CONFLICT, str(error))
            else:
                self._send(HTTPStatus.OK, b"")

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: an open page makes a request for every frame."""

    def _refused(self) -> bool:
        host = self.headers.get("Host", "")
        own = (
            _OWN_HOST.fullmatch(host)
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        )
        if self.server.closed:
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, "the viewer has stopped")
        elif not own:
            self._refuse(HTTPStatus.FORBIDDEN, f"type {self.server.url} into the address bar")
        return self.server.closed or not own

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self.close_connection = True  # a body may be left unread
        self._send(status, reason.encode())

    def _send(
        self, status: HTTPStatus, body: bytes, kind: str = "text/plain; charset=utf-8"
    ) -> None:
        self.send_response(status)
        headers = _HEADERS | {"Content-Type": kind, "Content-Length": str(len(body))}
        if self.close_connection:
            headers["Connection"] = "close"
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
