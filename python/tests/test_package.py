import importlib.metadata
import json
import subprocess
import sys
from pathlib import Path

import evalgraph


def test_the_package_has_the_version_of_the_server():
    released = json.loads((Path(__file__).parents[2] / "package.json").read_text())["version"]

    assert evalgraph.__version__ == importlib.metadata.version("evalgraph") == released


def test_the_plugin_contract_loads_none_of_the_clients_dependencies():
    program = "import sys, evalgraph.plugin; print([m for m in ('httpx2', 'pydantic', 'tqdm') if m in sys.modules])"

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_the_client_loads_no_extra_until_it_is_used():
    program = "import sys; from evalgraph import *; print([m for m in ('pandas', 'opentelemetry') if m in sys.modules])"

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
