"""Any scikit-learn classifier, selected by its class name.

A spec cannot run code: the name is only looked up in scikit-learn's list of classifiers, and parameters are literals.
"""

import inspect
import math
from functools import cache
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from labreport.classifiers.base import Estimator, estimators
from labreport.classifiers.sklearn.adapter import SklearnModel, fit_sklearn_estimator, get_random_state
from labreport.core.exceptions import InputError, format_names, format_suggestion
from labreport.numerics.sample import Sample

FORBIDDEN_PARAMETERS = {
    "random_state": "the spec's `seed` sets it",
    **dict.fromkeys(("n_jobs", "pre_dispatch"), "a spec does not start processes"),
    **dict.fromkeys(("verbose", "verbose_interval"), "a fit does not print"),
    **dict.fromkeys(("memory", "cache_size"), "a spec does not set up caches"),
}
"""The parameters that a spec may not set, each with the reason for the error message."""


@cache
def _load_classifier_classes() -> dict[str, type]:
    from sklearn.utils import all_estimators

    return dict(all_estimators("classifier"))


@estimators.register("sklearn")
class SklearnClassifier(Estimator):
    """Any classifier of scikit-learn, by its name."""

    is_randomized = True

    classifier: str
    """The name of its class, such as RandomForestClassifier."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Its parameters: numbers, text, true, false, null and lists. `class_weight` may map class names to numbers."""

    @field_validator("classifier")
    @classmethod
    def _validate_classifier(cls, name: str) -> str:
        classes = _load_classifier_classes()
        if name not in classes:
            raise ValueError(
                f"should name a scikit-learn classifier, not {format_names([name])}; {format_suggestion(name, classes)}"
            )
        parameters = inspect.signature(classes[name]).parameters.values()
        if any(parameter.default is parameter.empty for parameter in parameters):
            raise ValueError(f"cannot be `{name}`, which is built from other estimators; write a plug-in for it")
        return name

    @field_validator("params")
    @classmethod
    def _validate_params(cls, params: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        name = info.data.get("classifier")
        if name is None:  # `classifier` has already failed validation.
            return params
        signature = inspect.signature(_load_classifier_classes()[name])
        allowed_keys = [key for key in signature.parameters if key not in FORBIDDEN_PARAMETERS]
        for key in params:
            if key in FORBIDDEN_PARAMETERS:
                raise ValueError(f"cannot set `{key}`: {FORBIDDEN_PARAMETERS[key]}")
            if key not in allowed_keys:
                raise ValueError(
                    f"has {format_names([key])}, which {name} does not take; {format_suggestion(key, allowed_keys)}"
                )
        return {key: _convert_literal(key, value) for key, value in params.items()}

    def fit(self, data: Sample) -> SklearnModel:
        """Fit the classifier, with the sample's seed and with `class_weight` converted to class indices."""
        classifier_class = _load_classifier_classes()[self.classifier]
        params = dict(self.params)
        if "random_state" in inspect.signature(classifier_class).parameters:
            params["random_state"] = get_random_state(data)
        class_weights = params.get("class_weight")
        if isinstance(class_weights, dict):
            unknown_classes = [name for name in class_weights if name not in data.classes]
            if unknown_classes:
                raise InputError(
                    f"`class_weight` names {format_names(unknown_classes)}, "
                    f"but the classes are {format_names(data.classes)}"
                )
            params["class_weight"] = {index: class_weights.get(name, 1) for index, name in enumerate(data.classes)}
        sklearn_estimator = classifier_class(**params)
        converged = fit_sklearn_estimator(sklearn_estimator, data.X, data.y)
        return SklearnModel(sklearn_estimator, {"converged": converged}, converged)


def _convert_literal(key: str, value: Any) -> Any:
    """Return the value of the parameter `key` in built-in types, or raise ValueError if it is not a literal."""
    if value is None:
        return None
    if isinstance(value, list | tuple):
        return [_convert_literal(key, item) for item in value]
    if isinstance(value, dict) and key == "class_weight":
        return {str(name): _convert_literal(key, weight) for name, weight in value.items()}
    for scalar_type in (bool, int, float, str):
        if isinstance(value, scalar_type) and (not isinstance(value, float) or math.isfinite(value)):
            return scalar_type(value)
    raise ValueError(f"should give `{key}` a finite number, text, true, false, null or a list of these")
