"""Listen on loopback, and let through only the requests of the pages that were opened from here."""

import secrets
import socket
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.utils import redirect

from bnspkid.core.errors import InputError
from bnspkid.review.app import make_app, page_path
from bnspkid.review.stores import Store

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """Serves a store's pages under a secret path. Cookies would leak to servers on other ports.

    Attributes:
        url: the first page.
        invitation: a URL that leads there once. It is the one to start a browser with, since the
            other users of a machine can read a program's arguments.
    """

    def __init__(self, store: Store, port: int = 0) -> None:
        self._app = make_app(store)
        self._secret, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._tickets = [ticket]
        with _listening(port) as listener:
            port = listener.getsockname()[1]
            self._http = make_server(
                _LOOPBACK, port, self, threaded=True, request_handler=_Quiet, fd=listener.fileno()
            )
        self._first = f"/{self._secret}/{page_path(store.first)}"
        self.url = f"http://{_LOOPBACK}:{port}{self._first}"
        self.invitation = f"http://{_LOOPBACK}:{port}/{ticket}"

    def run(self) -> None:
        """Answer requests until Ctrl+C or `stop`."""
        self._http.serve_forever()

    def stop(self) -> None:
        self._http.shutdown()

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def with_headers(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            own = [header for header in headers if header[0] not in _HEADERS]
            return start(status, [*own, *_HEADERS.items()], *rest)

        key, _, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        is_own = _is_from_own_page(Request(environ))
        if is_own and _matches(key, self._secret):
            return self._app(
                environ | {"SCRIPT_NAME": f"/{key}", "PATH_INFO": f"/{path}"}, with_headers
            )
        if is_own and any(_matches(key, ticket) for ticket in self._tickets):
            self._tickets.clear()
            return redirect(self._first)(environ, with_headers)
        refusal = Response("Open the address that `bnspkid review` printed.", 403)
        return refusal(environ, with_headers)


def _is_from_own_page(request: Request) -> bool:
    """Refuse another site, even one whose name has been made to point to this machine."""
    host = request.headers.get("Host", "")
    if host.rsplit(":", 1)[0] not in (_LOOPBACK, "localhost"):  # a tunnel may change the port
        return False
    is_reading = request.method in ("GET", "HEAD")
    return request.origin == f"http://{host}" or (is_reading and request.origin is None)


def _matches(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"port {port} is in use or forbidden; give another, or none") from error


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments: Any) -> None:
        """Keep requests, whose paths hold the secret, out of the terminal."""
