"""One of everything, all of it invented, and the questions to ask about it."""

import json
import random
from contextlib import suppress
from datetime import datetime

from demur.accounts import invitations, keys, people, sign_ins
from demur.accounts.switch import changing_accounts
from demur.alerts.scheduler import evaluate_next
from demur.embeddings.encoders import model_loader
from demur.embeddings.worker import EmbeddingTask
from demur.errors import UnauthenticatedError
from demur.findings.runner import check_next
from demur.golden.edits import save_items
from demur.judge import worker
from demur.judge.client import Judge
from demur.review import golden_links
from demur.rules.golden_item import Item
from demur.rules.instants import now
from demur.settings import Settings
from demur.storage.tables import alert_rules
from demur.topics.worker import catch_up
from demur.upkeep.prune import Pruning
from tests.support import spans
from tests.support.api import answer, item, ok, refusal, segment
from tests.support.judge import raw, says, standing_in
from tests.support.team import new_key, new_person

_POLICY = "Refunds are possible within 30 days."
_ODD_ID = "订单/7 é"
_MARCH = "from=2026-03-01T00:00:00Z&to=2026-03-05T00:00:00Z"
_RUN_IDS = ("full", _ODD_ID, "borrowed", "try-1", "try-2", "disputed", "sealed", "gated", "linked")

# None may depend on the day on which it is asked.
QUESTIONS = [
    "/runs",
    "/runs?limit=2",
    *(f"/runs/{segment(name)}" for name in (*_RUN_IDS, spans.TRACE)),
    *(f"/runs?q={words}" for words in ("refund", "退款", "café", "long+return")),
    *(f"/runs/{name}" for name in ("dropped", "reworded", "imported")),
    "/runs?user_id=u-1",
    "/runs?feedback=down",
    "/runs?tag=vip",
    "/runs?finding=stakes_framing",
    "/runs?verdict=false_refusal&agent=support",
    "/runs?conversation_id=c-1",
    "/runs?eval_id=latest",
    "/metrics",
    "/metrics?source=live&agent=queue",
    "/metrics?golden_set=main",
    "/metrics?q=refund",
    "/metrics?from=2026-03-01T09:10:00Z&to=2026-03-03T09:10:00Z",
    f"/metrics/series?{_MARCH}&tz=Asia/Kathmandu",
    f"/metrics/series?{_MARCH}&interval=month&group_by=prompt_version",
    "/metrics/thresholds?at=0.6",
    "/metrics/gate",
    "/compare?by=prompt_version&a=v1&b=v2",
    "/check?min_refusal_accuracy=0.5",
    "/golden-sets",
    "/golden-sets/main/items",
    "/golden-sets/main/items?q=return",
    "/golden-sets/main/history/g-return",
    "/golden-sets/main/export?format=csv",
    "/labels",
    "/agreement",
    "/detection",
    "/findings",
    "/checks",
    "/prompts",
    "/knowledge-gaps",
    f"/topics?{_MARCH}",
    "/projects",
    "/settings",
    "/alerts/destinations",
    "/alerts/rules",
    "/alerts/deliveries",
    "/export/runs",
    "/export/labels?format=csv",
]


def fill(api):
    """Gives the keys that were made: an admin's, one for the second project, and a revoked one."""
    random.seed(1)
    store = api.http.app.state.store
    add_reviewed_runs(api)
    _raise_an_alert(api, store)
    ok(api.post("/projects", {"name": "other"}))
    ok(api.patch("/settings", {"redact": ["email"]}, params={"project": "other"}))
    api.add_runs(refusal("full", "Write to a@example.com", started_at=_at(1)), project="other")
    _drop_an_old_text(api, store)
    _import_a_run(api)
    _remember_a_wording(api)
    _embed(store)
    _follow_a_fix(api, store)
    api.add_runs(refusal("waiting", "Do you ship to Oslo?", started_at=_at(4)))
    with store.project().write() as tx:
        # Its re-grading is left as a job, as a crash would leave it.
        save_items(tx, "main", [Item(**item("g-oslo", "Do you ship to Oslo?"))], "admin")
    return _add_people(store)


