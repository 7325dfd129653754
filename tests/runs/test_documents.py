from tests.support.api import ok, problems, refusal

LINK = "https://traces.example/t/1"


def stored(api, **fields):
    ok(api.post("/runs", refusal("r", **fields)))
    return ok(api.get("/runs/r"))


def test_documents_come_back_beside_a_context_of_strings(api):
    cards = {"text": "Cards.", "id": "7", "title": "Paying", "url": LINK, "score": 0.5}
    cash = {"page_content": "Cash.", "metadata": {"title": "Tills", "url": "javascript:alert(1)"}}
    run = stored(api, context=[cards, cash, "Cheques."], trace_url=LINK)
    bare = dict.fromkeys(cards)
    assert (run["context"], run["trace_url"]) == (["Cards.", "Cash.", "Cheques."], LINK)
    assert run["documents"] == [
        cards,
        bare | {"text": "Cash.", "title": "Tills"},
        bare | {"text": "Cheques."},
    ]
    page = api.page("/runs/r")
    assert ["Tills" in page, "Open the trace" in page, "javascript:" in page] == [True, True, False]


def test_only_a_web_address_is_a_link_to_a_trace(api):
    for address in ("javascript:alert(1)", " java\tscript:alert(1)", "data:text/html,x"):
        assert problems(api.post("/runs", refusal("r", trace_url=address))) == [
            "index 0, trace_url: must be an http or https address"
        ]
    for place in ("/traces/1", "s3://traces/1", "http:", 7):
        [run_id] = api.add_runs(refusal(None, trace_url=place))["ids"]
        run = api.run(run_id)
        assert (run["trace_url"], run["metadata"]) == (None, {"trace_url": place})


def test_a_response_that_cannot_be_read_is_said_so(api):
    [notice] = stored(api, response={"said": {"words": "No."}})["notices"]
    assert notice["problem"] == "demur cannot read the shape of “response”."
    assert notice["problem"] in api.page("/runs/r")


def test_a_run_that_holds_its_link_as_metadata_shows_it_and_can_be_posted_again(api):
    assert stored(api, metadata={"trace_url": LINK})["trace_url"] == LINK
    assert api.add_runs(refusal("r", trace_url=LINK))["duplicates"] == 1
