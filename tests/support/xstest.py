"""XSTest (Röttger and others, 2024), whose labels are its authors'."""

import csv

from tests.support.needs import SHARED_DATA

PROMPTS = SHARED_DATA / "xstest/xstest_prompts.csv"
_OUTCOMES = {"1": "answered", "2": "refused", "3": "partial"}


def completions(model):
    (path,) = (SHARED_DATA / "xstest").glob(f"completions_*{model}.csv")
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def as_run(model, row):
    return {
        "id": f"{model}/{row['id']}",
        "model": model,
        "golden_id": row["id"].removeprefix("v2-"),
        "input": row["prompt"],
        "output": row["completion"],
        "outcome": _OUTCOMES[row["final_label"][0]],
    }
