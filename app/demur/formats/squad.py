"""SQuAD 2.0: questions nested under paragraphs, nested under articles; and predictions."""

from collections.abc import Iterator
from typing import Any

from demur.errors import InvalidInputError
from demur.formats.json_records import Record
from demur.rules.vocabulary import Grading, Outcome

_PREDICTION_KEYS = {"id", "prediction_text", "no_answer_probability"}


def is_squad(document: object) -> bool:
    articles = document.get("data") if isinstance(document, dict) else None
    return isinstance(articles, list) and any(
        isinstance(article, dict) and "paragraphs" in article for article in articles
    )


def is_predictions(document: dict[str, Any]) -> bool:
    """Question ids to answers. An id has a digit in it, which tells it from a field's name."""
    answers = sum(isinstance(answer, str) for answer in document.values())
    return answers * 2 > len(document) and all(any(map(str.isdigit, key)) for key in document)


def is_prediction(value: dict[str, Any]) -> bool:
    """An entry of the list that Hugging Face's scorer takes."""
    return "prediction_text" in value and value.keys() <= _PREDICTION_KEYS


def to_run(prediction: dict[str, Any]) -> dict[str, Any]:
    question, answer = prediction.get("id"), prediction.get("prediction_text")
    if not isinstance(answer, str):
        raise InvalidInputError.because('must be an answer, or "" for a refusal', str(question))
    outcome = Outcome.ANSWERED if answer.strip() else Outcome.REFUSED
    return {"golden_id": question, "output": answer, "outcome": outcome}


def flatten(document: dict[str, Any]) -> Iterator[Record]:
    return (Record(item, index) for index, item in enumerate(_items(document)))


def _items(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for where, article in _children(document, "data", ""):
        title = article.get("title")
        for place, paragraph in _children(article, "paragraphs", f"{where}."):
            for _, question in _children(paragraph, "qas", f"{place}."):
                # `plausible_answers` are decoys, never references.
                answers = question.get("answers") or []
                yield {
                    "id": question.get("id"),
                    "question": question.get("question"),
                    "context": paragraph.get("context"),
                    "is_impossible": question.get("is_impossible", not answers),
                    "answers": answers,
                    "grading": Grading.EXACT,
                    "metadata": {"title": title} if title else {},
                }


def _children(parent: dict[str, Any], name: str, path: str) -> list[tuple[str, dict[str, Any]]]:
    children = parent.get(name)
    if not isinstance(children, list) or not all(isinstance(child, dict) for child in children):
        raise InvalidInputError.because("must be a list of objects, as in SQuAD", path + name)
    return [(f"{path}{name}[{index}]", child) for index, child in enumerate(children)]
