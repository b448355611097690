import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def output_of(client, *arguments):
    env = {**os.environ, "EVALGRAPH_URL": client.url, "EVALGRAPH_PROJECT": client.project}
    return subprocess.check_output([sys.executable, *arguments], env=env, text=True)


def test_the_example_finds_an_improvement(client):
    report = output_of(client, ROOT / "examples/python/evaluate.py")

    assert report.startswith("Gate passed: stems against whole-words")
    assert client.compare("stems", "whole-words").metrics["exact_match"].status == "IMPROVED"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_pages_first_program_passes_its_gate(client, page):
    program = re.search(r"```python\n(import evalgraph\n.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]

    assert output_of(client, "-c", program).startswith("Gate passed")
