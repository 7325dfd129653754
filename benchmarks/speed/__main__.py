"""What demur costs in processor time and disk, over HTTP against a real server. Linux only.

DATA holds `squad2/dev-v2.0.json` and `mtrag/rated.jsonl`.
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import baseline, databases, ingest, million, mlflow, overview, work
from benchmarks.speed.report import Report
from benchmarks.speed.samples import SAMPLES
from benchmarks.speed.shapes import Shapes

_KINDS = {"SQLite": databases.sqlite, "Postgres": databases.postgres}


def _ingest(options: argparse.Namespace, report: Report) -> None:
    shapes = Shapes(options.data)
    samples = [SAMPLES[name](shapes) for name in options.only or SAMPLES]
    theirs = mlflow.measure(report, options.mlflow, samples) if options.mlflow else {}
    for each in _each_kind(options, report):
        ingest.measure(report, each, samples, theirs)


def _work(options: argparse.Namespace, report: Report) -> None:
    for each in _each_kind(options, report):
        work.measure(report, each, Shapes(options.data), options.only or work.JOBS)


def _overview(options: argparse.Namespace, report: Report) -> None:
    for each in _each_kind(options, report):
        overview.measure(report, each)


def _million(options: argparse.Namespace, report: Report) -> None:
    for each in _each_kind(options, report, options.keep):
        million.measure(report, each, options.runs, options.only or million.JOBS)


def _baseline(options: argparse.Namespace, report: Report) -> None:
    for each in _each_kind(options, report):
        baseline.measure(report, each, options.checkout)


def _each_kind(
    options: argparse.Namespace, report: Report, kept: Path | None = None
) -> Iterator[databases.Databases]:
    for kind in options.database or _KINDS:
        report.column = kind
        with tempfile.TemporaryDirectory() as temporary:
            folder = (kept or Path(temporary)).resolve()
            folder.mkdir(exist_ok=True)
            with _KINDS[kind](folder) as each:
                yield each


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parts = parser.add_subparsers(required=True)
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--database", choices=_KINDS, action="append", help="default: both")

    part = parts.add_parser("ingest", help=ingest.__doc__, parents=[shared])
    part.add_argument("data", type=Path, metavar="DATA")
    part.add_argument("--only", choices=SAMPLES, action="append")
    part.add_argument("--mlflow", type=Path, metavar="PROGRAM", help="an `mlflow` to compare")
    part.set_defaults(measure=_ingest)

    part = parts.add_parser("work", help=work.__doc__, parents=[shared])
    part.add_argument("data", type=Path, metavar="DATA")
    part.add_argument("--only", choices=work.JOBS, action="append")
    part.set_defaults(measure=_work)

    part = parts.add_parser("overview", help=overview.__doc__, parents=[shared])
    part.set_defaults(measure=_overview)

    part = parts.add_parser("million", help=million.__doc__, parents=[shared])
    part.add_argument("--only", choices=million.JOBS, action="append")
    part.add_argument("--runs", type=int, default=1_000_000, help="another size")
    part.add_argument("--keep", type=Path, metavar="FOLDER", help="store the runs here, for reuse")
    part.set_defaults(measure=_million)

    part = parts.add_parser("baseline", help=baseline.__doc__, parents=[shared])
    part.add_argument("checkout", type=Path, metavar="CHECKOUT")
    part.set_defaults(measure=_baseline)
    return parser


def main() -> None:
    options, report = _parser().parse_args(), Report()
    os.environ.setdefault("DEMUR_EMBEDDING_MODEL", "none")
    options.measure(options, report)
    print(report.table())


if __name__ == "__main__":
    main()
