"""Tables of errors and losses."""

import re

from tests.support.helpers import build_spec
from tests.support.report_blocks import compose_blocks
from tests.support.report_content import NO_FIGURES, RESULTS_ONLY, extract_text


def test_error_table_counts_rejected_rows(workspace):
    spec = build_spec(estimators="{knn: {k: 3}}", experiment="reject: 0.9\nfigures: {}")
    (table,) = [block for block in compose_blocks(workspace, spec) if getattr(block, "id", "") == "e.resubstitution"]
    rejected_count = workspace.run_spec(spec).runs[0].evaluations["resubstitution"].rejected
    assert rejected_count > 0
    assert (table.headers[-2].text, table.rows[0][-2].text) == ("Rejected", str(rejected_count))


def test_runs_with_equal_rounded_labels_have_separate_rows(workspace):
    sweep = "sweep: {priors: [{A: 0.50001, B: 0.49999}, {A: 0.50002, B: 0.49998}]}"
    workspace.run_spec(
        build_spec(estimators="{gaussian: }", experiment=NO_FIGURES + sweep, top_level=RESULTS_ONLY), "csv"
    )
    assert (
        len((workspace.output_directory / "tables" / "e.resubstitution.csv").read_text("utf-8-sig").splitlines()) == 3
    )


def test_loss_matrices_of_three_classes_are_numbered(workspace):
    class_names = ["setosa", "versicolor", "virginica"]

    def build_loss_matrix(virginica_loss):
        return {
            true_class: {
                name: virginica_loss if true_class == "virginica" else 1 for name in class_names if name != true_class
            }
            for true_class in class_names
        }

    loss_matrices = [build_loss_matrix(2), build_loss_matrix(9)]
    spec = build_spec("{builtin: iris}", "{gaussian: }", NO_FIGURES + f"sweep: {{loss: {loss_matrices}}}")
    text = extract_text(workspace.run_spec(spec + RESULTS_ONLY, "html").page)
    assert "λ = [" not in text
    assert re.search(r"Loss matrix 2.{0,90}virginica ?9 ?9 ?0", text)
    assert "(loss matrix 2)" in text
