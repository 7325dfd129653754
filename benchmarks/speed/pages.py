"""The pages that people wait for."""

import random
import re
import time
from collections.abc import Callable
from html import unescape
from urllib.parse import urlencode

from benchmarks.speed.client import Client
from benchmarks.speed.traffic import AGENTS, VERSIONS, Traffic

_FIELD = re.compile(r'name="(run|token)" value="([^"]*)"')
_AS_A_BROWSER = ("Content-Type: application/x-www-form-urlencoded", "HX-Request: true")


class Visitor:
    """Filters and search words change on every visit, so that no answer can be a remembered one."""

    def __init__(self, client: Client, traffic: Traffic) -> None:
        self._client, self._traffic, self._random = client, traffic, random.Random(0)
        self._desk = client.get("/review")
        self.pages: dict[str, Callable[[], object]] = {
            "Overview": lambda: client.get("/"),
            "90-day series": lambda: client.get("/api/v1/metrics/series?interval=day"),
            "Filtered list": self._filtered_list,
            "Search": self._search,
            "Label and next": self.label_and_next,
        }

    def milliseconds(self, page: str) -> float:
        started = time.perf_counter()
        self.pages[page]()
        return (time.perf_counter() - started) * 1000

    def label_and_next(self) -> None:
        form = {name: unescape(value) for name, value in _FIELD.findall(self._desk.decode())}
        form["verdict"] = "true_refusal" if self._random.random() < 0.85 else "false_refusal"
        self._desk = self._client.post("/review/label", urlencode(form).encode(), *_AS_A_BROWSER)

    def _filtered_list(self) -> None:
        version = f"v{self._random.randint(1, VERSIONS)}"
        standing = self._random.choice([{"verdict": "false_refusal"}, {"outcome": "refused"}])
        who = self._random.choice(
            [{"agent": self._random.choice(AGENTS)}, {"prompt_version": version}]
        )
        self._client.get(f"/runs?{urlencode(standing | who)}")

    def _search(self) -> None:
        """As many very common words as common, uncommon and rare ones."""
        rank = int(10 ** self._random.uniform(0, 4))
        self._client.get(f"/runs?q={self._traffic.words[rank]}")
