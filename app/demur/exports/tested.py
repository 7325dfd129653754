"""Export and restore the results of the verification gate and of the team's own tests."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.exports.lines import GateCheckLine, GateLine, ResultLine, RunLine
from demur.formats.json_records import Record
from demur.rules.verification import GateCheck
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables.review import results
from demur.storage.tables.verification import gate_calls, gate_results

_CALL_FIELDS = [name for name in GateLine.model_fields if name != "checks"]
_CHEAPEST_FIRST = list(GateCheck)


def tested_fields(tx: Tx, run_keys: Sequence[int]) -> dict[int, dict[str, Any]]:
    """`gate` and `results`, for the lines of those runs that have them."""
    fields: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for key, call in _rows(tx, gate_calls, _CALL_FIELDS, run_keys):
        fields[key]["gate"] = call | {"checks": []}
    checks = _rows(tx, gate_results, list(GateCheckLine.model_fields), list(fields))
    for key, check in sorted(checks, key=lambda found: _CHEAPEST_FIRST.index(found[1]["name"])):
        fields[key]["gate"]["checks"].append(check)
    posted = _rows(tx, results, list(ResultLine.model_fields), run_keys)
    for key, result in sorted(posted, key=lambda found: found[1]["name"]):
        fields[key].setdefault("results", []).append(result)
    return fields


def _rows(
    tx: Tx, table: sa.Table, names: Sequence[str], run_keys: Sequence[int]
) -> list[tuple[int, dict[str, Any]]]:
    if not run_keys:
        return []
    query = sa.select(*table.c["run_id", *names]).where(
        in_list(tx.session, table.c.run_id, run_keys)
    )
    return [(key, dict(zip(names, values, strict=True))) for key, *values in tx.rows(query)]


def restore_tested(tx: Tx, lines: Sequence[tuple[Record, RunLine]], new: Mapping[str, int]) -> None:
    """Restore the results of the new runs. If a run has several lines, the first is used."""
    by_key = {key: line for _, line in reversed(lines) if (key := new.get(line.posted["id"]))}
    gated = {key: line.gate for key, line in by_key.items() if line.gate}
    calls = [
        gate.model_dump(exclude={"checks"}) | {"run_id": key, "project_id": tx.project.id}
        for key, gate in gated.items()
    ]
    tx.execute_many(sa.insert(gate_calls), calls)
    _insert(tx, gate_results, {key: gate.checks for key, gate in gated.items()})
    if tested := {key: line.results for key, line in by_key.items() if line.results}:
        _insert(tx, results, tested)
        grading.regrade(tx, tested)


def _insert(
    tx: Tx, table: sa.Table, of_runs: Mapping[int, Sequence[GateCheckLine | ResultLine]]
) -> None:
    redactor = tx.project.redactor()
    rows = [
        each.model_dump() | {"run_id": key, "detail": redactor.value(each.detail)}
        for key, its in of_runs.items()
        for each in its
    ]
    tx.execute_many(sa.insert(table), rows)
