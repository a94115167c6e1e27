"""The bubblewrap sandbox in which a student's code runs."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from labreport.core.exceptions import InputError
from labreport.grading.execution.process import SINGLE_THREAD_ENVIRONMENT
from labreport.utils.file_input import get_resource_path

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[2]
SANDBOX_DIRECTORY = "/tmp"
"""The only writable directory inside the sandbox."""
MAX_WRITABLE_BYTES = 200_000_000
MIN_BUBBLEWRAP_VERSION = (0, 8)
"""The first version with --disable-userns."""
SYSTEM_PATHS = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")


def check_sandbox() -> None:
    """Raise InputError, with bubblewrap's error output, unless Python starts inside the sandbox."""
    requirement = "--run-code runs students' code only inside a bubblewrap sandbox"
    if not shutil.which("bwrap"):
        raise InputError(
            f"{requirement}, and `bwrap` was not found. On Linux or in WSL 2, run `sudo apt install bubblewrap`"
        )
    exit_status, output = _run_command([*build_sandbox_command(), sys.executable, "-c", ""])
    if exit_status == 0:
        return
    _, version_output = _run_command(["bwrap", "--version"])
    version = re.search(r"(\d+)\.(\d+)\S*", version_output)
    if version and (int(version[1]), int(version[2])) < MIN_BUBBLEWRAP_VERSION:
        advice = f"bubblewrap {version[0]} is too old; install 0.8.0 or later"
    else:
        advice = "Check that AppArmor, a container or a sysctl setting does not block unprivileged user namespaces"
    cause = output or f"exit status {exit_status}"
    raise InputError(f"{requirement}, which failed to start: {cause}\n{advice}")


def build_sandbox_command(readable_paths: Sequence[Path] = (), private_paths: Sequence[Path] = ()) -> list[str]:
    """Return the command prefix that runs a program in the sandbox.

    The program has no network and can write only to /tmp. It can read Python, labreport and `readable_paths`.
    `private_paths` are masked if they are inside one of the installation's directories.
    """
    runtime_paths = _list_runtime_paths()
    command = ["bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    command += ["--die-with-parent", "--new-session", "--clearenv", "--dev", "/dev", "--remount-ro", "/dev"]
    command += ["--size", str(MAX_WRITABLE_BYTES), "--tmpfs", SANDBOX_DIRECTORY, "--chdir", SANDBOX_DIRECTORY]
    command += _build_read_only_arguments(runtime_paths)
    for path in map(Path.resolve, private_paths):
        if any(path.is_relative_to(runtime_path) for runtime_path in runtime_paths):
            command += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
    command += _build_read_only_arguments(readable_paths)
    environment = SINGLE_THREAD_ENVIRONMENT | {"PYTHONPATH": str(PACKAGE_DIRECTORY.parent), "HOME": SANDBOX_DIRECTORY}
    for name, value in environment.items():
        command += ["--setenv", name, value]
    return [*command, "--remount-ro", "/", "--"]


def _run_command(command: Sequence[str]) -> tuple[int, str]:
    """Run `command`, and return its exit status and its combined output."""
    try:
        result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        return 1, str(error)
    return result.returncode, (result.stdout + result.stderr).strip()


def _list_runtime_paths() -> list[Path]:
    """List the paths that a worker process needs in order to start."""
    system_paths = filter(Path.exists, map(Path, SYSTEM_PATHS))
    python_paths = {Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable).resolve().parent}
    python_paths |= {Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")}
    return [*system_paths, *sorted(python_paths), PACKAGE_DIRECTORY, get_resource_path("templates") / "locales"]


def _build_read_only_arguments(paths: Sequence[Path]) -> list[str]:
    return [argument for path in paths for argument in ("--ro-bind", str(path), str(path))]
