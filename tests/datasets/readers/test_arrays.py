"""MATLAB and NumPy files are read as tables, and corrupt binary files are rejected."""

import numpy as np
import pytest
from scipy import io, sparse

from labreport import InputError
from tests.support.datasets import CODED_DATA, CODES, LABELS, NAMED_DATA, X
from tests.support.helpers import build_spec, load_features_and_labels
from tests.support.spreadsheets import write_xlsx


def write_mat(path, arrays):
    io.savemat(path, arrays, do_compression=True)


def write_npz(path, arrays):
    np.savez(path, **arrays)


def write_npy(path, arrays):
    np.save(path, arrays["X"])


@pytest.mark.parametrize(("name", "write_arrays"), [("t.mat", write_mat), ("t.npz", write_npz)])
@pytest.mark.parametrize(
    ("arrays", "keys", "expected"),
    [
        ({"data": np.column_stack([X, CODES])}, {"label": 3}, CODED_DATA),
        ({"X": X, "y": CODES, "weights": CODES * 0.5}, {"label": "y"}, CODED_DATA),
        ({"X": X.T, "y": CODES[None]}, {"label": "y"}, CODED_DATA),
        ({"X": X, "kind": np.array(LABELS)}, {}, NAMED_DATA),
        ({"X": X.T, "T": np.eye(2)[CODES - 1].T}, {"label": "T", "codes": {0: "A", 1: "B"}}, NAMED_DATA),
        ({"X": X, "other": X + 1, "y": CODES}, {"variable": "X", "label": "y"}, CODED_DATA),
        ({"A": X[:5], "B": X[5:]}, {"variables": ["A", "B"], "label": None}, NAMED_DATA),
        (
            {"w1": X[:5].T, "w2": X[5:].T},
            {"variables": {"A": "w1", "B": "w2"}, "samples": "columns", "label": None},
            NAMED_DATA,
        ),
        ({"x": X[:, 0], "y": X[:, 1], "kind": CODES}, {}, CODED_DATA),
    ],
)
def test_variables_are_combined_into_a_table(workspace, name, write_arrays, arrays, keys, expected):
    write_arrays(workspace.path / name, arrays)
    assert load_features_and_labels(workspace, None, name, **keys) == expected


def test_matlab_struct_with_sparse_matrix_and_cell_array_is_read(workspace):
    write_mat(workspace.path / "t.mat", {"s": {"X": sparse.csc_array(X), "kind": np.array(LABELS, dtype=object)}})
    assert load_features_and_labels(workspace, None, "t.mat", label="s.kind") == NAMED_DATA


@pytest.mark.parametrize(
    ("arrays", "keys", "expected_message"),
    [
        ({"a": X, "b": X}, {}, "`variable: a`"),
        ({"a": X.T}, {}, "`samples: columns`"),
        ({"data": X}, {"variable": "dta"}, "did you mean `data`"),
        ({"X": X, "y": CODES[:7]}, {"label": "y"}, "no column `y`"),
    ],
)
def test_ambiguous_matlab_file_error_names_the_required_option(workspace, arrays, keys, expected_message):
    write_mat(workspace.path / "t.mat", arrays)
    with pytest.raises(InputError, match=expected_message):
        load_features_and_labels(workspace, None, "t.mat", **keys)


def test_npy_features_and_labels_are_separate_files(workspace):
    np.save(workspace.path / "X.npy", X)
    np.save(workspace.path / "y.npy", CODES)
    assert (
        load_features_and_labels(workspace, None, "X.npy", label=None, label_file=workspace.path / "y.npy")
        == CODED_DATA
    )


def test_pickled_array_is_rejected(workspace):
    np.save(workspace.path / "X.npy", X.astype(object))
    with pytest.raises(InputError, match="pickled"):
        load_features_and_labels(workspace, None, "X.npy")


@pytest.mark.parametrize(
    ("name", "write_arrays"), [("t.xlsx", write_xlsx), ("t.mat", write_mat), ("t.npz", write_npz), ("t.npy", write_npy)]
)
def test_truncated_file_is_a_located_error(workspace, name, write_arrays):
    write_arrays(workspace.path / name, {"X": X.tolist()})
    content = (workspace.path / name).read_bytes()
    for length in (0, 9, len(content) // 2, len(content) - 30):
        workspace.write_file(name, content[:length])
        assert workspace.get_error_message(build_spec(f"{{file: {name}, label: 1}}")).startswith(name)
