"""Validate, redact and classify a posted run. None of this needs the database or a lock."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Any

from demur.checks import has_anything_to_check
from demur.detection import Detector
from demur.errors import InvalidInputError, Problem
from demur.formats.json_records import Record
from demur.rules.instants import MICROSECOND, now
from demur.rules.prompts import text_digest, without_timestamps
from demur.rules.providers import read_reply
from demur.rules.run_size import check_text
from demur.rules.text import question_key
from demur.rules.transcript import read_transcript
from demur.rules.vocabulary import DIMENSION_COLUMNS
from demur.runs.posted import parse_run
from demur.storage.compression import EncodedBody, encode_body
from demur.storage.search_terms import index_text
from demur.storage.tables import Project

_COPIED = (
    *DIMENSION_COLUMNS,
    *("conversation_id", "user_id", "task_id", "retry_of", "confidence"),
)
_SETTINGS = attrgetter("redact", "redact_patterns", "refusal_phrases")


@dataclass(slots=True)
class PreparedRun:
    """A valid run: its body, its row, and its search terms."""

    record: Record
    id: str
    body: dict[str, Any]
    row: dict[str, Any]
    terms: list[str]
    # Its system prompt, without timestamps.
    prompt: str | None
    encoded: EncodedBody = field(init=False)

    def __post_init__(self) -> None:
        self.encoded = encode_body(self.body, self.prompt)

    def problem(self, cause: str, field: str) -> Problem:
        return Problem(cause, field, self.record.index, self.record.line)


class Preparer:
    """Applies one project's settings to the runs that are posted to it."""

    def __init__(self, project: Project, max_nesting: int) -> None:
        self._redactor = project.redactor()
        self._detector = Detector(project.refusal_phrases)
        self._max_nesting = max_nesting
        self._settings = _SETTINGS(project)

    def is_for(self, project: Project) -> bool:
        return bool(self._settings == _SETTINGS(project))

    def all(self, records: Sequence[Record]) -> tuple[list[PreparedRun], list[Problem]]:
        prepared_runs, problems = [], []
        first_instant = now() - len(records) * MICROSECOND
        for position, record in enumerate(records):
            try:
                # Undated runs keep the order in which they were posted.
                prepared_runs.append(self.one(record, first_instant + position * MICROSECOND))
            except InvalidInputError as error:
                problems += record.locate(error)
        return prepared_runs, problems

    def one(self, record: Record, received_at: datetime) -> PreparedRun:
        run = parse_run(record.fields(self._max_nesting))
        run_id = run.id or uuid.uuid4().hex
        body = self._redactor.run(run.body() | {"id": run_id})
        transcript = read_transcript(body)
        check_text(transcript)
        if transcript.input is None and run.golden_id is None:
            cause = "is required, unless `messages` has a user's message or `golden_id` is given"
            raise InvalidInputError.because(cause, "input")
        prompt = transcript.system_prompt and without_timestamps(transcript.system_prompt)
        row = {
            **dict(zip(_COPIED, map(body.get, _COPIED), strict=True)),
            "external_id": run_id,
            "received_at": received_at,
            "started_at": run.started_at or received_at,
            "golden_ref": run.golden_id,
            "golden_set_ref": run.golden_set,
            "question_key": question_key(transcript.input) if transcript.input else None,
            "prompt_digest": prompt and text_digest(prompt),
            "model": body.get("model") or read_reply(body.get("response")).model,
            "checked": not has_anything_to_check(body),
            **self._detector.report(body, transcript).columns(),
        }
        return PreparedRun(record, run_id, body, row, [index_text(transcript)], prompt)
