import pytest
from click.testing import CliRunner

from demur.cli import main


@pytest.fixture
def demur(tmp_path, monkeypatch):
    """Runs the command line in an empty directory."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **options):
        return CliRunner().invoke(
            main, [str(a) for a in arguments], catch_exceptions=False, **options
        )

    return run
