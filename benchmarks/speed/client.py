"""A small HTTP client. A full one would take more of the machine than the server does."""

import json
import socket
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any

_JSON = ("Content-Type: application/json",)


class Client:
    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), timeout=1800)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._socket.makefile("rb")

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._replies.close()
        self._socket.close()

    def get(self, path: str, *headers: str) -> bytes:
        return self._send("GET", path, b"", headers)

    def post(self, path: str, body: bytes, *headers: str) -> bytes:
        return self._send("POST", path, body, headers)

    def json(self, path: str) -> Any:
        return json.loads(self.get(path))

    def _send(self, method: str, path: str, body: bytes, headers: Iterable[str]) -> bytes:
        """Any status but 200 is an error, so no figure can come from a refusal."""
        lines = [f"{method} {path} HTTP/1.1", "Host: localhost", f"Content-Length: {len(body)}"]
        self._socket.sendall("\r\n".join([*lines, *headers, "", ""]).encode() + body)
        status, length = self._replies.readline(), 0
        while (line := self._replies.readline()).strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        reply = self._replies.read(length)
        if status.split()[1:2] != [b"200"]:
            raise RuntimeError(f"{method} {path}: {status!r} {reply[:300]!r}")
        return reply


def post_all(
    port: int, path: str, bodies: Iterable[bytes], clients: int, headers: Sequence[str] = _JSON
) -> float:
    """The seconds until every body is acknowledged."""
    waiting, guard = iter(bodies), Lock()

    def take() -> bytes | None:
        with guard:
            return next(waiting, None)

    def work(_: int) -> None:
        with Client(port) as client:
            for body in iter(take, None):
                client.post(path, body, *headers)

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(work, range(clients)))
    return time.perf_counter() - started
