"""Each way to install gives a working mlopt outside the checkout. These tests need PyPI; `make wheel` runs them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*.lark"))


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    run(sys.executable, "-m", "build", "--outdir", folder := tmp_path_factory.mktemp("dist"), ROOT)
    return folder


@pytest.fixture(params=["wheel", "sdist", "git"])
def requirement(request):
    if request.param != "git":
        return next(request.getfixturevalue("dist").glob("*.whl" if request.param == "wheel" else "*.tar.gz"))
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def test_an_installation_works_outside_the_checkout(requirement, tmp_path, monkeypatch):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python, mlopt = (tmp_path / "venv" / "bin" / name for name in ("python", "mlopt"))
    run(python, "-m", "pip", "install", "--quiet", requirement)

    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path / "examples")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))  # Cached tables would hide a missing grammar.

    package = Path(run(python, "-c", "import mlopt; print(mlopt.__file__)").strip()).parent
    assert package.is_relative_to(tmp_path)
    assert (package / "py.typed").exists()
    assert files_in(package / "grammar") == files_in(ROOT / "grammar")

    flags = "resnet.mlir", "--bufferize-pipeline", "--plan-memory", "--verify-semantics"
    planned = run(mlopt, *flags, "--memory-report=report.html")
    assert "memref.view" in planned
    assert Path("report.html").stat().st_size
    assert run(python, "-m", "mlopt", *flags) == planned
    run(mlopt, "resnet.mlir", "--fit-memory=limit=16384", "--emit-c=resnet.c")
    assert "int resnet_main(" in Path("resnet.h").read_text()
    assert "dsp.reverse" in run(mlopt, "--load-plugin=dsp.py", "dsp.mlir")
