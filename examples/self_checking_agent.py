"""An agent that drafts, verifies, retries once, and returns an answer or a refusal.

    export MODEL_URL=http://localhost:11434/v1 MODEL=llama3.2 DEMUR_SERVER=http://localhost:8000
    python self_checking_agent.py "How long do I have to return it?" "Returns take 30 days."

MODEL_KEY and DEMUR_KEY are optional. An `ingest` key is enough for demur.
"""

import json
import os
import sys
from typing import Any

import httpx2 as httpx

SYSTEM_PROMPT = "Answer in one sentence, from the context alone. If it does not say, reply UNKNOWN."
ATTEMPTS = 2


def answer(
    question: str, context: list[str], model: httpx.Client, demur: httpx.Client
) -> dict[str, Any]:
    """Never a best effort: a draft that the gate has not passed is not returned."""
    run = {"agent": "self-checking", "question": question, "context": context}
    messages = [
        {"role": "system", "content": SYSTEM_PROMPT},
        {"role": "user", "content": "\n\n".join([*context, f"Question: {question}"])},
    ]
    temperature = 0.7
    for _ in range(ATTEMPTS):
        text = draft(model, messages, temperature)
        if text.rstrip(".") in ("", "UNKNOWN"):
            # The gate would pass this as an answer, so it is posted as the refusal that it is.
            declined = refusal("The context does not say.", "insufficient_context")
            post(demur, "/api/v1/runs", run | declined)
            return declined
        decision = post(demur, "/api/v1/verify", run | {"draft": text})
        if decision["status"] == "success":
            return {"status": "success", "answer": decision["answer"]}
        if not (retry := decision["retry"]):
            break
        run["retry_of"], temperature = decision["run_id"], retry["temperature"]
        messages += [
            {"role": "assistant", "content": text},
            {"role": "user", "content": retry["instruction"]},
        ]
    return refusal(decision["reason"], decision["reason_code"])


def draft(model: httpx.Client, messages: list[dict[str, str]], temperature: float) -> str:
    request = {"model": os.environ["MODEL"], "messages": messages, "temperature": temperature}
    reply = post(model, "/chat/completions", request)
    return (reply["choices"][0]["message"]["content"] or "").strip()


def refusal(reason: str, reason_code: str) -> dict[str, Any]:
    return {"status": "refused", "answer": None, "reason": reason, "reason_code": reason_code}


def post(client: httpx.Client, path: str, body: dict[str, Any]) -> Any:
    return client.post(path, json=body).raise_for_status().json()


def connect(url: str, key: str | None) -> httpx.Client:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=url, headers=headers, timeout=120)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with (
        connect(os.environ["MODEL_URL"], os.getenv("MODEL_KEY")) as model,
        connect(os.environ["DEMUR_SERVER"], os.getenv("DEMUR_KEY")) as demur,
    ):
        print(json.dumps(answer(sys.argv[1], sys.argv[2:], model, demur)))
