"""A numbered golden set, and one version's pass over it."""

from tests.support.api import answer, item, refusal


def add_questions(api, number, unanswerable=()):
    api.add_items(
        *(
            item(f"g{n}", f"Question {n}?", False)
            if n in unanswerable
            else item(f"g{n}", f"Question {n}?", answers=["yes"])
            for n in range(number)
        )
    )


def pass_over(number, version, eval_id=None, refusing=(), **fields):
    fields |= {"prompt_version": version, "eval_id": eval_id}
    prefix = f"{eval_id}/{version}" if eval_id else version
    return [
        (refusal if n in refusing else answer)(f"{prefix}/{n}", f"Question {n}?", **fields)
        for n in range(number)
    ]
