"""SQuAD 2.0: questions nested under paragraphs, nested under articles."""

from collections.abc import Iterator
from typing import Any

from demur.errors import InvalidInputError
from demur.formats.json_records import Record
from demur.rules.vocabulary import Grading


def is_squad(document: object) -> bool:
    articles = document.get("data") if isinstance(document, dict) else None
    return isinstance(articles, list) and any(
        isinstance(article, dict) and "paragraphs" in article for article in articles
    )


def flatten(document: dict[str, Any]) -> list[Record]:
    return [Record(item, index) for index, item in enumerate(_items(document))]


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
