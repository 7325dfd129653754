"""Query parameters that several routes share."""

from typing import Annotated

from fastapi import Depends, Query, Request

from demur.rules.filters import RunFilters, parse_filters


async def _filters(request: Request) -> RunFilters:
    return parse_filters(request.query_params.multi_items())


Filters = Annotated[RunFilters, Depends(_filters)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[str | None, Query(description="The `next` of the reply before.")]

# For `openapi_extra`: FastAPI cannot see the parameters that `_filters` reads.
FILTER_PARAMETERS = {
    "parameters": [
        {"name": name, "in": "query", "description": schema.pop("description"), "schema": schema}
        for name, schema in RunFilters.model_json_schema(
            ref_template="#/components/schemas/{model}"
        )["properties"].items()
    ]
}
