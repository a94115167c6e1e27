"""Rebuild data/survey: a simulated class survey of 351 students, as an .xls workbook with Chinese headers.

    python scripts/simulate_survey.py

The file's fingerprint, which results.json lists, then goes in NOTE.toml beside it.
"""

from pathlib import Path

import numpy as np
import xlwt

OUTPUT_PATH = Path(__file__).resolve().parent.parent / "data" / "survey" / "survey.xls"
HEADER = ["编号", "性别", "身高(cm)", "体重(kg)", "肺活量(ml)"]
MEANS = {"男": [174, 66, 4300], "女": [163, 52, 3100]}
STANDARD_DEVIATIONS = {"男": [5.5, 8.5, 700], "女": [5, 5.5, 550]}
CORRELATIONS = [[1, 0.5, 0.35], [0.5, 1, 0.35], [0.35, 0.35, 1]]

rng = np.random.default_rng(6)
rows = [HEADER]
for student_id, sex in enumerate(rng.permutation(["男"] * 270 + ["女"] * 81).tolist(), 1):
    values = MEANS[sex] + STANDARD_DEVIATIONS[sex] * (np.linalg.cholesky(CORRELATIONS) @ rng.standard_normal(3))
    rows.append([student_id, sex, *values.round().tolist()])

workbook = xlwt.Workbook()
sheet = workbook.add_sheet("模拟数据")
for i, row in enumerate(rows):
    for j, value in enumerate(row):
        sheet.write(i, j, value)
workbook.save(str(OUTPUT_PATH))
