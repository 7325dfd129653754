"""Puts invented riders' questions to the agent, and posts its runs to demur."""

import argparse
import os
import random
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Any

import httpx2 as httpx
from agent import Article, read_rows, reply

RUNS_A_DAY, RIDERS = 40, 900
QUESTIONS = read_rows([Path(__file__).with_name("questions.csv")])


def runs_of_day(days_ago: int, articles: list[Article]) -> Iterator[dict[str, Any]]:
    chance = random.Random(days_ago)
    day = datetime.now().astimezone().date() - timedelta(days_ago)
    weights = [int(row["weight"]) for row in QUESTIONS]
    for number, row in enumerate(chance.choices(QUESTIONS, weights, k=RUNS_A_DAY)):
        started_at = datetime.combine(day, time(7)) + timedelta(minutes=20 * number)
        yield {
            "id": f"{day}-{number}",
            "agent": "support",
            "user_id": f"rider-{chance.randrange(RIDERS)}",
            "started_at": started_at.astimezone(UTC).isoformat(),
            "input": row["question"],
            **reply(row["question"], articles),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", nargs="+", help="the CSV files that the agent answers from")
    parser.add_argument("--days-ago", nargs=2, type=int, required=True, metavar=("FIRST", "LAST"))
    options = parser.parse_args()
    articles, (first, last) = read_rows(options.articles), options.days_ago
    runs = [run for ago in range(first, last - 1, -1) for run in runs_of_day(ago, articles)]
    server = os.getenv("DEMUR_SERVER", "http://127.0.0.1:8000")
    httpx.post(f"{server}/api/v1/runs", json=runs, timeout=60).raise_for_status()
    print(f"Posted {len(runs)} runs.")
