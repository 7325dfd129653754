"""The answer states an amount or a fact that the run's own tool results contradict.

An answer that merely goes beyond its tools is not flagged: some result must say otherwise.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from demur.checks.check_input import CheckInput
from demur.checks.steps.events import EventKind
from demur.checks.steps.results import StepResult, Value, read_results, read_values, words_of
from demur.checks.steps.strength import Strength
from demur.rules.amounts import Amount, Numbers, derived_numbers, numbers_in, read_amounts
from demur.rules.findings import Finding, FindingKind

READS = ("steps", "messages")

_ADVICE = (
    "The tool's result and the answer disagree. If the tool is right, tell the agent to quote "
    "results as they are, and check its answer against them before it is sent."
)
_CLAUSE_END = re.compile(r"[.!?;,](?=\s|$)|\n|\b(?:but|and|because)\b")
_NOT_ASSERTED = re.compile(
    r"n['’]t\b|\b(?:not|no|never|cannot|unable|if|once|when|until|will|would|should|could|may|can"
    r"|whether|before|to be)\b|['’]ll\b",
    re.IGNORECASE,
)
_HYPOTHETICAL = re.compile(r"\b(?:if|would|could|can)\b", re.IGNORECASE)
_OWNED = re.compile(r"\byour (?:\w+ ){1,2}of \W?$", re.IGNORECASE)
_MONEY = frozenset("balance amount total price cost fee refund due owed credit charge fund".split())
_LABEL = frozenset("id number code date time year phone zip version status at".split())
_JUST_A_NUMBER = re.compile(r"[-$€£¥₹ ]{0,3}\d[\d,.]{0,24}(?: ?[A-Z]{3})?")
_DATE_OR_UNIT = re.compile(r"[-/:]\d|[A-Za-z]| ?%| (?:\w+ )?(?:second|minute|hour|day|week|month)")
_LINKING_WORDS = frozenset("is are was of at now currently only stands comes to about".split())
_TO_BE = frozenset(("is", "are", "been"))
_FAILED = "failed failure error declined denied rejected"
# For a claim, the states that rule it out.
_RULED_OUT = {
    claim: frozenset(states.split())
    for claims, states in (
        ("delivered", f"pending processing shipped transit cancelled canceled lost {_FAILED}"),
        ("shipped dispatched", f"pending processing cancelled canceled {_FAILED}"),
        ("cancelled canceled", "active shipped delivered confirmed failed error"),
        ("approved confirmed paid completed", f"pending unpaid cancelled canceled {_FAILED}"),
        ("refunded processed issued booked sent succeeded successful", _FAILED),
        ("active", "inactive expired suspended cancelled canceled closed"),
    )
    for claim in claims.split()
}
_CLAIM = re.compile(
    rf"(?:\b(?:is|are|was|were|been|has|have|I)|['’]ve) (?:\w+ly |already |now |still )?"
    rf"({'|'.join(_RULED_OUT)})\b",
    re.IGNORECASE,
)
_TESTS_PASS = re.compile(r"\ball (?:\w+ ){0,2}tests (?:are |now |have )*pass", re.IGNORECASE)
_LONGEST_CLAUSE = 400
_LONGEST_ANSWER = 20_000


def check(run: CheckInput) -> Iterator[Finding]:
    answer = (run.transcript.output or "")[:_LONGEST_ANSWER]
    if not answer or not (results := read_results(run.posted, run.calls)):
        return
    clauses = [clause.strip()[:_LONGEST_CLAUSE] for clause in _CLAUSE_END.split(answer)]
    claims = [clause for clause in clauses if clause and not _NOT_ASSERTED.search(clause)]
    stated = [(clause, amount) for clause in clauses for amount in read_amounts(clause)]
    statuses = [clause for clause in claims if _CLAIM.search(clause)]
    facts = [clause for clause in claims if not _TO_BE.isdisjoint(words_of(clause))]
    values = read_values(run.calls, results) if stated or statuses or facts else []
    for what, found in (
        ("amount", _amounts(run, results, values, stated)),
        ("status", _states(values, statuses, answer)),
        ("fact", _boolean_fields(values, facts)),
    ):
        for clause, value in islice(found, 1):
            cause = f"{what} contradicts {value.result.tool[:60] or 'a tool'}"
            yield _finding(cause, clause, str(value), value.result.step)
    yield from _failing_tests(run, claims)


def _finding(cause: str, clause: str, result: str, step: int | None) -> Finding:
    evidence = f"The answer says “{clause}”, but {result}."
    return Finding(FindingKind.TOOL_MISMATCH, cause, evidence, _ADVICE, step)


def _amounts(
    run: CheckInput,
    results: list[StepResult],
    values: list[Value],
    stated: list[tuple[str, Amount]],
) -> Iterator[tuple[str, Value]]:
    if not stated:
        return
    figures = [(value, number) for value in values if (number := _figure(value)) is not None]
    by_word = _unreported(figures, [amount for _, amount in stated])
    suspects = [
        (clause, amount, value)
        for clause, amount in stated
        if (value := next(filter(None, map(by_word.get, _subjects(clause, amount))), None))
        and not _is_hypothetical(clause, amount)
    ]
    # Reading every number in the run is the slow part, so it comes last.
    if suspects:
        known = _known(run, results, figures)
        yield from ((clause, value) for clause, amount, value in suspects if not known.hold(amount))


def _is_hypothetical(clause: str, amount: Amount) -> bool:
    """ "You can spend your balance of $100" is hypothetical, but still states the balance."""
    return bool(_HYPOTHETICAL.search(clause)) and not _OWNED.search(clause, 0, amount.start)


def _figure(value: Value) -> float | None:
    text = str(value.value)
    if not _JUST_A_NUMBER.fullmatch(text) or not _LABEL.isdisjoint(value.words[-1:]):
        return None
    return next(numbers_in(text), None)


def _known(
    run: CheckInput, results: list[StepResult], figures: list[tuple[Value, float]]
) -> Numbers:
    """Every number that the agent was given, or could simply have worked out."""
    said = run.transcript
    texts = [said.input, said.system_prompt, *(said.context or ())]
    texts += [turn.text for turn in said.earlier_turns]
    texts += [f"{result.given} ; {result.output}" for result in results]
    given = [number for text in texts for number in numbers_in(text or "")]
    columns = defaultdict(list)
    for value, number in figures:
        columns[value.name].append(number)
    numbers = [number for _, number in figures]
    totals = [sum(numbers), *map(sum, columns.values())]
    counts = [float(len(column)) for column in columns.values() if len(column) > 1]
    means = [sum(column) / len(column) for column in columns.values()]
    # Payment systems count in cents.
    cents = [number / 100 for number in (*numbers, *totals) if number % 1 == 0]
    terms = [*islice(dict.fromkeys(numbers_in(said.input or "")), 4), *numbers]
    return Numbers([*given, *totals, *counts, *means, *cents, *derived_numbers(terms)])


def _unreported(figures: list[tuple[Value, float]], stated: list[Amount]) -> dict[str, Value]:
    """The tools' figures, by the words that name them, except those that the answer states."""
    said = Numbers(reading for amount in stated for reading in amount.readings)
    rounded = Numbers(r for amount in stated if amount.slack > 0.5 for r in amount.readings)
    by_word, reported = {}, set()
    for value, number in figures:
        words = [word.removesuffix("s") for word in value.words]
        words += ["$"] if not _MONEY.isdisjoint(words) or "$" in str(value.value) else []
        by_word.update(dict.fromkeys(words, value))
        exactly, nearly = (Amount(0, 0, (number,), by, is_money=False) for by in (0.05, 0.5))
        if said.hold(exactly) or rounded.hold(nearly):
            reported.update(words)
    return {word: value for word, value in by_word.items() if word not in reported}


