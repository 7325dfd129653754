"""The OpenAPI document, and the examples in it."""

import json
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from demur.rules.golden_item import Item
from demur.runs.posted import PostedRun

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


# Only routes that parse their own request use these models, so FastAPI does not find them.
_REQUEST_MODELS = (PostedRun, Item)


def describe_api(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title=app.title, version=app.version, summary=app.summary, routes=app.routes
    )
    _, request_schemas = models_json_schema(
        [(model, "validation") for model in _REQUEST_MODELS],
        ref_template="#/components/schemas/{model}",
    )
    document["components"]["schemas"] = request_schemas["$defs"] | document["components"]["schemas"]
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"key": []}, {}]
    return document
