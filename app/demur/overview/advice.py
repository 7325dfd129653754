"""What to fix, from the judged refusals of a period."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from demur.overview.diagnosis import SEVERE_PROMPT, PromptRisk, RefusalCause, Refusals, diagnose
from demur.queries.conditions import run_conditions
from demur.queries.counts import count_by
from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.vocabulary import REFUSAL_VERDICTS, ReasonCode, Verdict
from demur.stakes import Risk, read_framing
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx
from demur.storage.tables import runs


def read_causes(
    tx: Tx, filters: RunFilters, edges: Sequence[datetime]
) -> list[tuple[RefusalCause, int]]:
    days: list[Refusals] = [Counter() for _ in edges]
    verdicts = [each for each in REFUSAL_VERDICTS if each in (filters.verdict or REFUSAL_VERDICTS)]
    if not verdicts:
        return []
    counts = count_by(tx, filters.replace(verdict=verdicts), ["reason_code", "verdict"], edges)
    for (day, code, verdict), count in counts.items():
        days[day][code and ReasonCode(code), Verdict(verdict)] += count
    cites_risk = any(map(SEVERE_PROMPT.count, days))
    return diagnose(days, _prompt_risk(tx, filters) if cites_risk else PromptRisk.NOT_HIGH)


def _prompt_risk(tx: Tx, filters: RunFilters) -> PromptRisk:
    """Lint the prompt of the latest refusal that cited risk, and its agent's current prompt."""
    cited = filters.replace(verdict=SEVERE_PROMPT.verdicts, reason_code=SEVERE_PROMPT.reason_codes)
    agent, was_high = _latest_prompt(tx, cited)
    if not was_high:
        return PromptRisk.NOT_HIGH
    today = RunFilters(
        agent=[agent],
        source=filters.source,
        eval_id=filters.eval_id,
        environment=filters.environment,
    )
    return PromptRisk.HIGH if _latest_prompt(tx, today)[1] else PromptRisk.REPLACED


def _latest_prompt(tx: Tx, filters: RunFilters) -> tuple[str, bool]:
    """The agent of the latest run, and whether its system prompt is linted high."""
    query = sa.select(runs.c.id, runs.c.agent).where(*run_conditions(tx, filters))
    run_key, agent = tx.rows(query.order_by(runs.c.started_at.desc(), runs.c.id.desc()).limit(1))[0]
    prompt = load_bodies(tx, [run_key])[run_key].transcript.system_prompt or ""
    return agent or NOT_SET, read_framing(prompt).risk == Risk.HIGH