def _subjects(clause: str, amount: Amount) -> list[str]:
    """The words that say what a number measures."""
    before, after = clause[: amount.start], clause[amount.end :]
    if amount.is_money:
        words = [word.removesuffix("s") for word in words_of(clause)]
        is_about_money = {"have", "ha", "owe", "left", "account", "available"} | _MONEY
        return words + (["$"] if not is_about_money.isdisjoint(words) else [])
    if before.endswith(("#", "-", "/", ":")) or _DATE_OR_UNIT.match(after):
        return []
    leading = words_of(before)
    named = [word for word in leading if word not in _LINKING_WORDS][-1:]
    # "The count is 7" gives a count, and "order 7" only names an order.
    linked = named if leading[-1:] != named or before.rstrip().endswith(":") else []
    return [word.removesuffix("s") for word in (*linked, *words_of(after)[:3])]


def _states(values: list[Value], claims: list[str], answer: str) -> Iterator[tuple[str, Value]]:
    """Only the last result counts: an earlier one may be out of date."""
    if not claims:
        return
    last = (value for value in values if value.result is values[-1].result)
    latest = [(value, state) for value in last if (state := _state(value))]
    if not latest:
        return
    held = {state for _, state in latest}
    if not held.isdisjoint(words_of(answer)):
        return
    for clause in claims:
        if any(held <= _RULED_OUT[claim.lower()] for claim in _CLAIM.findall(clause)):
            yield clause, latest[-1][0]


def _state(value: Value) -> str | None:
    last = value.words[-1] if value.words else ""
    if last in ("success", "ok") and value.value is False:
        return "failed"
    if last == "error" and value.value:
        return "error"
    is_state = last in ("status", "state") or value.name == value.result.tool
    words = words_of(value.value) if is_state and isinstance(value.value, str) else []
    return words[-1] if 0 < len(words) <= 2 and words[0] not in ("no", "not") else None


def _boolean_fields(values: list[Value], claims: list[str]) -> Iterator[tuple[str, Value]]:
    """A field such as `in_stock` is false, and the answer says "is in stock"."""
    if not claims:
        return
    off, on = {}, set()
    for value in values:
        if (flag := str(value.value).lower()) not in ("true", "false"):
            continue
        phrase = tuple(word for word in words_of(value.name) if word not in ("is", "has"))
        if flag == "false":
            off[phrase] = value
        else:
            on.add(phrase)
    for clause in claims if off else ():
        words = [word for word in words_of(clause) if word not in ("currently", "still", "now")]
        for at in (at + 1 for at, word in enumerate(words) if word in _TO_BE):
            for phrase in (tuple(words[at : at + length]) for length in (1, 2, 3)):
                if phrase and phrase in off and phrase not in on:
                    yield clause, off[phrase]


def _failing_tests(run: CheckInput, claims: list[str]) -> Iterator[Finding]:
    claim = next(filter(_TESTS_PASS.search, claims), None)
    if claim is None:
        return
    ran = [e for e in run.events if e.what == EventKind.RAN]
    last = next((e for e in reversed(ran) if e.strength == Strength.TESTS), None)
    if last and last.exit_code and "|" not in last.line:
        result = f"the last test run, `{last.command}`, exited with {last.exit_code}"
        yield _finding("failing tests reported as passing", claim, result, last.step)
