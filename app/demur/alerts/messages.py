"""What an alert says, as Slack takes it and as a signed webhook."""

import base64
import hmac
import html
import json
import secrets
from datetime import datetime
from typing import Any

_SECRET_PREFIX = "whsec_"

Message = dict[str, Any]


def new_message(event: str, at: datetime, title: str, text: str, url: str, **more: Any) -> Message:
    data = {"title": title, "text": text, "url": url, **more}
    return {"type": f"alert.{event}", "timestamp": at.isoformat(), "data": data}


def slack_body(message: Message) -> bytes:
    """Slack reads `<…>` as a mention or a link, so those characters are escaped."""
    title, text, url = (
        html.escape(message["data"][name], quote=False) for name in ("title", "text", "url")
    )
    label = "Open the digest" if message["type"] == "alert.digest" else "See the runs"
    return json.dumps({"text": f"{title}\n{text}\n<{url}|{label}>"}).encode()


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signature_headers(secret: str, message_id: str, at: datetime, body: bytes) -> dict[str, str]:
    """As Standard Webhooks defines them: HMAC-SHA256 of the id, the time and the body."""
    key, timestamp = base64.b64decode(secret.removeprefix(_SECRET_PREFIX)), int(at.timestamp())
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
