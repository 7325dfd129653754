"""Routes for golden sets."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from demur.api import openapi
from demur.api.parameters import FILTER_PARAMETERS, Cursor, Filters, Limit
from demur.embeddings.encoders import current_encoder
from demur.formats.cells import DateOrder
from demur.formats.columns import parse_overrides
from demur.golden import edits, items, sets
from demur.golden.files import ReadOptions, read_golden, write_csv, write_jsonl
from demur.review import from_labels
from demur.rules.fields import Slug
from demur.web.access import CallerName, ProjectToAdminister, ProjectToRead, ProjectToReview
from demur.web.dependencies import CurrentSettings
from demur.web.downloads import download
from demur.web.request_body import FileBody, JsonRoute

router = APIRouter(prefix="/golden-sets", tags=["Golden sets"], route_class=JsonRoute)

_CSV_EXAMPLE = "id,question,answerable,answers\ng-1,How long do I have to return it?,yes,30 days\n"


@dataclass(frozen=True)
class SetList:
    items: list[sets.SetSummary]


@dataclass(frozen=True)
class History:
    items: list[items.Version]


class FromLabels(BaseModel):
    # A misspelt `preview`, or a filter in the wrong place, must not store anything.
    model_config = ConfigDict(extra="forbid")

    answerable: dict[str, bool] = Field(
        default={}, description="By run id, for the questions that the labels leave `undecided`."
    )
    merge: bool = Field(default=True, description="Make one item of questions that mean the same.")
    preview: bool = Field(default=False, description="Store nothing.")


class DraftItem(BaseModel):
    id: str | None
    question: str
    wordings: list[str]
    answerable: bool | None
    run_ids: list[str]

    @classmethod
    def of(cls, draft: from_labels.Draft) -> "DraftItem":
        words = draft.item().model_dump(include={"question", "wordings"})
        return cls(id=draft.id, answerable=draft.answerable, run_ids=draft.run_ids, **words)


@dataclass(frozen=True)
class MadeFromLabels:
    created: int
    items: list[DraftItem]
    undecided: list[DraftItem]
    left_out: from_labels.LeftOut


@router.get("")
def list_golden_sets(project: ProjectToRead) -> SetList:
    """The project's golden sets."""
    with project.read() as tx:
        return SetList(sets.list_sets(tx))


@router.delete("/{name}", status_code=204)
def delete_golden_set(project: ProjectToAdminister, author: CallerName, name: str) -> None:
    """Delete every item of a set, and re-grade the runs."""
    edits.delete_set(project, name, author)


@router.post(
    "/{name}/items",
    openapi_extra=openapi.records_body("Item", openapi.ITEM, _CSV_EXAMPLE),
)
def post_golden_items(
    project: ProjectToReview,
    settings: CurrentSettings,
    author: CallerName,
    name: Slug,
    body: FileBody,
    mapping: Annotated[tuple[str, ...], Query(alias="map", description="`FIELD=COLUMN`")] = (),
    date_order: DateOrder | None = None,
    answerable: Annotated[
        bool | None, Query(description="`yes` or `no`, for the rows that do not say.")
    ] = None,
) -> edits.ImportSummary:
    """Add or update items from JSON, NDJSON, CSV, xlsx or SQuAD 2.0, and re-grade the runs."""
    file = read_golden(
        body,
        ReadOptions(
            parse_overrides(mapping), date_order, settings.max_nesting, settings.max_body_bytes
        ),
        answerable,
    )
    return edits.import_items(project, name, file.checked_items(), author)


@router.post("/{name}/from-labels", openapi_extra=FILTER_PARAMETERS)
def make_items_from_labels(
    project: ProjectToReview,
    settings: CurrentSettings,
    author: CallerName,
    name: Slug,
    filters: Filters,
    asked: Annotated[FromLabels | None, Body(examples=[{"preview": True}])] = None,
    preview: Annotated[bool, Query(description="Store nothing.")] = False,
) -> MadeFromLabels:
    """Turn labelled runs into items. Questions that the labels do not settle are only listed."""
    asked = asked or FromLabels()
    encoder = current_encoder(settings) if asked.merge else None
    found = from_labels.draft_items(project, filters, encoder)
    drafts = from_labels.decide(found.drafts, asked.answerable)
    made = [draft for draft in drafts if draft.answerable is not None]
    if not (preview or asked.preview):
        made = from_labels.make_items(project, name, made, author)
    return MadeFromLabels(
        created=sum(draft.id is not None for draft in made),
        items=list(map(DraftItem.of, made)),
        undecided=[DraftItem.of(draft) for draft in drafts if draft.answerable is None],
        left_out=found.left_out,
    )


@router.get("/{name}/items")
def list_golden_items(
    project: ProjectToRead,
    name: str,
    limit: Limit = 100,
    cursor: Cursor = None,
    q: Annotated[str | None, Query(description="Words in the question, or an id.")] = None,
    answerable: bool | None = None,
) -> items.ItemPage:
    """The current items, in the order in which they were first added."""
    with project.read() as tx:
        return items.list_items(tx, name, limit=limit, cursor=cursor, q=q, answerable=answerable)


@router.get("/{name}/items/{id:text}")
def read_golden_item(project: ProjectToRead, name: str, id: str) -> items.StoredItem:
    """The current version of one item."""
    with project.read() as tx:
        return items.find_item(tx, name, id)


@router.delete("/{name}/items/{id:text}", status_code=204)
def delete_golden_item(
    project: ProjectToAdminister, author: CallerName, name: str, id: str
) -> None:
    """Delete an item, keeping its history, and re-grade the runs."""
    edits.delete_item(project, name, id, author)


@router.get("/{name}/history/{id:text}")
def read_golden_history(project: ProjectToRead, name: str, id: str) -> History:
    """Every version of an item, newest first."""
    with project.read() as tx:
        return History(items.item_history(tx, name, id))


@router.get("/{name}/export", response_class=StreamingResponse)
def export_golden_set(
    project: ProjectToAdminister, name: str, format: Literal["csv", "jsonl"] = "jsonl"
) -> StreamingResponse:
    """The set as a file that can be imported again."""
    with project.read() as tx:
        exported = items.export_items(tx, name)
    return download((write_csv if format == "csv" else write_jsonl)(exported), name, format)
