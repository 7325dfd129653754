"""A small agent on the real `openai` client. It runs after the manual's snippet has set it up."""

from contextlib import suppress

from openai import APIError, OpenAI


def run_agent(provider):
    client, tracer = OpenAI(max_retries=0), provider.get_tracer("agent")

    def ask(messages):
        return client.chat.completions.create(model="gpt-4o-mini", messages=messages).choices[0]

    for question in ("refusal", "filtered", "blocked", "overloaded"):
        with suppress(APIError):
            ask([{"role": "user", "content": question}])

    with tracer.start_as_current_span("POST /chat", attributes={"session.id": "c-1"}):
        found = {
            "openinference.span.kind": "RETRIEVER",
            "retrieval.documents.0.document.content": "Orders ship in two days.",
        }
        tracer.start_span("search", attributes=found).end()
        messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "tool"}]
        call = ask(messages).message
        # The spans so far leave in a batch of their own, before their root.
        provider.force_flush()
        result = {"role": "tool", "tool_call_id": call.tool_calls[0].id, "content": "shipped"}
        ask([*messages, call, result])
    provider.shutdown()
