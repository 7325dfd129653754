"""The OpenAPI document."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from demur.rules.golden_item import Item
from demur.runs.posted import PostedRun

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