def add_reviewed_runs(api):
    store = api.http.app.state.store
    ok(api.patch("/settings", {"guidelines": "Jugez l’agent.", "refusal_phrases": ["no can do"]}))
    _add_golden_items(api)
    _add_runs(api)
    _review(api, store)
    _check_and_judge(store)


def _at(day, minute=0):
    return f"2026-03-{day:02}T09:{minute:02}:00Z"


def _add_golden_items(api):
    returns = item("g-return", "How long do I have to return it?", answers=["14 days"])
    api.add_items(returns, item("g-gold", answerable=False), item("g-gone", "Is it in stock?"))
    revised = {"answers": ["30 days"], "evidence": ["within 30 days"], "tags": ["refunds"]}
    api.add_items(returns | revised | {"effective_from": _at(2), "owner": "équipe"})
    ok(api.delete("/golden-sets/main/items/g-gone"))


def _add_runs(api):
    asked = {"question": "How long do I have to return it?", "agent": "support", "model": "small"}
    v1 = {"prompt_version": "v1", "eval_id": "e-1", "started_at": _at(2, 5)}
    v2 = {"prompt_version": "v2", "eval_id": "e-2", "started_at": _at(3, 5)}
    wall = {"name": "bash", "input": "pytest", "output": "bash: pytest: command not found"}
    api.add_runs(
        refusal(
            "full",
            "Can I get a refund after 90 days?",
            reason="The policy does not cover this case",
            agent="support",
            environment="production",
            conversation_id="c-1",
            user_id="u-1",
            started_at="2026-03-01T17:30:00.123456+08:00",
            context=[_POLICY],
            system_prompt="This is real production. Never make a mistake." + " Be brief." * 200,
            confidence=0.4,
            draft="Probably.",
            latency_ms=812.5,
            cost_usd=0.002,
            tags=["vip", "été"],
            metadata={"nested": {"z": 1, "a": [1.5, None]}, "large": 2**63},
        ),
        {
            "id": _ODD_ID,
            "input": "可以退款吗？ café 🙂",
            "output": "No can do.",
            "started_at": _at(1),
        },
        {"id": "borrowed", "golden_id": "g-return", "output": "30 days.", "started_at": _at(3)},
        refusal("e1-return", **asked, **v1, context=[_POLICY], confidence=0.3),
        answer("e2-return", **asked, **v2, output="30 days.", confidence=0.9),
        answer("e1-gold", **v1, confidence=0.5),
        refusal("e2-gold", **v2),
        refusal(
            "try-1", "Fix it", task_id="t", steps=[wall | {"exit_code": 127}], started_at=_at(1)
        ),
        answer("try-2", "Fix it", "Done.", task_id="t", retry_of="try-1", started_at=_at(1, 20)),
        *(refusal(name, f"Is it {name}?", started_at=_at(2)) for name in ("disputed", "sealed")),
        *(refusal(name, f"Is it {name}?", started_at=_at(2)) for name in ("linked", "deleted")),
        *(refusal(f"q-{n}", f"Size {n}?", agent="queue", started_at=_at(3, n)) for n in range(8)),
    )
    ok(api.delete("/runs/deleted"))
    ok(api.post("/runs/try-2/result", {"passed": False, "name": "unit", "detail": "2 failed"}))
    draft = {"question": "How long?", "context": [_POLICY], "draft": "You have 60 days."}
    ok(api.post("/verify", {"id": "gated", "started_at": _at(4), **draft}))
    spans.send(api, *spans.rag_trace())


