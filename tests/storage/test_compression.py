import json
import random

import sqlalchemy as sa

from demur.storage.bodies import may_have
from demur.storage.tables import prompts, run_bodies, runs
from tests.support.api import ok, refusal
from tests.support.recount import assert_consistent

PROMPT = f'Say "é"\n{random.Random(0).randbytes(2000).hex()}'


def values(store, query):
    with store.read() as session:
        return session.scalars(query).all()


def test_runs_share_a_prompt_despite_its_timestamp_until_the_last_goes(api, store):
    posted = [
        refusal(f"r{n}", system_prompt=f"It is 2026-03-0{n} 09:0{n}. {PROMPT}") for n in (1, 2)
    ]
    system = {"role": "system", "content": f"It is 4 March 2026. {PROMPT}"}
    posted.append(refusal("r3", messages=[system]))
    api.add_runs(*posted)
    api.add_runs(posted[0], project="other")

    assert max(map(len, values(store, sa.select(run_bodies.c.compressed)))) < 300
    assert [each["runs"] for each in ok(api.get("/prompts"))["items"]] == [3]
    assert api.run("r2")["system_prompt"] == posted[1]["system_prompt"]
    lines = map(json.loads, api.get("/export/runs").content.splitlines())
    assert [line["posted"] for line in lines if "posted" in line] == posted
    assert (api.add_runs(*posted)["duplicates"], len(api.ids(q="gold"))) == (3, 3)
    left = []
    for run in posted:
        ok(api.delete(f"/runs/{run['id']}"))
        left.append(len(values(store, sa.select(prompts.c.id))))
    assert left == [2, 2, 1]
    assert api.run("r1", project="other")["system_prompt"] == posted[0]["system_prompt"]
    assert_consistent(store)


def test_a_query_finds_drafts_and_contexts_in_short_and_long_bodies(api, store):
    for size, prompt in (("short", "Be brief."), ("long", PROMPT)):
        api.add_runs(
            *(
                refusal(f"{size} {f}", system_prompt=prompt, **{f: "x"})
                for f in ("draft", "context")
            )
        )
    for field in ("draft", "context"):
        found = values(store, sa.select(runs.c.external_id).where(may_have(field)))
        assert sorted(found) == [f"long {field}", f"short {field}"]
