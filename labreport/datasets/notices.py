"""Console notices about the parts of a dataset that were not read."""

from collections.abc import Iterable

from labreport.core.exceptions import format_names
from labreport.datasets.loader import Dataset


def describe_unread_images(datasets: Iterable[Dataset]) -> list[str]:
    """Return a notice for each image directory that has skipped entries or files with several frames."""
    notices = []
    for dataset in datasets:
        for table in (dataset_file.table for dataset_file in dataset.files):
            if table.skipped_files:
                notices.append(f"dataset `{dataset.name}`: not read as images: {format_names(table.skipped_files)}")
            if table.multi_frame_files:
                file_names = format_names(table.multi_frame_files)
                notices.append(f"dataset `{dataset.name}`: only the first frame was read: {file_names}")
    return list(dict.fromkeys(notices))
