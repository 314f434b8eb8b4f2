"""`--memory-report-baseline`. The first release wrote `stored/net-format-1.json`, with `--plan-memory`."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlopt.cli.command import run
from mlopt.cli.reports.baseline import Line, Place, Summary, report_of
from mlopt.cli.reports.comparison import compare

STORED = Path(__file__).parent / "stored"
NET, RELEASED = (STORED / "net.mlir").read_text(), (STORED / "net-format-1.json").read_text()


@pytest.fixture
def against(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(text, *flags, baseline=RELEASED):
        Path("in.mlir").write_text(text)
        Path("old.json").write_bytes(baseline.encode() if isinstance(baseline, str) else baseline)
        status = run(["in.mlir", "--plan-memory", "--memory-report-baseline=old.json", *flags])
        return status, capfd.readouterr().err

    return call


def changed_lines(errors):
    rows = re.findall(r"^│ (.*) │$", errors.partition("Changes by source line")[2], re.MULTILINE)
    return [[cell.strip() for cell in row.split("│")] for row in rows[1:]]


@pytest.mark.parametrize("baseline", [RELEASED, "\ufeff" + RELEASED.replace("\n", "\r\n").rstrip()], ids=["", "saved"])
def test_the_same_program_has_no_changes(against, baseline):
    status, errors = against(NET, baseline=baseline)
    assert (status, errors.splitlines()[-1]) == (0, "nothing grew or shrank since old.json")


def test_lines_that_only_moved_are_no_change(against):
    moved = "\n\n" + re.sub(r'"net.py":(\d)', r'"/ci/model.py":1\1', NET)
    assert "nothing grew or shrank" in against(moved)[1]


def test_what_grew_and_shrank_is_shown_by_line(against):
    errors = against(NET.replace("128xf32", "1024xf32").replace("32xf32", "8xf32").replace("?x2x", "?x3x"))[1]
    assert changed_lines(errors) == [
        ["net.py:6", "+3.5 KiB", "+3.5 KiB", ""],
        ["", "512 B to 4.0 KiB", "512 B to 4.0 KiB", ""],
        ["net.py:7", "-96 B", "-96 B", ""],
        ["", "128 B to 32 B", "128 B to 32 B", ""],
        ["net.py:8", "+(? x 4 B)", "+(? x 4 B)", ""],
        ["", "? x 8 B to ? x 12 B", "? x 8 B to ? x 12 B", ""],
    ]


def test_an_inserted_line_is_new_and_a_changed_one_below_it_is_followed(against):
    text = NET.replace(":8:0", ":9:0").replace(":7:0", ":8:0").replace(":6:0", ":7:0").replace("32xf32", "48xf32")
    text = text.replace("  %b =", '  %s = memref.alloca() : memref<500xi8> loc("head"("net.py":6:0))\n  %b =')
    labels = [row[0] for row in changed_lines(against(text)[1]) if row[0]]
    assert labels == ["net.py:6 (new)", "in layer head", "net.py:8 (was line 7)"]


def test_the_json_holds_the_changes_and_may_replace_its_baseline(against):
    assert against(NET.replace("16xf32", "20xf32"), "--memory-report=old.json") == (0, "")
    (function,) = json.loads(Path("old.json").read_text())["baseline"]["functions"]
    (line,) = function["lines"]
    assert (line["place"], line["baseline_place"]) == ("input line 8", "input line 8")
    assert line["peak"] == {"before": {"bytes": 64, "dynamic": []}, "after": {"bytes": 80, "dynamic": []}}
    assert (function["peak"]["before"]["bytes"], function["peak"]["after"]["bytes"]) == (960, 976)


def test_functions_come_and_go(against):
    other = "func.func @NAME() {\n %a = memref.alloca() : memref<4xi8>\n return\n}\n"
    assert "nothing grew or shrank" in against(NET.replace("@net", "@renamed"))[1]
    errors = against(other.replace("NAME", "f") + other.replace("NAME", "g"))[1]
    assert re.findall(r"Changes in (.*) since", errors) == [
        "@net, which is gone,",
        "@f, which is new,",
        "@g, which is new,",
    ]


LINES = st.dictionaries(st.builds(Place, st.sampled_from("ab"), st.integers(1, 6)), st.integers(1, 4), max_size=8)


@given(LINES, LINES)
def test_the_changes_of_the_lines_add_up(old, new):
    def summary(sizes):
        lines = [Line(at, "", types=[str(n)], figures={"peak": Counter({0: n})}) for at, n in sorted(sizes.items())]
        return Summary("f", {}, lines)

    (comparison,) = compare([summary(old)], [summary(new)])
    assert sum(line.figures["peak"].growth for line in comparison.lines) == sum(new.values()) - sum(old.values())


@pytest.mark.parametrize(
    ("baseline", "message"),
    [
        ("", "old.json:1:1: error: the baseline is not JSON"),
        ('{\n "format_version": 1,,', "old.json:2:22: error: the baseline is not JSON"),
        ("<!doctype html>", "note: a baseline is a file that --memory-report=FILE.json wrote"),
        ("[" * 1_000_000, "nests too deeply"),
        ("[1]", "cannot use 'old.json' as a baseline: it is not an object"),
        ("{}", "'format_version' is missing"),
        ('{"format_version": 2}', "its format_version is 2, and this mlopt reads only 1"),
        (RELEASED.replace('"bytes": 128', '"bytes": "big"'), "].bytes' is not a whole number"),
        (RELEASED.encode("utf-16"), "is UTF-16 text"),
    ],
    ids=range(9),
)
def test_a_bad_baseline_is_refused_before_anything_is_written(against, baseline, message):
    status, errors = against(NET, "--memory-report=new.html", "-o", "out.mlir", baseline=baseline)
    assert status == 1
    assert message in errors
    assert sorted(path.name for path in Path().iterdir()) == ["in.mlir", "old.json"]


def test_a_baseline_is_not_overwritten_by_the_output(against):
    assert "is also the input or the output" in against(NET, "-o", "old.json")[1]
    assert Path("old.json").read_text() == RELEASED


def test_no_wrong_value_anywhere_in_a_baseline_is_a_crash():
    document, refusals = json.loads(RELEASED), 0
    pending = [document]
    while pending:
        holder = pending.pop()
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            right = holder[key]
            for wrong in (None, -1, "x", [None]):
                holder[key] = wrong
                try:
                    report_of(document)
                except ValueError:
                    refusals += 1
            holder[key] = right
            pending += [right] * isinstance(right, dict | list)
    assert refusals > 100


@pytest.mark.parametrize("gate", ["--plan-memory=limit=1000", "--fit-memory=limit=1000"])
@pytest.mark.parametrize("report", ["--memory-report", "--memory-report=old.json"])
def test_a_run_that_misses_its_limit_shows_what_grew(against, gate, report):
    status, errors = against(NET.replace("128xf32", "1024xf32"), gate, report)
    assert status == 1
    assert changed_lines(errors)[0] == ["net.py:6", "+3.5 KiB", "+3.5 KiB", ""]
    assert Path("old.json").read_text() == RELEASED
