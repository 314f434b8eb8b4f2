"""The manual is true: its commands print what it shows, its links lead somewhere, and its reference pages are fresh."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import pages

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", read(page), re.MULTILINE | re.DOTALL))


def run_commands(session):
    """In the output that a session shows, `...` stands for any text. A command fails just if it shows an error."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE)
    assert steps
    for command, shown in steps:
        shell = ["bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}"]
        done = subprocess.run(shell, stdout=subprocess.PIPE, encoding="utf-8", env=os.environ | {"PATH": path})
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, done.stdout, flags), f"{command}\n{done.stdout}"
        assert done.returncode == ("error:" in shown), command


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console") or blocks(page, "pycon")])
def test_sessions_print_what_they_show(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    if "$ cc " in blocks(page, "console") and not shutil.which("cc"):
        pytest.skip("needs cc")
    if blocks(page, "console"):
        run_commands(blocks(page, "console"))
    python = doctest.DocTestParser().get_doctest(blocks(page, "pycon"), {}, page, page, 0)
    assert not doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(python).failed


@pytest.mark.parametrize("session", ["$ echo a\nb\n", "$ echo a\n", "$ false\n", "$ echo error:\nerror:\n"])
def test_a_false_session_is_caught(session):
    with pytest.raises(AssertionError):
        run_commands(session)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", read(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", read(page), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"]({page})" not in read("README.md")] == []


def test_the_reference_pages_are_fresh():
    stale = [path.name for path, text in pages().items() if read(path) != text]
    assert not stale, "run `make docs`"
