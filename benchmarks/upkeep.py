"""Times `demur backup`, `demur copy` and `demur prune`, and looks for words that outlive pruning.

python benchmarks/upkeep.py --runs 100000 [--postgres URL_OF_AN_EMPTY_DATABASE]
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from demur.formats.json_records import Record
from demur.runs.ingest import ingest
from demur.settings import Settings
from demur.storage.store import Store

_DAYS, _DAYS_KEPT = 90, 45
# At the end of a word, since the search index leaves out a start that words share.
_OLD = "bygone"
_RANDOM = random.Random(0)
_WORDS = ["".join(_RANDOM.choices("etaoinshrdlu", k=_RANDOM.randint(3, 8))) for _ in range(5000)]


def make_run(age_in_days: float) -> Record:
    """About 200 characters in and 600 out. An old run has a word that no other has."""
    mark = f"{_RANDOM.getrandbits(40)}{_OLD} " if age_in_days > _DAYS_KEPT else ""
    run = {
        "input": mark + " ".join(_RANDOM.choices(_WORDS, k=30)),
        "output": " ".join(_RANDOM.choices(_WORDS, k=92)),
        "outcome": "refused" if _RANDOM.random() < 0.2 else "answered",
        "started_at": time.time() - age_in_days * 86400,
    }
    return Record(run)


def measure(store: Store, name: str, *arguments: str, writing: bool = True) -> None:
    """Runs a command while this process stores ten runs a second, as a server would."""
    command = [str(Path(sys.executable).with_name("demur")), name, *arguments]
    environment = os.environ | {"DEMUR_DATABASE": str(store.engine.url)}
    began, waits = time.monotonic(), [0.0]
    process = subprocess.Popen(command, env=environment)
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
        peak = max([peak, *map(int, re.findall(r"VmHWM:\s+(\d+)", status))])
        if writing:
            asked = time.monotonic()
            ingest(store.project(), [make_run(0)], Settings())
            waits.append(time.monotonic() - asked)
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"demur {name} failed")
    took, waits = time.monotonic() - began, sorted(waits)
    print(f"{name}: {took:.1f} s, {peak / 1024:.0f} MiB")
    if writing:
        print(f"  a write meanwhile: {waits[len(waits) // 2]:.3f} s, at worst {waits[-1]:.3f} s")


def old_words(directory: str) -> int:
    files = Path(directory).glob("demur.db*")
    return sum(file.read_bytes().count(_OLD.encode()) for file in files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--postgres")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        with closing(Store.open(f"sqlite:///{directory}/demur.db")) as store:
            for start in range(0, given.runs, 500):
                ages = (_DAYS * (1 - n / given.runs) for n in range(start, start + 500))
                ingest(store.project(), [make_run(age) for age in ages], Settings())
            measure(store, "backup", f"{directory}/backup.db")
            if given.postgres:
                measure(store, "copy", "--into", given.postgres, writing=False)
            days = ("--drop-text-after-days", str(_DAYS_KEPT))
            measure(store, "prune", "--project", "default", *days)
        print(f"Old runs' marked words still in the files: {old_words(directory)}")


if __name__ == "__main__":
    main()
