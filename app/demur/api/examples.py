"""Example requests for the OpenAPI document."""

import json
from typing import Any

RUN = {
    "id": "r-1",
    "agent": "support",
    "input": "Can I get a refund after 90 days?",
    "context": ["Refunds are possible within 30 days."],
    "outcome": "refused",
    "reason": "The policy does not cover this case",
}
ITEM = {
    "id": "g-1",
    "question": "How long do I have to return it?",
    "answerable": True,
    "answers": ["30 days"],
    "evidence": ["within 30 days"],
    "tags": ["refunds"],
}


def records_body(schema: str, example: dict[str, Any], csv: str | None = None) -> dict[str, Any]:
    """For `openapi_extra`, on a route that reads its own body: one record, or many."""
    one = {"$ref": f"#/components/schemas/{schema}"}
    content: dict[str, Any] = {
        "application/json": {
            "schema": {"anyOf": [one, {"type": "array", "items": one}]},
            "example": [example],
        },
        "application/x-ndjson": {"schema": {"type": "string"}, "example": json.dumps(example)},
    }
    if csv:
        content["text/csv"] = {"schema": {"type": "string"}, "example": csv}
    return {"requestBody": {"required": True, "content": content}}
