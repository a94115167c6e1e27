"""Seconds to build each format: as a whole process with an empty cache, then unchanged; and through the API."""

import os
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import labreport
from benchmarks.timing import LABREPORT, ROOT, make_process_runner, measure_seconds, print_table
from labreport.utils.file_output import FORMATS

SPECS = [ROOT / "specs" / name for name in ("midges.yaml", "height-weight.yaml")]


def main(work_directory: Path) -> None:
    def measure_format(spec: Path, format_name: str) -> list[float]:
        command = make_process_runner(
            *LABREPORT,
            "run",
            spec,
            "--out",
            work_directory,
            "--format",
            format_name,
            LABREPORT_CACHE=mkdtemp(dir=work_directory),
        )

        def call() -> None:
            with patch.dict(os.environ, LABREPORT_CACHE=mkdtemp(dir=work_directory)):
                labreport.run(spec, work_directory, format_name)

        return [measure_seconds(function, 1, warm=False) for function in (command, command, call)]

    labreport.run(SPECS[0], work_directory, FORMATS)  # So that the API's times have no imports in them.
    headings = [f"{spec.stem}, {how}" for spec in SPECS for how in ("empty cache", "unchanged", "API")]
    print_table(
        ["Format", *headings],
        (
            [f"`{format_name}`", *measure_format(SPECS[0], format_name), *measure_format(SPECS[1], format_name)]
            for format_name in FORMATS
        ),
    )
