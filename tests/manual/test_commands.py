"""Runs every command of the manual, page by page, and checks what it gives.

These cannot run whole in a test:

- Studies and `bdx train` need the public data and hours. They go through the parser to their module.
- `bdx finetune --recordings` trains for a twentieth of its steps.
- `run.py` installs nothing. `test` only collects a file; `benchmark` loads its cases and runs none.
- The packaging scripts stop once their arguments are parsed, or once loaded if they take none.
- `apt-get`, `pip`, `uv` and the signing script need a network or a key. What they name is checked.
"""

import argparse
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from threading import Timer

import numpy as np
import pytest
import typer.main
from pypdf import PdfReader

import bdx_desktop as bdx
from bdx_desktop.cli.main import app, main
from bdx_desktop.locations import DOCS_DIR
from bdx_desktop.networks.cards import read_card
from bdx_desktop.readers import files

ROOT = DOCS_DIR.parent
SHOWN_ONLY = ("csv", "json", "text")
INLINE_COMMAND = re.compile(r"(\w+=\S+ )*(bdx|python3?|pip|sudo|apt-get|uv|\.venv/bin/\w+) \S")
COMMANDS = typer.main.get_command(app).commands
BDX = [sys.executable, "-c", "from bdx_desktop.cli.main import main; main()"]

# What each command prints about the stand-ins, as a table or as JSON.
PRINTS = {
    "inspect": r"(?s)acc \(g\).*25600.*51200",
    "diagnose": r"Inner race fault|\"verdict\": \"inner_race\"",
    "bearings": r"(6205|Pump bearing).*3\.58",
    "forecast": r"Degrading: about .* left|\"status\": \"degrading\"",
    "finetune": r"(?i)recommend",
    "import": r"Feed pump 1|1 new of 1",
    "status": r"Feed pump 1/DE.*(Inner race|inner_race)|\.csv",
    "report": r"\.pdf",
    "export": r"\.(h5|mat|csv)",
    "models": r"envelope",
    "evaluate": r"(?m)\"right\": 2,.*\"cleared\": 2|^\s*\w+\s+2\s+2\s+0\s+2\s+0\s+2\s+0\s+2\s*$",
}
SHOW_AND_CLOSE = """
import runpy, sys
from bdx_desktop.gui import app, selftest

def close_when_idle():
    (window,) = (each for each in app.QApplication.topLevelWidgets() if isinstance(each, app.MainWindow))
    selftest.wait_until(lambda: "workspace" in vars(window) and window.workers.idle)
    print("Showing", window.windowTitle(), window.isVisible())
    window.close()

app.QApplication.exec = close_when_idle
runpy.run_module("bdx_desktop", run_name="__main__")
"""


class Parsed(Exception):
    pass


def snippets(tokens):
    for token in tokens:
        assert token.type != "code_block", f"Fence this block, and name its language:\n{token.content}"
        if token.type == "fence" and token.info not in SHOWN_ONLY:
            assert token.info in ("sh", "python"), f"Name this block's language:\n{token.content}"
            yield token.info, token.content
        elif token.type == "code_inline" and INLINE_COMMAND.match(token.content):
            yield "inline", token.content


