"""Jobs that compress the bodies and spans that an earlier release stored as text."""

from typing import Any

import sqlalchemy as sa

from demur.otlp import stored_spans
from demur.rules.prompts import without_timestamps
from demur.storage import jobs
from demur.storage.bodies import load_bodies, next_keys, replace_bodies, save_borrowed_inputs
from demur.storage.compression import LONG_BODY, encode_body
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import run_bodies, spans

# And the rest of the last one's trace.
_SPANS_AT_ONCE = 200


def _compress_bodies(tx: Tx, payload: dict[str, Any]) -> dict[str, Any] | None:
    if not (keys := next_keys(tx, payload.get("through"))):
        return None
    long = sa.select(run_bodies.c.run_id).where(sa.func.length(run_bodies.c.posted) >= LONG_BODY)
    bodies = load_bodies(tx, tx.values(long.where(in_list(tx.session, run_bodies.c.run_id, keys))))
    encoded = {
        key: encode_body(body.posted, without_timestamps(body.transcript.system_prompt or ""))
        for key, body in bodies.items()
    }
    replace_bodies(tx, encoded, {key: body.redaction for key, body in bodies.items()})
    save_borrowed_inputs(tx, {k: b.borrowed_input for k, b in bodies.items() if b.borrowed_input})
    return {"through": keys[-1] - 1}


def _compress_spans(tx: Tx, payload: dict[str, Any]) -> dict[str, Any] | None:
    following = sa.select(spans.c.trace_id, spans.c.posted != "").where(
        spans.c.project_id == tx.project.id, spans.c.trace_id > payload.get("after", "")
    )
    if not (rows := tx.rows(following.order_by(spans.c.trace_id).limit(_SPANS_AT_ONCE))):
        return None
    names = {trace_id for trace_id, is_text in rows if is_text}
    # The last trace may have text in a span that the limit left out.
    names.add(last := rows[-1].trace_id)
    names -= stored_spans.waiting_traces(tx, names)  # Assembling those will compress them.
    contents = stored_spans.read_contents(tx, names)
    whole = {name: stored_spans.encode(stored_spans.decode(its)) for name, its in contents.items()}
    oldest = {name: ids[0] for name, ids in stored_spans.span_ids(tx, names).items()}
    stored_spans.clear_contents(tx, names)
    stored_spans.add_batches(tx, whole, oldest, waiting=False)
    return {"after": last}


JOB_HANDLERS: jobs.Handlers = {
    "compress_bodies": _compress_bodies,
    "compress_spans": _compress_spans,
}
