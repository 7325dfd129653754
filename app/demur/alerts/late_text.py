"""Adding users' words to a message as it is sent, so that the outbox holds none to erase."""

from contextlib import suppress
from datetime import UTC

from demur.alerts.messages import Message
from demur.alerts.signals import TOPIC_KINDS, AlertKind
from demur.digest.contents import read_digest
from demur.digest.formats import as_markdown, as_text
from demur.errors import NotFoundError
from demur.rules.filters import RunFilters
from demur.storage.store import Tx
from demur.topics.edits import find_topic
from demur.topics.questions import read_titles


def completed(tx: Tx, message: Message) -> Message:
    data = message["data"]
    if data.get("kind") == AlertKind.WEEKLY_DIGEST:
        scope = RunFilters(**{name: data[name] for name in ("source", "agent", "environment")})
        digest, address = read_digest(tx, scope, UTC), data["url"].rpartition("/digest?")[0]
        data = data | {"text": as_text(digest, address), "markdown": as_markdown(digest, address)}
    elif data.get("kind") in TOPIC_KINDS:
        with suppress(NotFoundError):
            [title] = read_titles(tx, [find_topic(tx, data["subject"])]).values()
            data = data | {"text": f"“{title}”\n{data['text']}"}
    return message | {"data": data}