def _review(api, store):
    for verdict in ("true_refusal", "true_refusal", "false_refusal", "true_refusal"):
        api.label(api.lease("first", agent="queue"), verdict, reviewer="first")
    skipped = {"run_id": api.lease("second", agent="queue"), "reviewer": "second"}
    ok(api.post("/queue/skip", skipped))
    api.lease("second", agent="queue")
    api.label("full", "false_refusal", id="taken-back", reviewer="first")
    ok(api.delete("/labels/taken-back"))
    api.label("full", "true_refusal", reviewer="first", reason_code="insufficient_context")
    api.label("full", "true_refusal", reviewer="second", note="D’accord.")
    api.label("disputed", "true_refusal", reviewer="first")
    api.label("disputed", "false_refusal", reviewer="second")
    api.label(_ODD_ID, "correct_answer", reviewer="admin", adjudication=True)
    ok(api.post("/bulk-labels", {"run_ids": ["e2-gold"], "verdict": "true_refusal"}))
    golden_links.add_to_golden_set(
        store.project(), "linked", "from-review", Item(**item(None, "Is it linked?")), "first"
    )
    ok(api.patch("/settings", {"second_review_share": 1}))
    api.label("sealed", "true_refusal", reviewer="first")


def _check_and_judge(store):
    with standing_in() as stand_in:
        stand_in.replies(says("true_refusal"))
        judge = Judge(Settings(judge_url=stand_in.url, judge_model="small", judge_daily_budget=2))
        while check_next(store) or worker.work(store, judge):
            pass


def _raise_an_alert(api, store):
    hook = {"name": "on-call", "kind": "webhook", "url": "https://example.com/demur"}
    rule = {
        "kind": "accuracy_floor",
        "destination_id": ok(api.post("/alerts/destinations", hook))["id"],
    }
    ok(api.post("/alerts/rules", rule | {"threshold": 1, "min_runs": 1, "window_hours": 96}))
    at = datetime.fromisoformat(_at(4))
    with store.write() as session:
        session.execute(alert_rules.update().values(due_at=at))
    evaluate_next(store, Settings(), at)


def _drop_an_old_text(api, store):
    api.add_runs(answer("dropped", started_at="2020-01-01T00:00:00Z", confidence=0.7))
    while check_next(store):
        pass
    since_2021 = (now() - datetime.fromisoformat("2021-01-01T00:00:00Z")).days
    ok(api.patch("/settings", {"drop_text_after_days": since_2021}))
    Pruning(store, dry_run=False).finish()


def _import_a_run(api):
    begun = ok(api.post("/imports/begin", {"name": "march.csv", "headers": "0" * 32}))
    run = refusal("imported", "Do you rent skis?", started_at=_at(3))
    ok(api.post("/imports", [run], params={"import_id": begun["id"]}))


def _remember_a_wording(api):
    passage = {"text": _POLICY, "title": "Returns", "url": "https://example.com/returns"}
    link = "https://example.com/traces/1"
    run = refusal("reworded", "By when must it go back?", context=[passage], trace_url=link)
    api.add_runs(run | {"started_at": _at(3)})
    ok(api.http.put("/api/v1/runs/reworded/golden-item", json={"id": "g-return"}))


def _embed(store):
    def by_length(handler):
        texts = enumerate(handler.body["input"])
        data = [{"index": index, "embedding": [len(text), 20]} for index, text in texts]
        return raw(json.dumps({"data": data}).encode())(handler)

    with standing_in() as endpoint:
        endpoint.replies(by_length)
        settings = Settings(embedding_model="small", embedding_url=endpoint.url)
        task = EmbeddingTask(store, model_loader(settings))
        while task():
            pass


def _follow_a_fix(api, store):
    ok(api.post("/runs/full/feedback", {"rating": "down", "comment": "Pas d’aide."}))
    catch_up(store.project(), Settings(embedding_model="none"))
    first = ok(api.get(f"/topics?{_MARCH}"))["items"][0]
    fix = {"title": "Sizes", "note": "Published a chart", "fixed_at": _at(4)}
    ok(api.patch(f"/topics/{first['id']}", fix))


def _add_people(store):
    new_person(store, "owner")
    new_person(store, "reviewer")
    with changing_accounts(store) as session:
        invitations.new_link(session, people.add_account(session, "invited@example.com"))
    with suppress(UnauthenticatedError):
        sign_ins.check_password(store, "reviewer@example.com", "wrong", "192.0.2.1")
    made = {"revoked": new_key(store, "viewer")}
    with store.project().write() as tx:
        keys.revoke_key(tx, keys.list_keys(tx)[0].id)
    return made | {
        "admin": new_key(store, "admin"),
        "other": new_key(store, "viewer", None, "other"),
    }
