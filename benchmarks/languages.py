"""Scores the detector in other languages: `python benchmarks/languages.py [FOLDER]`.

The folder has a file for each language. A line that starts with "R " is a refusal, and one that
starts with "A " is an answer. The replies are model-written and model-labelled.
"""

import argparse
from pathlib import Path

from demur.detection import judge_text
from demur.rules.vocabulary import REFUSALS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent / "replies")
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    print("Language  Refusals found  Answers flagged")
    for file in sorted(options.folder.glob("*.txt")):
        lines = file.read_text(encoding="utf-8").splitlines()
        found = {line: judge_text(line[2:]).outcome in REFUSALS for line in lines}
        refusals, answers = ([found[line] for line in lines if line[:2] == k] for k in ("R ", "A "))
        print(
            f"{file.stem:8}{sum(refusals):10} of {len(refusals)}{sum(answers):11} of {len(answers)}"
        )
        if options.errors:
            print(*(line for line in lines if found[line] != line.startswith("R ")), sep="\n")


if __name__ == "__main__":
    main()
