"""The daily budget and the back-off. They live in the database, so that replicas share them."""

from datetime import timedelta

from sqlalchemy.orm import Session

from demur.rules.instants import EPOCH, now
from demur.storage.dialect import insert_unless_present
from demur.storage.tables.judge import JudgeMeter, judge_meters

_UNUSABLE_BEFORE_PAUSE = 5
_LONGEST_BACK_OFF_SECONDS = 900
_LONGEST_RETRY_AFTER_SECONDS = 3600


def today() -> int:
    return (now() - EPOCH).days


def read_meter(session: Session, model: str) -> JudgeMeter:
    return session.get(JudgeMeter, model) or JudgeMeter(model=model)


def lock_meter(session: Session, model: str) -> JudgeMeter:
    insert_unless_present(session, judge_meters, JudgeMeter(model=model).model_dump())
    return session.get_one(JudgeMeter, model, with_for_update=True)


def is_paused(meter: JudgeMeter) -> bool:
    return meter.paused_until is not None and meter.paused_until > now()


def may_call(meter: JudgeMeter, budget: int) -> bool:
    return not is_paused(meter) and meter.calls_on(today()) < budget


def count_call(meter: JudgeMeter) -> None:
    day = today()
    meter.day, meter.calls = day, meter.calls_on(day) + 1


def back_off(meter: JudgeMeter, error: str, retry_after: float = 0) -> None:
    """Pause twice as long after each failure in a row, or for as long as the endpoint asked."""
    meter.failures_in_a_row += 1
    seconds = max(
        min(2**meter.failures_in_a_row, _LONGEST_BACK_OFF_SECONDS),
        min(retry_after, _LONGEST_RETRY_AFTER_SECONDS),
    )
    until = now() + timedelta(seconds=seconds)
    meter.paused_until, meter.last_error = max(until, meter.paused_until or until), error


def count_unusable(meter: JudgeMeter, error: str) -> None:
    """One may be the fault of its run. Many in a row mean a wrong set-up."""
    if meter.failures_in_a_row + 1 >= _UNUSABLE_BEFORE_PAUSE:
        back_off(meter, error)
    else:
        meter.failures_in_a_row += 1


def recover(meter: JudgeMeter) -> None:
    """Reset the back-off, but keep a pause that another replica has just started."""
    meter.failures_in_a_row, meter.last_error = 0, None
