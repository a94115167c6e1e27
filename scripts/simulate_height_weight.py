"""Rebuild data/height-weight: simulated measurements, in files named and laid out like the course's.

    python scripts/simulate_height_weight.py

The files' fingerprints, which results.json lists, then go in NOTE.toml beside them.
"""

from pathlib import Path

import numpy as np

OUTPUT_DIRECTORY = Path(__file__).resolve().parent.parent / "data" / "height-weight"
MALE = 1
FEMALE = 2
MEANS = {MALE: [174, 66], FEMALE: [162, 52]}
COVARIANCES = {MALE: [[30, 24], [24, 70]], FEMALE: [[28, 14], [14, 32]]}

rng = np.random.default_rng(2)


def simulate_people(sex, row_count):
    """Return `row_count` rows of height in cm, weight in kg and `sex`, rounded to integers."""
    values = MEANS[sex] + rng.standard_normal((row_count, 2)) @ np.linalg.cholesky(COVARIANCES[sex]).T
    return np.column_stack([values.round(), np.full(row_count, sex)])


rows_by_file_name = {
    "FEMALE.TXT": simulate_people(FEMALE, 50)[:, :2],
    "MALE.TXT": simulate_people(MALE, 50)[:, :2],
    "test1.txt": np.vstack([simulate_people(MALE, 20), simulate_people(FEMALE, 15)]),
    "test2.txt": np.vstack([simulate_people(FEMALE, 50), simulate_people(MALE, 250)]),
}
for file_name, rows in rows_by_file_name.items():
    np.savetxt(OUTPUT_DIRECTORY / file_name, rows, fmt="%d", delimiter="\t")
