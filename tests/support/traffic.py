"""Clients that write without pause, and a record of what they were promised."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count

import httpx2
import sqlalchemy as sa

from demur.storage.store import Store
from demur.storage.tables import labels, runs
from tests.support.api import Api, answer, refusal
from tests.support.recount import assert_consistent
from tests.support.waiting import until

BATCH = 40


def varied_run(name, number):
    make = refusal if number % 2 else answer
    started = f"2026-03-{1 + number % 5:02}T{number % 24:02}:00:00Z"
    return make(name, f"Question {number % 7}?", agent=f"agent-{number % 3}", started_at=started)


class Traffic:
    def __init__(self):
        self.sent, self.acknowledged, self.labelled = [], [], []
        self.refusals = []
        self._numbers = count()

    @contextmanager
    def flowing(self, *servers):
        """Each server gets batches, single runs and labels, until it goes or the block ends."""
        stop = threading.Event()
        writers = (self._post_batch, self._post_batch, self._post_one, self._post_one, self._label)
        with ThreadPoolExecutor(len(writers) * len(servers)) as pool:
            clients = [pool.submit(self._repeat, w, s, stop) for s in servers for w in writers]
            try:
                yield
            finally:
                stop.set()
            for client in clients:
                client.result()

    def wait_for_more(self):
        posts, labelled = len(self.acknowledged), len(self.labelled)
        until(lambda: len(self.acknowledged) >= posts + 4 and len(self.labelled) > labelled)

    def assert_kept(self, database):
        with closing(Store.open(database)) as store:
            with store.read() as session:
                stored = Counter(session.scalars(sa.select(runs.c.external_id)))
                labelled = set(session.scalars(sa.select(runs.c.external_id).join(labels)))
            assert [
                name for names in self.acknowledged for name in names if stored[name] != 1
            ] == []
            assert [names for names in self.sent if len({stored[n] for n in names}) > 1] == []
            assert set(self.labelled) <= labelled
            assert_consistent(store)

    def _repeat(self, write, server, stop):
        # Nothing here speaks TLS, and loading certificates is most of a client's cost.
        with httpx2.Client(base_url=server.url, timeout=120, trust_env=False, verify=False) as http:
            while not stop.is_set():
                try:
                    reply = write(Api(http))
                except httpx2.TransportError:
                    return
                if reply is None or not reply.is_success:
                    self.refusals += [reply] if reply is not None else []
                    stop.wait(0.05)

    def _post_batch(self, api):
        return self._post(api, [next(self._numbers) for _ in range(BATCH)])

    def _post_one(self, api):
        return self._post(api, [next(self._numbers)])

    def _post(self, api, numbers):
        self.sent.append(names := [f"run-{number}" for number in numbers])
        reply = api.post("/runs", list(map(varied_run, names, numbers)))
        if reply.is_success:
            self.acknowledged.append(names)
        return reply

    def _label(self, api):
        if len(self.acknowledged) <= len(self.labelled):
            return None
        name = self.acknowledged[len(self.labelled)][0]
        verdict = "true_refusal" if int(name.removeprefix("run-")) % 2 else "correct_answer"
        reply = api.post(f"/runs/{name}/labels", {"verdict": verdict})
        if reply.is_success:
            self.labelled.append(name)
        return reply
