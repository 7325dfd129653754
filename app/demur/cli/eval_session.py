"""An eval on a terminal: its progress, its interruption, and its errors."""

import shlex
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import click

from demur.cli.eval_ledgers import open_ledger
from demur.cli.output import printable, progress_bar
from demur.cli.targets import Target
from demur.detection import Detector
from demur.errors import DemurError, InvalidInputError
from demur.evaluation.agents import Agent
from demur.evaluation.ledger import Ledger, all_items
from demur.evaluation.plan import Setup, TrialAttempt, plan
from demur.evaluation.resume import remaining
from demur.evaluation.runner import Harness
from demur.rules.display import counted
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import Outcome
from demur.settings import load_settings

_INTERRUPTED = 130


def run_eval(
    target: Target,
    setups: Sequence[Setup],
    repeats: int,
    agent: Agent,
    gate_options: dict[str, Any],
    concurrency: int,
    timeout: float,
) -> None:
    eval_id, name, nesting = setups[0].eval_id, setups[0].golden_set, load_settings().max_nesting
    with open_ledger(target) as ledger:
        if not (trials := plan(setups, all_items(ledger, name), repeats)):
            raise InvalidInputError.because(f"{name!r} has no items", "--set")
        attempts = remaining(ledger, eval_id, trials)
        _say(f"Eval {eval_id}: {len(attempts):,} of {counted(len(trials), 'run')} to do.")
        detector = Detector(ledger.project_settings().refusal_phrases or ())
        with _resumable(eval_id):
            _run(
                Harness(agent, ledger, detector, gate_options, concurrency, timeout, nesting),
                attempts,
            )
        _warn_of_errors(ledger, eval_id)


def _run(harness: Harness, attempts: Sequence[TrialAttempt]) -> None:
    done = count(1)
    with progress_bar("Running") as on_progress:
        on_progress(0, len(attempts))
        harness.run(attempts, lambda: on_progress(next(done), len(attempts)))


@contextmanager
def _resumable(eval_id: str) -> Iterator[None]:
    advice = (
        "Finished runs are stored. "
        f"To resume, run the same command with --eval-id {shlex.quote(eval_id)}"
    )
    try:
        with _sigterm_as_ctrl_c():
            yield
    except KeyboardInterrupt:
        _say(f"Interrupted. {advice}")
        raise click.exceptions.Exit(_INTERRUPTED) from None
    except DemurError:
        _say(f"Stopped. {advice}")
        raise


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    """A CI server cancels with SIGTERM, which would leave the agent's processes running."""
    # A script's background job starts with SIGINT ignored.
    on_int = signal.signal(signal.SIGINT, signal.default_int_handler)
    on_term = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, on_int)
        signal.signal(signal.SIGTERM, on_term)


def _warn_of_errors(ledger: Ledger, eval_id: str) -> None:
    failed = ledger.runs(RunFilters(eval_id=[eval_id], outcome=[Outcome.ERROR]), None)
    if failed.items:
        example = f" The last: {reason}" if (reason := failed.items[0].reason) else ""
        _say(f"{counted(failed.total, 'error')}, left out of every rate.{example}")


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
