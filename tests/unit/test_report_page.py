"""Dynamic sizes in the memory report, and its page."""

import html
import re
import shutil
import subprocess

import pytest

from tests.unit.test_reports import PROGRAM

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

SCRIPT = "</script><script>document.body.remove()</script><img src=x>"

DYNAMIC = """func.func @f(%x: memref<?x?xf32>, %count: memref<index>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %batch = memref.dim %x, %c0 : memref<?x?xf32>
  %length = memref.dim %x, %c1 : memref<?x?xf32>
  %weights = memref.alloc() : memref<256xf32> loc("net.py":3:0)
  memref.copy %weights, %weights : memref<256xf32> to memref<256xf32>
  memref.dealloc %weights : memref<256xf32>
  %scores = memref.alloc(%length, %length) : memref<?x?xf32> loc("attention"("net.py":4:0))
  %copy = memref.alloc(%batch, %length) : memref<?x?xf32> loc("net.py":5:0)
  memref.copy %x, %copy : memref<?x?xf32> to memref<?x?xf32>
  %n = memref.load %count[] : memref<index>
  %found = memref.alloc(%n) : memref<?xi64> loc("net.py":6:0)
  call @use(%scores, %copy, %found) : (memref<?x?xf32>, memref<?x?xf32>, memref<?xi64>) -> ()
  memref.dealloc %scores : memref<?x?xf32>
  memref.dealloc %copy : memref<?x?xf32>
  memref.dealloc %found : memref<?xi64>
  return
}
func.func private @use(memref<?x?xf32>, memref<?x?xf32>, memref<?xi64>)
"""
BOUNDS = "--bound-arguments=shapes=2x32"


def test_dynamic_sizes_have_formulas_and_leave_the_static_figures_alone(report):
    (function,) = report(DYNAMIC)["functions"]
    _, scores, copy, found = function["buffers"]
    assert (scores["formula"], scores["bytes_at_bounds"], scores["bytes_at_sample"]) == ("4 * arg0.dim1^2", None, 65536)
    assert (copy["formula"], copy["depends_on_data"]) == ("4 * arg0.dim0 * arg0.dim1", False)
    assert (found["formula"], found["depends_on_data"]) == (None, True)
    assert (function["peak"]["bytes"], function["footprint_bytes"]) == (1024, 1024)
    assert (function["sample"]["peak"]["live"], function["sample"]["footprint_bytes"]) == ([1, 2, 3], 131072)


@pytest.mark.parametrize("option", ["", "arena-argument"])
def test_an_arena_of_dynamic_size_shows_its_buffers(report, option):
    function = report(DYNAMIC, f"--plan-memory={option}")["functions"][0]
    (arena,) = function["arenas"]
    assert (arena["bytes"], arena["sample"]) == (None, {"bytes": 131072, "peak_bytes": 131072, "gap_bytes": 0})
    assert [buffer["home"] for buffer in function["buffers"]] == ["arena", "arena", "arena", "heap"]
    assert [dimension["name"] for dimension in function["sample"]["dimensions"]] == ["arg0.dim0", "arg0.dim1"]


def test_the_table_has_formulas_and_sizes_at_the_bounds(mlopt):
    errors = mlopt(DYNAMIC, BOUNDS, "--plan-memory", "--memory-report", "--explain-copies")[2]
    assert re.search(
        r"4.0 KiB at the bounds .*\n.* 4 \* arg0.dim1\^2 B .* from net.py:4 .*\n.* in layer attention", errors
    )
    assert "256 B at the bounds, 4 * arg0.dim0 * arg0.dim1 B of memref<?x?xf32>" in errors
    assert re.search(r"arena .* 4.2 KiB .* 3 buffers", errors)
    assert "+ 1 size that depends on data" in errors
    assert "arg0.dim0 <= 2, arg0.dim1 <= 32" in errors


def test_a_callees_formulas_are_not_taken_for_the_callers(report):
    caller = """func.func @g(%count: memref<index>, %y: memref<?x?xf32>) {
      call @f(%y, %count) : (memref<?x?xf32>, memref<index>) -> ()
      return
    }"""
    buffers = report(DYNAMIC + caller)["functions"][1]["buffers"]
    assert [(buffer["bytes"], buffer.get("formula")) for buffer in buffers] == [(1024, None), (None, None)]


def drawn(page):
    """The page once its script has run, without the script and its data."""
    # Chromium's sandbox does not start as root, which is who runs the tests in a container.
    flags = (
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        f"--user-data-dir={page.parent / 'profile'}",
    )
    dom = subprocess.check_output([CHROMIUM, *flags, "--dump-dom", page.as_uri()], stderr=subprocess.DEVNULL, text=True)
    return dom.partition("<script")[0]


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_shows_a_baseline_and_dynamic_sizes(mlopt, report, tmp_path):
    text, page = DYNAMIC.replace("attention", SCRIPT).replace("net.py", SCRIPT), tmp_path / "report.html"
    report(text, BOUNDS, "--plan-memory")
    flags = f"--memory-report={page}", f"--memory-report-baseline={tmp_path / 'report.json'}"
    assert mlopt(text.replace("256x", "64x"), BOUNDS.replace("32", "64"), "--plan-memory", *flags)[0] == 0
    dom = drawn(page).replace("&nbsp;", " ")
    rows = re.findall(r'<tr><td>(?:<span class="grew">(.*?)</span>)?.*?<td><div>(.*?)</div>', dom.partition("<svg")[0])
    name = html.escape(SCRIPT)
    assert rows == [
        ("+12.0 KiB", f"{name}:4"),
        ("+256 B", f"{name}:5"),
        ("", f"{name}:3"),
        ("", "input line 7"),
        ("", "input line 11"),
    ]
    assert '<span class="shrank">\N{MINUS SIGN}768 B</span>' in dom
    assert f"in layer {name}" in dom
    assert "<img" not in dom
    assert re.search(r'16.0 KiB<span class="soft"> at the bounds</span><code class="formula">4.arg0.dim1\^2 B', dom)
    assert "depends on data" in dom
    assert not re.search("NaN|undefined|null", dom)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_draws_every_buffer_and_shows_names_as_text(mlopt, tmp_path):
    page = tmp_path / "report.html"
    assert mlopt(PROGRAM.replace("NAME", SCRIPT), "--plan-memory", f"--memory-report={page}")[0] == 0
    assert not re.search(r"https?:|<link|<img|@import|url\(", page.read_text())
    dom = drawn(page)
    assert f'<span id="name">@{html.escape(SCRIPT)}</span>' in dom
    assert f"line 9, from {html.escape(SCRIPT)}:9" in dom
    assert "<img" not in dom
    homes = re.findall(r'<rect class="buffer (\w+( dynamic)?)', dom)
    assert [home for home, _ in homes] == ["arena", "arena", "callee", "heap dynamic"]
    assert "<pre>%a = memref.alloc() : memref&lt;64xf32&gt;</pre>" in dom
