"""Input that exceeds a limit is rejected, even by a process with little memory and CPU time."""

import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from tests.support.helpers import build_spec
from tests.support.spreadsheets import write_ods

resource = pytest.importorskip("resource", reason="resource limits need Unix")

EXPONENTIAL_ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}]\n" for i in range(1, 12)
)


def write_distant_cell(path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(path)


def write_compressed_zeros(path):
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive, archive.open("x.xml", "w") as member:
        for _ in range(300):
            member.write(bytes(1_000_000))


def write_sparse_file(path):
    with path.open("wb") as file:
        file.truncate(10**9)


FILE_WRITERS = {
    "far.xlsx": write_distant_cell,
    "packed.xlsx": write_compressed_zeros,
    "packed.npz": write_compressed_zeros,
    "repeated.ods": lambda path: write_ods(path, {"s": [[1.0]]}, repeat=15_000),
    "zeros.mat": lambda path: savemat(path, {"X": np.zeros((7000, 10_000), np.uint8)}, do_compression=True),
    "huge.csv": write_sparse_file,
    "wide.csv": lambda path: path.write_bytes((b"1," * 30_000 + b"1\n") * 3),
    "ragged.csv": lambda path: path.write_bytes((b"1," * 9000 + b"1\n") * 100 + b"1\n" * 100_000),
}
OVERSIZED_SPECS = {
    "size": build_spec() + "#" * 2_000_000,
    "nesting": "a: " + "[" * 100_000,
    "aliases": EXPONENTIAL_ALIASES,
    "a loop of aliases": "a: &a [*a]",
    "runs": build_spec(
        estimators=f"{{perceptron: {{sweep: {{rate: &v {list(range(1, 900))}, margin: *v, max_updates: *v}}}}}}"
    ),
    "runs of two sweeps": build_spec(
        estimators=f"{{knn: {{sweep: {{k: &v {list(range(1, 900))}}}}}}}", experiment="sweep: {title: *v}"
    ),
}


def limit_resources():
    resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
@pytest.mark.parametrize("name", [*FILE_WRITERS, *OVERSIZED_SPECS])
def test_oversized_input_is_rejected(workspace, name):
    if name in FILE_WRITERS:
        FILE_WRITERS[name](workspace.path / name)
    spec_path = workspace.write_file("lab.yaml", OVERSIZED_SPECS.get(name) or build_spec(f"{{file: {name}, label: 1}}"))
    process = subprocess.run(
        [sys.executable, "-m", "labreport", "check", spec_path],
        capture_output=True,
        text=True,
        preexec_fn=limit_resources,
    )
    assert (process.returncode, "limit" in process.stderr) == (2, True), process.stderr[-300:]
