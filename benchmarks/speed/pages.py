"""The pages that people wait for."""

import random
import re
from collections.abc import Callable
from html import unescape

import httpx2

from benchmarks.speed.servers import Server
from benchmarks.speed.traffic import AGENTS, VERSIONS, Traffic

_VISITS = 20
_FIELD = re.compile(r'name="(run|token)" value="([^"]*)"')


def milliseconds(server: Server, visit: Callable[[], object], visits: int = _VISITS) -> float:
    """The mean processor time of a visit. The first compiles templates, and is left out."""
    visit()
    return 1000 * server.cost(lambda: [visit() for _ in range(visits)]) / visits


class Visitor:
    """Filters and search words change on every visit, so that no answer can be a remembered one."""

    def __init__(self, http: httpx2.Client, traffic: Traffic) -> None:
        self._http, self._traffic, self._random = http, traffic, random.Random(0)
        self._desk = http.get("/review").text
        self.pages: dict[str, Callable[[], object]] = {
            "Overview": lambda: http.get("/"),
            "To fix": lambda: http.get("/fixes"),
            "90-day series": lambda: http.get("/api/v1/metrics/series", params={"interval": "day"}),
            "Filtered list": self._filtered_list,
            "Search": self._search,
            "Label and next": self.label_and_next,
        }

    def label_and_next(self) -> None:
        form = {name: unescape(value) for name, value in _FIELD.findall(self._desk)}
        form["verdict"] = "true_refusal" if self._random.random() < 0.85 else "false_refusal"
        self._desk = self._http.post(
            "/review/label", data=form, headers={"HX-Request": "true"}
        ).text

    def _filtered_list(self) -> None:
        version = f"v{self._random.randint(1, VERSIONS)}"
        standing = self._random.choice([{"verdict": "false_refusal"}, {"outcome": "refused"}])
        who = self._random.choice(
            [{"agent": self._random.choice(AGENTS)}, {"prompt_version": version}]
        )
        self._http.get("/runs", params=standing | who)

    def _search(self) -> None:
        """As many very common words as common, uncommon and rare ones."""
        rank = int(10 ** self._random.uniform(0, 4))
        self._http.get("/runs", params={"q": self._traffic.words[rank]})
