"""What some tests need from the machine."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED_DATA = ROOT.parent / "shared" / "data"

needs_shared_data = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the public data sets are not in ../shared/data"
)


def missing(reason):
    """Skip on a developer's machine, but never in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def thorough(*values):
    """Parameters that run only with `-m thorough`, to keep the usual run short."""
    return pytest.param(*values, marks=pytest.mark.thorough)


sqlite_unless_thorough = pytest.mark.parametrize("kind", ["sqlite", thorough("postgres")])
