"""Running the manual's own commands."""

import os
import re
import subprocess

from tests.support.needs import ROOT


def follow(heading, directory, **variables):
    manual = (ROOT / "docs" / "operating.md").read_text(encoding="utf-8")
    script = re.search(rf"## {heading}\n.*?```sh\n(.*?)```", manual, re.DOTALL)[1]
    environment = os.environ | variables
    subprocess.run(["sh", "-ec", script], cwd=directory, env=environment, check=True)
