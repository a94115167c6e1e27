"""Structural rules that import-linter cannot express."""

import ast
import subprocess
import sys
from collections import Counter

import labreport
from labreport import estimators
from tests.support.helpers import REPOSITORY_ROOT, build_spec

MAX_LOOSE_MODULE_COUNT = 8
MAX_PACKAGE_MODULE_COUNT = 20
SYNTAX_TREES = {path: ast.parse(path.read_text("utf-8")) for path in (REPOSITORY_ROOT / "labreport").rglob("*.py")}


def get_top_level_name(path):
    return path.relative_to(REPOSITORY_ROOT / "labreport").parts[0].removesuffix(".py")


def test_packages_stay_small():
    module_counts = Counter(path.parent for path in SYNTAX_TREES)
    assert module_counts[REPOSITORY_ROOT / "labreport"] <= MAX_LOOSE_MODULE_COUNT
    assert max(module_counts.values()) <= MAX_PACKAGE_MODULE_COUNT


def test_no_module_shadows_a_public_name():
    assert not {get_top_level_name(path) for path in SYNTAX_TREES} & set(labreport.__all__)


def test_no_package_above_classifiers_compares_estimator_names():
    # `numerics` is below `classifiers`, and its window shape "gaussian" is also an estimator's name.
    violations = [
        (path.name, node.lineno)
        for path, tree in SYNTAX_TREES.items()
        for node in ast.walk(tree)
        if get_top_level_name(path) not in ("classifiers", "numerics") and isinstance(node, ast.Compare)
        if any(isinstance(child, ast.Constant) and child.value in estimators for child in ast.walk(node))
    ]
    assert violations == []


def test_json_output_avoids_slow_imports(workspace):
    spec = workspace.write_file("lab.yaml", build_spec())
    script = "import sys, labreport; labreport.run(*sys.argv[1:], 'json'); print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", script, spec, workspace.output_directory], capture_output=True, text=True, check=True
    )
    modules = result.stdout.split()
    assert not {"matplotlib", "weasyprint", "jinja2", "scipy", "sklearn"} & set(modules)
