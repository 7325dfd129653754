"""What a release answered about its database, and whether a later one still says the same."""

import csv
import io
import json
from contextlib import contextmanager
from unittest.mock import patch

from fastapi.testclient import TestClient

from demur.server import create_app
from demur.settings import Settings
from tests.support.api import Api


@contextmanager
def opened(database):
    """With no background work, so that nothing changes unasked and no alert is sent."""
    with (
        patch("demur.server._background_tasks", lambda *_: {}),
        TestClient(create_app(Settings(database=database)), base_url="http://localhost") as http,
    ):
        yield Api(http)


def ask(api, question):
    reply = api.get(question)
    assert reply.is_success, f"{question}: {reply.status_code} {reply.text[:500]}"
    media_type = reply.headers["content-type"]
    if "csv" in media_type:
        return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))
    if media_type.startswith("application/json"):
        return reply.json()
    return [json.loads(line) for line in reply.content.splitlines()]


def differences(old, new, place=""):
    """An object may gain fields. Nothing else may change."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            if name in new:
                yield from differences(value, new[name], f"{place}.{name}")
            else:
                yield f"{place}.{name} is gone"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif isinstance(old, float) and isinstance(new, float):
        if abs(old - new) > 1e-9:
            yield f"{place} was {old}, and is {new}"
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{place} was {old!r:.300}, and is {new!r:.300}"
