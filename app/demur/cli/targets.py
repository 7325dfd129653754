"""Where a command does its work: on a database, or through a server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from demur import grading
from demur.cli.output import progress_bar
from demur.errors import DemurError, validated
from demur.rules.fields import Named
from demur.storage.store import ProjectStore, Store, Tx
from demur.storage.tables import DEFAULT_PROJECT

if TYPE_CHECKING:
    import httpx2

# A golden import replies only once every run that it touches is re-graded.
_REPLY_SECONDS, _CONNECT_SECONDS = 600, 10


@dataclass(frozen=True)
class Target:
    database: str
    server: str | None
    key: str | None
    project: str | None

    @contextmanager
    def open(self) -> Iterator[ProjectStore]:
        name = validated(Named, {"name": self.project or DEFAULT_PROJECT}, {"name": "project"}).name
        with closing(Store.open(self.database)) as store:
            yield store.project(name)

    @contextmanager
    def read_figures(self) -> Iterator[Tx]:
        """First finish any re-grading after an upgrade, in case no server is running to do it."""
        with self.open() as project:
            with progress_bar("Re-grading after the upgrade") as on_progress:
                grading.finish_upgrade(project, on_progress)
            with project.read() as tx:
                yield tx

    def call(
        self, method: str, path: str, params: dict[str, Any], content: bytes | None = None
    ) -> Any:
        with self._request(method, path, params, content) as reply:
            reply.read()
            return self._read(reply)

    def stream(self, path: str, params: dict[str, Any]) -> Iterator[bytes]:
        """A file from the server, a piece at a time."""
        with self._request("GET", path, params) as reply:
            if not (reply.is_success and "content-disposition" in reply.headers):
                reply.read()
                self._read(reply)
                raise DemurError(f"{self.server} did not send a file, as demur would.")
            yield from reply.iter_bytes()

    @contextmanager
    def _request(
        self, method: str, path: str, params: dict[str, Any], content: bytes | None = None
    ) -> Iterator["httpx2.Response"]:
        import httpx2  # Slow to import, and most commands never call a server.

        given = {**params, "project": self.project}
        try:
            with httpx2.stream(
                method,
                f"{str(self.server).rstrip('/')}/api/v1{path}",
                params={name: value for name, value in given.items() if value is not None},
                content=content,
                headers={"Authorization": f"Bearer {self.key.strip()}"} if self.key else {},
                timeout=httpx2.Timeout(_REPLY_SECONDS, connect=_CONNECT_SECONDS),
            ) as reply:
                yield reply
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise DemurError(f"{self.server} cannot be reached: {error}") from None

    def _read(self, reply: "httpx2.Response") -> Any:
        try:
            body = reply.json()
            if reply.is_success:
                return body
            detail = body["detail"]
            message = detail if isinstance(detail, str) else "\n".join(p["msg"] for p in detail)
        except (ValueError, KeyError, TypeError):
            message = f"{self.server} answered {reply.status_code}, and not as demur would."
        raise DemurError(message)
