"""Export and restore the calls to the verification gate."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from demur.exports.lines import GateCheckLine, GateLine, RunLine
from demur.rules.verification import GateCheck
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables.verification import gate_calls, gate_results

_CALL_FIELDS = [name for name in GateLine.model_fields if name != "checks"]
_CHEAPEST_FIRST = list(GateCheck)


def gate_fields(tx: Tx, run_keys: Sequence[int]) -> dict[int, dict[str, Any]]:
    """`gate`, for the lines of those runs that have one."""
    calls = _rows(tx, gate_calls, _CALL_FIELDS, run_keys)
    gates: dict[int, dict[str, Any]] = {key: call | {"checks": []} for key, call in calls}
    checks = _rows(tx, gate_results, list(GateCheckLine.model_fields), list(gates))
    for key, check in sorted(checks, key=lambda found: _CHEAPEST_FIRST.index(found[1]["name"])):
        gates[key]["checks"].append(check)
    return {key: {"gate": gate} for key, gate in gates.items()}


def _rows(
    tx: Tx, table: sa.Table, names: Sequence[str], run_keys: Sequence[int]
) -> list[tuple[int, dict[str, Any]]]:
    if not run_keys:
        return []
    query = sa.select(*table.c["run_id", *names]).where(
        in_list(tx.session, table.c.run_id, run_keys)
    )
    return [(key, dict(zip(names, values, strict=True))) for key, *values in tx.rows(query)]


def restore_gates(tx: Tx, new: Mapping[int, RunLine]) -> None:
    gates = {key: line.gate for key, line in new.items() if line.gate}
    calls = [
        gate.model_dump(exclude={"checks"}) | {"run_id": key, "project_id": tx.project.id}
        for key, gate in gates.items()
    ]
    tx.execute_many(sa.insert(gate_calls), calls)
    redactor = tx.project.redactor()
    checks = [
        check.model_dump() | {"run_id": key, "detail": redactor.text(check.detail)}
        for key, gate in gates.items()
        for check in gate.checks
    ]
    tx.execute_many(sa.insert(gate_results), checks)
