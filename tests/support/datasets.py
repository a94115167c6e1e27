"""Example data and helpers for the tests of dataset loading."""

import io

import numpy as np
from PIL import Image

from labreport.execution.loading import load_prepared_plan
from tests.support.helpers import POINTS_CSV

POINT_HEADER, *POINT_CELLS = [line.split(",") for line in POINTS_CSV.splitlines()]

# The ten labeled rows of points.csv.
X = np.array([row[:2] for row in POINT_CELLS[:10]], dtype=float)
LABELS = [row[2] for row in POINT_CELLS[:10]]
CODES = np.array([1] * 5 + [2] * 5)
SHEET_ROWS = [POINT_HEADER, *([*x, label] for x, label in zip(X.tolist(), LABELS, strict=True))]

# The features and labels that are expected from a file with LABELS, and from one with CODES.
NAMED_DATA = (X.tolist(), LABELS)
CODED_DATA = (X.tolist(), list(map(str, CODES)))

MEASUREMENTS = [
    (160, 50, "F"),
    (162, 53, "F"),
    (158, 48, "F"),
    (165, 55, "F"),
    (175, 70, "M"),
    (178, 72, "M"),
    (172, 66, "M"),
    (181, 80, "M"),
]


def format_measurements(row_template="{h},{w},{sex}", prefix="", suffix=""):
    """Format MEASUREMENTS as lines of text. In `row_template`, `i` is the row number."""
    rows = [row_template.format(i=i, h=h, w=w, sex=sex) + "\n" for i, (h, w, sex) in enumerate(MEASUREMENTS, 1)]
    return prefix + "".join(rows) + suffix


def map_lines(transform):
    """Return a function that applies `transform(line, index)` to each line of a text."""
    return lambda text: "".join(transform(line, index) + "\n" for index, line in enumerate(text.splitlines()))


def encode_png(pixels, orientation=1):
    """Encode `pixels` as a PNG file with an EXIF orientation."""
    exif = Image.Exif()
    exif[0x112] = orientation
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", exif=exif)
    return buffer.getvalue()


def load_training_contexts(datasets, seed=0, **experiment):
    """Load an experiment that trains on the dataset `d`, and return the training context of each sweep value."""
    experiment = {"train": "d", "estimators": {"mse": None}} | experiment
    prepared_plan = load_prepared_plan({"seed": seed, "datasets": datasets, "experiments": {"e": experiment}}, None)
    return [instance.training_context for instance in prepared_plan.instances]
