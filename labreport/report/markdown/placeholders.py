"""Resolve placeholders in prose, such as `{{ experiment.estimator.evaluation.errors }}`, to formatted results."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from labreport.core.exceptions import InputError, format_names, format_suggestion
from labreport.i18n.display_names import DisplayNames
from labreport.i18n.number_format import format_number, format_percent
from labreport.results.records import ResultsRecord, RunRecord
from labreport.results.runs import format_value

PERCENTAGE_KEYS = {"error_rate", "rate_by_class", "accuracy"}


@dataclass(frozen=True)
class PlaceholderResolver:
    """Looks up placeholder paths in `record`, so that prose can quote only what results.json contains."""

    record: ResultsRecord
    display_names: DisplayNames
    _value_trees: dict[int, dict[str, Any]] = field(default_factory=dict)
    """The cached result of `_build_value_tree` for each quoted run, by its `id()`."""

    @cached_property
    def _runs_by_experiment(self) -> dict[str, dict[str, list[RunRecord]]]:
        """The runs, by experiment name and then by estimator name."""
        runs_by_experiment: dict[str, dict[str, list[RunRecord]]] = {}
        for run in self.record.runs:
            runs_by_experiment.setdefault(run.experiment, {}).setdefault(run.estimator, []).append(run)
        return runs_by_experiment

    def resolve_path(self, path: str) -> str:
        """Return the formatted value at `path`, which has the form `experiment.estimator[selector].key.key`."""
        run, remainder = self._find_run(path)
        if id(run) not in self._value_trees:
            self._value_trees[id(run)] = _build_value_tree(run)
        value: Any = self._value_trees[id(run)]
        keys = list[str]()
        while remainder and isinstance(value, dict | list):
            children = value if isinstance(value, dict) else {str(i): item for i, item in enumerate(value, 1)}
            remainder = re.sub(r"^\[(\d+)\]", r"\1", remainder)
            key, remainder = _split_first_key(remainder, children, "value")
            keys.append(key)
            value = children[key]
        if remainder:
            raise InputError(f"`{path}` is not one value; remove `{remainder}`")
        if isinstance(value, dict):
            if len(keys) != 2 or keys[0] != "predictions":  # A dataset's predictions are quoted as a list.
                raise InputError(f"`{path}` is not one value; add one of {format_names(value, 20)}")
            value = list(value.values())
        return self._format_result(value, keys)

    def _find_run(self, path: str) -> tuple[RunRecord, str]:
        """Return the run that the start of `path` identifies, and the remainder of `path`."""
        experiment, remainder = _split_first_key(path, self._runs_by_experiment, "experiment")
        runs_by_estimator = self._runs_by_experiment[experiment]
        estimator, remainder = _split_first_key(remainder, runs_by_estimator, "estimator")
        selector_match = re.match(r"\[(.*?)\](\.|$)", remainder)
        if selector_match is None:
            return _select_run(runs_by_estimator[estimator], ""), remainder
        return _select_run(runs_by_estimator[estimator], selector_match[1]), remainder[selector_match.end() :]

    def _format_result(self, value: Any, keys: list[str]) -> str:
        """Format `value`. Its path in the run, `keys`, determines whether it is a percentage or a class name."""
        if isinstance(value, list):
            items = [self._format_result(item, keys) for item in value]
            if value and isinstance(value[0], str):
                return str(self.display_names.translator.get_entry("list", "comma").join(items))
            return f"({', '.join(items)})"
        if isinstance(value, float):
            return format_percent(value) if PERCENTAGE_KEYS & set(keys) else format_number(value)
        return self.display_names.format_class(value) if keys[0] in ("predictions", "classes") else format_value(value)


def _build_value_tree(run: RunRecord) -> dict[str, Any]:
    """Return the stored fields of `run`, with each evaluation also at the top level, and predictions by row number."""
    fields = run.model_dump()
    evaluations = {name: _add_rates(evaluation) for name, evaluation in fields["evaluations"].items()}
    predictions = {
        dataset_name: dict(zip(map(str, fields["prediction_rows"][dataset_name]), classes, strict=True))
        for dataset_name, classes in fields["predictions"].items()
    }
    return fields | evaluations | {"evaluations": evaluations, "predictions": predictions}


def _add_rates(evaluation: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of `evaluation` with its accuracy and the error rate of each nonempty class."""
    class_sizes = evaluation["n_by_class"]
    rates = {
        name: count / class_sizes[name] for name, count in evaluation["errors_by_class"].items() if class_sizes[name]
    }
    return {**evaluation, "accuracy": 1 - evaluation["error_rate"], "rate_by_class": rates}


def _split_first_key(path: str, valid_keys: Collection[str], key_kind: str) -> tuple[str, str]:
    """Return the longest of `valid_keys` that starts `path`, since a key may contain a dot, and the remainder."""
    end_offsets = [len(path), *(match.start() for match in re.finditer(r"[.\[]", path))]
    key = max((path[:end] for end in end_offsets if path[:end] in valid_keys), key=len, default=None)
    if key is None:
        unknown_key = re.split(r"[.\[]", path)[0]
        candidates = [*valid_keys, "table", "figure"] if key_kind == "experiment" else valid_keys
        raise InputError(
            f"there is no {key_kind} `{unknown_key}` to quote; {format_suggestion(unknown_key, candidates)}"
        )
    return key, path[len(key) :].removeprefix(".")


def _select_run(runs: list[RunRecord], selector: str) -> RunRecord:
    """Return the only run that matches `selector`: a 1-based index in the sweep, `key=value, ...`, or empty."""
    matches = runs
    if selector.strip().isdecimal():
        matches = [run for index, run in enumerate(runs, 1) if str(index) == selector.strip()]
    elif selector:
        for condition in re.split(r",(?=[^,=]*=)", selector):
            key, _, text = condition.partition("=")
            matches = [run for run in matches if _matches_text(_collect_settings(run).get(key.strip()), text.strip())]
    if len(matches) != 1:
        raise InputError(f"{len(matches)} runs of `{runs[0].estimator}` match{_suggest_selector(runs)}")
    return matches[0]


def _suggest_selector(runs: list[RunRecord]) -> str:
    """Return the end of an error message, with example selectors, or an empty string if `runs` are not a sweep."""
    key, value = next(iter(runs[0].sweep.items()), ("", ""))
    if isinstance(value, dict):  # A mapping such as `priors` is selected by one of its entries.
        key, value = next(((f"{key}.{name}", item) for name, item in value.items()), ("", ""))
    if not key:
        return ""
    return (
        f"; choose one of the {len(runs)} by its index, as `[1]`, or by a setting, as `[{key}={format_value(value)}]`"
    )


def _collect_settings(run: RunRecord) -> dict[str, Any]:
    return {**run.settings, **run.sweep, **{f"priors.{name}": prior for name, prior in run.priors.items()}}


def _matches_text(value: Any, text: str) -> bool:
    """Return whether `text` is a representation of `value`, ignoring spaces."""
    representations = [format_value(value).replace(" ", "")]
    if isinstance(value, float):
        representations.append(f"{value:g}")
    return text.replace(" ", "") in representations
