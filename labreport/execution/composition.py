"""Composition of an entry of `estimators` with its steps, tuning and decision rule into one estimator."""

from dataclasses import replace

from labreport.classifiers.base import Estimator, Model
from labreport.classifiers.wrappers import find_wrapped_model
from labreport.evaluation.neyman_pearson import NeymanPearson
from labreport.evaluation.tuning import TunedEstimator, TunedModel
from labreport.preprocessing.pipeline import Pipeline
from labreport.results.instances import ExperimentInstance
from labreport.spec.plan import ComponentConfig


def build_estimator(component: ComponentConfig[Estimator], instance: ExperimentInstance) -> Estimator:
    """Wrap the estimator of `component` in its steps, then in the Neyman–Pearson rule, then in its tuning."""
    if component.tuning:
        candidates = [build_estimator(candidate, instance) for candidate in component.tuning.candidates]
        protocol = component.tuning.protocol.options
        return TunedEstimator(candidates=candidates, protocol=protocol, priors=instance.priors, costs=instance.costs)
    estimator = component.options
    if component.steps:
        steps = {step.name: step.options for step in component.steps}
        estimator = Pipeline(steps=steps, estimator=estimator, option_locations=component.option_locations)
    if instance.error_constraint is not None:
        class_index, error_limit = instance.error_constraint
        estimator = NeymanPearson(estimator=estimator, limited_class=class_index, limit=error_limit)
    return estimator


def apply_tuned_options(component: ComponentConfig[Estimator], model: Model) -> ComponentConfig[Estimator]:
    """Return `component` with the options that tuning selected when `model` was fitted to the whole training set."""
    tuned_model = find_wrapped_model(model, TunedModel) if component.tuning else None
    if not (component.tuning and tuned_model):
        return component
    best_candidate = component.tuning.candidates[tuned_model.best_index]
    return replace(component, method=best_candidate.method, options=best_candidate.options, steps=best_candidate.steps)
