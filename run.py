"""Sets BDX up in .venv on first use, then runs it.

python run.py [FILE...]    open the window
python run.py test [...]   run the tests
python run.py bdx ...      the command line
python run.py benchmark    time every feature
python run.py package      build the installers into dist/
"""

import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
TORCH = "torch==2.13.0+cpu"
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def succeeds(*command: object, quiet: bool = False) -> bool:
    """Output goes to standard error, so that `run.py bdx --json` prints JSON alone even on first use."""
    stream = subprocess.DEVNULL if quiet else sys.stderr
    return subprocess.call([str(part) for part in command], stdout=stream, stderr=stream) == 0


def pip_install(*arguments: object, quiet: bool = False) -> bool:
    return succeeds(PYTHON, "-m", "pip", "install", "--quiet", *arguments, quiet=quiet)


def set_up(extra: str = "") -> None:
    stamp = VENV / f"installed-{extra or 'app'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit("BDX needs Python 3.11, 3.12 or 3.13.")
    print("Setting up BDX in .venv. This takes a minute or two, once.", file=sys.stderr, flush=True)
    has_venv = PYTHON.exists() and succeeds(PYTHON, "-m", "pip", "--version", quiet=True)
    if not has_venv and not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit("Could not create .venv. On Debian or Ubuntu, run: sudo apt-get install python3-venv")
    # On Linux the default torch brings gigabytes of CUDA libraries. Once this build is in, pip keeps it.
    if sys.platform == "linux" and not (
        pip_install("--no-deps", "--no-index", TORCH, quiet=True)
        or pip_install("--no-deps", "--index-url", TORCH_CPU_INDEX, TORCH)
    ):
        sys.exit("Could not install the CPU build of torch. Check the network, then run this again.")
    if not pip_install("--editable", f"{ROOT}[{extra}]" if extra else ROOT):
        sys.exit("Could not install BDX's libraries. Check the network, then run this again.")
    for done in {stamp, VENV / "installed-app"}:
        done.write_text(wanted)


def become(*command: object) -> None:
    arguments = [str(part) for part in command]
    if os.name == "nt":
        sys.exit(subprocess.call(arguments))
    os.execv(arguments[0], arguments)


def become_in_clone(module: str, *arguments: str) -> None:
    if data := os.environ.get("BDX_DATA"):
        os.environ["BDX_DATA"] = str(Path(data).resolve())
    os.chdir(ROOT)
    become(PYTHON, "-m", module, *arguments)


def main(arguments: list[str]) -> None:
    command, rest = arguments[0] if arguments else "", arguments[1:]
    if command in ("-h", "--help"):
        print(__doc__)
    elif command == "test":
        set_up("test")
        become_in_clone("pytest", *rest)
    elif command == "benchmark":
        set_up("benchmark")
        if not pip_install("--editable", f"{ROOT}[peers]"):
            print("Could not install the peers, so BDX is timed alone.", file=sys.stderr)
        become_in_clone("benchmarks", *rest)
    elif command == "package":
        if sys.platform != "linux" or platform.machine() != "x86_64":
            sys.exit("Both installers are built on x86-64 Debian or Ubuntu. See docs/installing.md.")
        set_up("package")
        become(PYTHON, ROOT / "packaging" / "build_installers.py", *rest)
    elif command == "bdx":
        set_up()
        become(SCRIPTS / "bdx", *rest)
    else:
        set_up()
        become(PYTHON, "-m", "bdx_desktop", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