def pdf_text(path):
    return " ".join(page.extract_text() for page in PdfReader(path).pages)


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Reader:
    """Someone who types a page's commands in order."""

    def __init__(self, monkeypatch, capsys):
        self.patch, self.capsys, self.names = monkeypatch, capsys, {}
        for folder in (ROOT, ROOT / "packaging"):
            monkeypatch.syspath_prepend(folder)

    def follow(self, kind, text):
        if kind == "python":
            self.python_block(text)
        elif text.startswith("#!"):
            output_of("sh", "-n", input=text)
        else:
            for line in text.replace("\\\n", " ").splitlines():
                words = shlex.split(line, comments=True)
                if words and not (kind == "inline" and self.is_only_a_name(words)):
                    self.shell(words)

    def is_only_a_name(self, words):
        """Such as `bdx status`, or `bdx import --preview`: a command and its options, with no values."""
        words = ["bdx", *words[3:]] if words[:3] == ["python", "run.py", "bdx"] else words
        program, command, *options = (*words, "")[: max(len(words), 2)]
        if program != "bdx" or "--help" in words or not all(word.startswith("--") for word in options):
            return False
        known = {name for each in COMMANDS[command].params for name in each.opts} if command else set()
        assert {*options} <= known
        return True

    def shell(self, words):
        while re.fullmatch(r"sudo|\w+=.*", words[0]):
            words = words[1:]
        program, *rest = words[3:] if words[:2] == ["xvfb-run", "-s"] else words
        runners = {
            "bdx": self.bdx,
            "python": self.python,
            "apt-get": self.apt,
            "pip": self.pip,
            "uv": self.uv,
        }
        runners[Path(program).name](*rest)

    def printed_by_bdx(self, *arguments):
        self.patch.setattr(sys, "argv", ["bdx", *arguments])
        self.capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = self.capsys.readouterr()
        assert stopped.value.code == 0, printed
        if "--json" in arguments:
            assert all("error" not in json.loads(line) for line in printed.out.splitlines())
        return printed.out if "--json" in arguments else printed.out + printed.err

    def bdx(self, command, *rest):
        if "--help" in (command, *rest):
            assert "Usage: bdx" in self.printed_by_bdx(command, *rest)
        elif command == "train" or "--study" in rest:
            self.long_job(command, *rest)
        elif command in ("open", "watch", "selftest"):
            getattr(self, command)(*rest)
        else:
            self.ensure_plant(command, *rest)
            shortened = ("--effort", "0.05") if "--recordings" in rest else ()
            existing = {*Path().iterdir()}
            assert re.search(PRINTS[command], self.printed_by_bdx(command, *rest, *shortened))
            for path in (Path(word) for word in rest if re.search(r"^[\w-]+\.(pdf|csv|h5|mat)$", word)):
                if path.suffix == ".pdf":
                    assert re.search("Inner race|Degrading", pdf_text(path))
                elif path not in existing:
                    assert (
                        "inner_race" in path.read_text("utf-8") if "--csv" in rest else bdx.read(path).signals
                    )
            if "--out" in rest:
                assert read_card(rest[rest.index("--out") + 1]).tuned_from

    def ensure_plant(self, command, *rest):
        if "works.bdx" in rest and "--machines" not in rest and not Path("works.bdx").exists():
            self.printed_by_bdx("import", "works.bdx", "--machines", "machines.csv")
            self.printed_by_bdx("import", "works.bdx", "Route March")

    def long_job(self, command, *rest):
        name = (rest[0] if command == "train" else rest[rest.index("--study") + 1]).replace("-", "_")
        packages = ["training.recipes"] if command == "train" else ["training.studies", "workflows.studies"]
        (module,) = filter(find_spec, (f"bdx_desktop.{package}.{name}" for package in packages))
        jobs, result = [], read_card("envelope") if command == "train" else []
        with self.patch.context() as patch:
            entry = f"{module}.{'train' if command == 'train' else 'run'}"
            patch.setattr(entry, lambda job, progress: jobs.append(job) or result)
            self.printed_by_bdx(command, *rest)
        assert [job.data_dir for job in jobs] == [Path("DATA") if "--data" in rest else None]

    def open(self, *paths):
        title = f"{paths[0]} – BDX" if paths else "BDX"
        assert f"Showing {title} True" in output_of(sys.executable, "-c", SHOW_AND_CLOSE, *paths)

    def watch(self, *rest):
        self.ensure_plant("watch", *rest)
        options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | {"PYTHONUNBUFFERED": "1"}}
        with subprocess.Popen([*BDX, "watch", *rest], **options) as watching:
            (deadline := Timer(120, watching.kill)).start()
            try:
                assert re.search(r"0001\.csv.*(Inner race|inner_race)", watching.stdout.readline())
            finally:
                deadline.cancel()
                watching.kill()

    def selftest(self, folder):
        assert "BDX works" in output_of(*BDX, "selftest", folder)
        assert "Inner race" in pdf_text(Path(folder, "report.pdf")) and Path(folder, "window.png").exists()

    def python(self, *words):
        match words:
            case ["run.py", *rest]:
                launcher, became = import_module("run"), []
                with self.patch.context() as patch:
                    patch.setattr(launcher, "set_up", lambda *_: None)
                    patch.setattr(launcher, "pip_install", lambda *_: True)
                    patch.setattr(launcher, "become", lambda *command: became.extend(map(str, command)))
                    patch.chdir(Path.cwd())
                    launcher.main(rest)
                self.shell(became)
            case ["-m", "bdx_desktop", *paths]:
                self.open(*paths)
            case ["-m", "pytest", *rest]:
                collect = (
                    sys.executable,
                    "-m",
                    "pytest",
                    "--collect-only",
                    *(rest or ["tests/manual/test_links.py"]),
                )
                assert "collected" in output_of(*collect, cwd=ROOT)
            case ["-m", "benchmarks", *rest]:
                self.patch.setattr(sys, "argv", ["benchmarks", *rest, "--case", "no case has this name"])
                runpy.run_module("benchmarks", run_name="__main__")
                assert "Seed" in self.capsys.readouterr().err
            case ["packaging/screenshots.py"]:
                assert runpy.run_path(str(ROOT / words[0]))["IMAGES"] == DOCS_DIR / "images"
            case [script, *rest]:
                assert (ROOT / script).parent.name == "packaging", "This test knows no way to run that"
                self.parse(ROOT / script, rest)

    def parse(self, script, arguments):
        parse_args = argparse.ArgumentParser.parse_args

        def parse_and_stop(parser):
            raise Parsed(parse_args(parser, arguments))

        with self.patch.context() as patch, pytest.raises(Parsed):
            patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
            runpy.run_path(str(script), run_name="__main__")

    def apt(self, action, *packages):
        """A list must hold all that one of the project's own scripts asks for."""
        deb, windows, checks = map(import_module, ("debian_package", "windows_installer", "check_installers"))
        needs = [
            {f"./{deb.FILE_NAME}"} if action == "install" else {"bdx"},
            {*windows.TOOLS.values(), "binutils"},
            {*checks.TOOLS.values()},
        ]
        assert any(need <= {*packages} for need in needs)

    def pip(self, *words):
        launcher = import_module("run")
        torch = ("install", launcher.TORCH, "--index-url", launcher.TORCH_CPU_INDEX)
        extra = re.fullmatch(r"\.(?:\[(\w+)\])?", words[-1])
        assert (
            words == torch or f"\n{extra[1] or 'dependencies'} = [" in (ROOT / "pyproject.toml").read_text()
        )

    def uv(self, *words):
        assert words[:3] == ("pip", "compile", "pyproject.toml")
        assert ROOT / words[-1] == import_module("downloads").LIBRARY_PINS

    def python_block(self, code):
        before, pdfs = dict(self.names), {*Path().glob("*.pdf")}
        exec(compile(code, "the manual", "exec"), self.names)
        made = {name: value for name, value in self.names.items() if before.get(name) is not value}
        results = [found for value in made.values() if (found := is_right(value)) is not None]
        if "read_logger" in made:
            results.append(self.reads_its_format(made["is_logger"], made["read_logger"]))
        assert results and all(results)
        assert all(
            re.search("Inner race|Degrading", pdf_text(path)) for path in {*Path().glob("*.pdf")} - pdfs
        )

    def reads_its_format(self, *pair):
        self.patch.setattr(files, "_FORMATS", (*files._FORMATS, pair))
        samples = np.random.default_rng(0).normal(size=3000).astype("<f4")
        Path("a.log").write_bytes(b"LOG1" + np.array([5120, 3000], "<u4").tobytes() + samples.tobytes())
        (found,) = bdx.read("a.log").signals
        return (found.sample_rate_hz, found.unit) == (5120, "g") and np.array_equal(found.samples, samples)


