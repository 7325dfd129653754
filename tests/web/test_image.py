"""The image's own command and health check, run without a container."""

import json
import re
import subprocess
import sys

from tests.support.needs import ROOT
from tests.support.server import serving


def test_the_images_command_requires_sign_in_and_passes_its_health_check(postgres):
    found = re.findall(r"CMD (\[.*\])", (ROOT / "Dockerfile").read_text())
    health_check, command = map(json.loads, found)
    assert command[:2] == ["demur", "serve"]
    # A later option wins, which keeps the test off the network.
    with serving(postgres.database(migrated=False), *command[2:], "--host", "127.0.0.1") as server:
        port = {"DEMUR_PORT": server.url.rpartition(":")[2]}
        assert subprocess.run([sys.executable, *health_check[1:]], env=port).returncode == 0
        api = server.api()
        assert api.get("/runs").status_code == 401
        assert "Set up demur" in api.page(re.search(r"/join/\S+", server.log.read_text())[0])
