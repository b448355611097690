"""Which edits make a local evaluator another one. No server is needed."""

import os
import subprocess
import sys

import pytest

from evalgraph._experiment.fingerprint import fingerprint

PROGRAM = """
import dataclasses, functools, re

LIMIT = 10
WORDS = {"a", "b", "c"}
PATTERN = re.compile("x+")
UNUSED = "one"

@functools.cache
def normalise(text):
    return text.lower()

@dataclasses.dataclass
class Judge:
    strict: bool

    def __call__(self, text):
        return len(text) > 2

def make(bonus):
    judge = Judge(strict=True)

    def check(sample, margin=1):
        text = normalise(sample.output)
        return judge(text) and len(text) < LIMIT + margin + bonus and any(w in WORDS for w in PATTERN.split(text))

    return check

evaluate = functools.partial(make(3), margin=2)
"""


def hash_of(program):
    scope = {"__name__": "__main__"}
    exec(program, scope)
    return fingerprint(scope["evaluate"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("< LIMIT", "<= LIMIT"),
        ("LIMIT = 10", "LIMIT = 11"),
        ('"c"', '"d"'),
        ("x+", "x*"),
        ("lower", "upper"),
        ("> 2", "> 3"),
        ("strict=True", "strict=False"),
        ("make(3)", "make(4)"),
        ("margin=1", "margin=0"),
        ("margin=2", "margin=5"),
        ("w in WORDS", "w not in WORDS"),
    ],
)
def test_an_edit_to_anything_that_it_reads_changes_the_hash(old, new):
    assert hash_of(PROGRAM.replace(old, new)) != hash_of(PROGRAM)


@pytest.mark.parametrize(
    ("old", "new"),
    [("LIMIT = 10", "\n\n# Why.\nLIMIT = 10"), ('"one"', '"two"'), ("return check", "\n    return check")],
)
def test_comments_and_code_that_it_does_not_read_leave_the_hash(old, new):
    assert hash_of(PROGRAM.replace(old, new)) == hash_of(PROGRAM)


def test_the_hash_is_the_same_in_another_process_and_follows_the_users_modules(tmp_path):
    (tmp_path / "main.py").write_text(
        f"{PROGRAM}\nimport helpers\nfrom evalgraph._experiment.fingerprint import fingerprint\n"
        "def late(sample):\n    import lazy\n    return lazy.ok(sample)\n"
        "print(fingerprint([evaluate, late, lambda sample: helpers.short(sample)]))"
    )

    def hash_with(seed="1", short="5", application="1", lazy="1"):
        (tmp_path / "helpers.py").write_text(f"def short(s): return len(s) < {short}\ndef app(): return {application}")
        (tmp_path / "lazy.py").write_text(f"def ok(s): return {lazy}")
        env = {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-B", "main.py"], cwd=tmp_path, env=env)

    first = hash_with()

    assert hash_with(seed="2", application="2") == first
    assert hash_with(short="6") != first
    assert hash_with(lazy="0") != first


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("str.lower", "str.upper"),
        ("re.compile('a').search", "re.compile('b').search"),
        ("numpy.array([1, 2])", "numpy.array([1, 3])"),
        ("pandas.DataFrame({'a': [[1]]})", "pandas.DataFrame({'a': [[2]]})"),
        ("textwrap.TextWrapper(width=5)", "textwrap.TextWrapper(width=6)"),
        ("textwrap.TextWrapper(width={'a': 1})", "textwrap.TextWrapper(width={'a': 2})"),
        ("textwrap.TextWrapper(width=lambda: 1)", "textwrap.TextWrapper(width=lambda: 2)"),
        ("pydantic.AliasChoices(pydantic.AliasPath('a'))", "pydantic.AliasChoices(pydantic.AliasPath('b'))"),
        ("pydantic.create_model('M', a=(int, 1))", "pydantic.create_model('M', a=(int, 2))"),
    ],
)
def test_a_librarys_value_that_it_reads_counts_too(old, new):
    program = "import re, textwrap, numpy, pandas, pydantic\nUSED = {}\ndef evaluate(sample): return USED"

    assert hash_of(program.format(old)) == hash_of(program.format(old)) != hash_of(program.format(new))
