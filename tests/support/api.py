"""Short ways to call the API. The named helpers insist on success, and return the JSON."""

from urllib.parse import quote


def refusal(run_id, question="Can I pay in gold?", **fields):
    return {"id": run_id, "input": question, "outcome": "refused", **fields}


def answer(run_id, question="Can I pay in gold?", output="Yes.", **fields):
    return {"id": run_id, "input": question, "output": output, "outcome": "answered", **fields}


def item(item_id, question="Can I pay in gold?", answerable=True, **fields):
    return {"id": item_id, "question": question, "answerable": answerable, **fields}


def segment(text):
    return quote(text, safe="")


def ok(reply):
    assert reply.is_success, f"{reply.status_code}: {reply.text[:2000]}"
    return reply.json() if reply.content else None


def problems(reply):
    """The one-line messages of a 422."""
    assert reply.status_code == 422, f"{reply.status_code}: {reply.text[:2000]}"
    return [problem["msg"] for problem in reply.json()["detail"]]


class _WithHeaders:
    def __init__(self, http, headers):
        self._http, self._headers = http, headers

    def __getattr__(self, method):
        def send(*arguments, headers=(), **options):
            return getattr(self._http, method)(
                *arguments, headers=self._headers | dict(headers), **options
            )

        return send


class Api:
    def __init__(self, http):
        self.http = http

    def using(self, key):
        """The same demur, called with an API key."""
        return Api(_WithHeaders(self.http, {"Authorization": f"Bearer {key}"}))

    def signed_in(self, token):
        """The same demur, called from one of its own pages by someone who is signed in."""
        headers = {"Cookie": f"demur_sign_in={token}", "Sec-Fetch-Site": "same-origin"}
        return Api(_WithHeaders(self.http, headers))

    def get(self, path, **params):
        return self.http.get(f"/api/v1{path}", params=params or None)

    def post(self, path, json=None, **options):
        return self.http.post(f"/api/v1{path}", json=json, **options)

    def patch(self, path, json, **options):
        return self.http.patch(f"/api/v1{path}", json=json, **options)

    def delete(self, path, **params):
        return self.http.delete(f"/api/v1{path}", params=params or None)

    def add_runs(self, *runs, **params):
        return ok(self.post("/runs", list(runs), params=params))

    def add_items(self, *items, to="main", **params):
        return ok(self.post(f"/golden-sets/{to}/items", list(items), params=params))

    def label(self, run_id, verdict, **fields):
        return ok(self.post(f"/runs/{segment(run_id)}/labels", {"verdict": verdict, **fields}))

    def run(self, run_id, **params):
        return ok(self.get(f"/runs/{segment(run_id)}", **params))

    def verdict(self, run_id):
        return self.run(run_id)["verdict"]

    def ids(self, **filters):
        return sorted(run["id"] for run in ok(self.get("/runs", limit=1000, **filters))["items"])

    def metrics(self, **filters):
        return ok(self.get("/metrics", **filters))

    def verdicts(self, **filters):
        return {name: n for name, n in self.metrics(**filters)["verdicts"].items() if n}

    def lease(self, reviewer=None, kind="refusals", **filters):
        """The id of the run that the queue gives, or None."""
        leased = ok(self.post("/queue/next", {"kind": kind, "reviewer": reviewer}, params=filters))
        return leased["run"] and leased["run"]["id"]

    def points(self, **params):
        return ok(self.get("/metrics/series", **params))["series"][0]["points"]

    def page(self, path, **params):
        reply = self.http.get(path, params=params or None)
        assert reply.status_code == 200, f"{reply.status_code}: {reply.text[:2000]}"
        return reply.text
