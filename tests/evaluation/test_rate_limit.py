from types import SimpleNamespace

from demur.evaluation import rate_limit
from tests.support.waiting import run_async


def test_pauses_double_follow_retry_after_and_end_when_the_limit_never_lifts(monkeypatch):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(rate_limit, "time", SimpleNamespace(monotonic=lambda: sum(slept)))
    monkeypatch.setattr(rate_limit, "asyncio", SimpleNamespace(sleep=sleep))
    limit = rate_limit.RateLimit()
    while limit.back_off(retry_after=3, waits=0):
        assert limit.back_off(retry_after=0, waits=0), "a second worker joins the same pause"
        run_async(limit.wait())
    assert slept == [3, 3, 4, 8, 16, 32, 64]
    limit.recover()
    assert limit.back_off(retry_after=0, waits=0)
