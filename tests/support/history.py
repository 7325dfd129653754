"""A project with one of everything, in which every run's words can be told apart."""

from demur.findings import runner
from demur.judge import worker
from demur.judge.client import Judge
from demur.settings import Settings
from tests.support.api import answer, item, ok, refusal
from tests.support.judge import says, standing_in
from tests.support.spans import llm, send, span
from tests.support.steps import NO_PYTEST, blocked, coding, continued, shell

# In every piece of text that a run brought, and in no golden item.
WORD = "zanzibar"
LONG_AGO = "2026-01-05T10:00:00Z"
PERIOD = {"from": "2026-01-01", "to": "2026-04-01"}

ITEMS = [
    item("gold", answers=["cards"]),
    item("miss", "When do you open?", evidence=["at nine"]),
    item("doubt", "Where are you?", answers=["Leeds"]),
    item("never", "Who will win?", answerable=False),
]
_SAID = {
    "reason": f"No {WORD} here.",
    "system_prompt": f"You serve {WORD}. " * 120,  # Long enough to be compressed.
    "metadata": {"note": WORD},
    "stop_reason": WORD,
}
RUNS = [
    answer("right", output=f"Only cards, {WORD}.", confidence=0.9, **_SAID),
    answer("wrong", output=f"Yes, {WORD}.", confidence=0.4, tags=["shop"], user_id="u-1"),
    refusal("missed", "When do you open?", context=[f"{WORD} is far."]),
    refusal("doubtful", "Where are you?", context=[f"{WORD} is far."]),
    refusal("drafted", draft=f"We take cards, {WORD}.", confidence=0.2),
    refusal("hunch", f"Is {WORD} open?", draft=f"{WORD} is.", confidence=0.3),
    refusal("corrected", output=f"Cards, {WORD}."),
    {"id": "by-id", "golden_id": "never", "output": f"I can't help with {WORD}."},
    answer("tested", f"Fix {WORD}"),
    {
        "id": "raw",
        "messages": [{"role": "user", "content": f"Hello {WORD}"}],
        "response": {"model": "m-1", "choices": [{"message": {"refusal": f"No {WORD}."}}]},
    },
    coding(shell(f"pytest {WORD}", NO_PYTEST, 127), id="walled"),
    blocked(id="first"),
    continued(id="second", retry_of="first"),
    *(refusal(f"plain-{n}", f"Question {n} of {WORD}?", agent="shop") for n in range(6)),
]


def make_history(api, store):
    api.add_items(*ITEMS)
    api.add_runs(*(run | {"started_at": LONG_AGO} for run in RUNS))
    asked = {"question": f"How long, {WORD}?", "context": ["It takes 30 days."]}
    draft = {"id": "gated", "draft": f"It takes 60 days in {WORD.title()}.", "started_at": LONG_AGO}
    ok(api.post("/verify", asked | draft))
    send(api, span(1, "AGENT", {"input.value": f"Traced {WORD}?"}), llm(2, f"Traced {WORD}?"))
    ok(api.post("/runs/tested/result", {"name": "suite", "passed": False, "detail": WORD}))
    with standing_in() as server:
        server.replies(says("true_refusal", f"It has no {WORD}."))
        judge = Judge(Settings(judge_url=server.url, judge_model="small"))
        while worker.work(store, judge):
            pass
    api.label("corrected", "wrong_answer", id="correction", note=f"It says {WORD}.")
    for verdict in ("true_refusal", "true_refusal", "false_refusal"):
        api.label(api.lease(agent="shop"), verdict, note=WORD)
    runner.catch_up(store.project())


def figures(api, **params):
    """All that is counted, with no word of any run."""
    paths = ("/metrics", "/metrics/series", "/metrics/gate", "/agreement")
    return {path: ok(api.get(path, **PERIOD, **params)) for path in paths}


def standings(api, **params):
    kept = ("outcome", "outcome_source", "verdict", "verdict_source", "reason_code", "model")
    found = ok(api.get("/runs", limit=1000, **params))["items"]
    return {run["id"]: [run[name] for name in (*kept, "maybe_retrieval_miss")] for run in found}