def is_right(result):
    """None for what is no result."""
    if isinstance(result, bdx.Inspection):
        return result.headline.verdict is bdx.Verdict.INNER_RACE
    if isinstance(result, bdx.Forecast):
        return 0 < result.rul_low_hours[-1] < result.rul_hours[-1] < result.rul_high_hours[-1]
    return False if isinstance(result, bdx.BdxError) else None


@pytest.mark.skipif(sys.platform != "linux", reason="The manual's commands are written for a Linux shell")
def test_every_command_on_the_page_works(page, tokens_of, folder, monkeypatch, capsys):
    reader, tokens = Reader(monkeypatch, capsys), tokens_of(page)
    for token in tokens:
        if token.type == "fence" and token.content.startswith("designation,"):
            Path("bearings.csv").write_text(token.content)
    for kind, text in snippets(tokens):
        try:
            reader.follow(kind, text)
        except BaseException as error:
            error.add_note(f"In {page.name}:\n{text}")
            raise


@pytest.mark.parametrize(
    "command", [["inspect", "pump.csv"], ["diagnose", "105.mat"], ["evaluate", "manifest.csv"]]
)
def test_the_documented_json_keys_are_the_real_ones(folder, monkeypatch, capsys, command):
    row = json.loads(Reader(monkeypatch, capsys).printed_by_bdx(*command, "--json").splitlines()[0])
    page = (DOCS_DIR / "command-line.md").read_text(encoding="utf-8")
    documented = re.search(rf"^\| `{command[0]}` \|(.*)", page, re.M)[1]
    assert {*re.findall(r"`(\w+)`", documented)} == {*row, *row.get("channels", [()])[0]}


def test_every_command_is_in_the_manual():
    page = (DOCS_DIR / "command-line.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"`bdx {name}`" not in page] == []
