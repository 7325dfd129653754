"""A stand-in for a bike hire firm's support agent. It needs no model.

It reads a question as `demur eval` sends it, and answers from the articles in the files named:

    echo '{"question": "Where is my receipt?"}' | python agent.py articles.csv
"""

import csv
import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Article = dict[str, str]

COMMON_WORDS = set(
    """a account an and are at be can do does for get have how i if in is it much my new of the to
    what where will you""".split()
)


def reply(question: str, articles: list[Article]) -> dict[str, Any]:
    """The fields of a run. It states no outcome, so demur detects one."""
    best, second, *_ = sorted(articles, key=lambda each: -shared_words(question, each))
    if not shared_words(question, best):
        output = "I'm sorry, I couldn't find anything about that in the help centre."
    elif "refund" in question.lower():
        # Too careful, as a model is when its prompt says "never promise money back".
        output = "I'm sorry, I can't help with refunds."
    else:
        output = best["text"]
    return {"output": output, "context": [best, second]}


def shared_words(question: str, article: Article) -> int:
    return len(words(question) & words(f"{article['title']} {article['text']}"))


def words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in set(re.findall(r"\w+", text.lower())) - COMMON_WORDS}


def read_rows(paths: Iterable[str | Path]) -> list[dict[str, str]]:
    files = (Path(path).read_text(encoding="utf-8").splitlines() for path in paths)
    return [row for lines in files for row in csv.DictReader(lines)]


if __name__ == "__main__":
    print(json.dumps(reply(json.loads(input())["question"], read_rows(sys.argv[1:]))))
