"""Detecting that a student's plug-in delegates to a method of labreport or a classifier of scikit-learn."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from labreport.analysis.base import Analysis
from labreport.classifiers.base import Estimator, Model

TRACED_FUNCTIONS = {"fit": Estimator, "partial_fit": Estimator, "run": Analysis, "__init__": Model}
"""The name of each entry point of an algorithm, and the labreport class that it belongs to."""
ALGORITHM_PACKAGES = ("labreport.classifiers.", "labreport.analysis.")
SUPPORT_MODULES = {"base", "wrappers", "adapter"}
"""The modules of ALGORITHM_PACKAGES that hold base classes and adapters, and no algorithm."""


@contextmanager
def trace_library_calls(code_directory: Path) -> Iterator[set[str]]:
    """Yield a set that receives the name of each library algorithm that the code in `code_directory` runs.

    Tracing at run time, unlike a scan of imports, sees `labreport.estimators["fisher"]` and ignores unused imports.
    """
    class_names = set[str]()
    path_prefix = str(code_directory.resolve()) + os.sep

    def trace_call(frame: FrameType, event: str, argument: object) -> None:
        if frame.f_code.co_name not in TRACED_FUNCTIONS:
            return
        instance = _get_algorithm_instance(frame)
        if instance is not None and _is_called_by_student(frame, instance, path_prefix):
            class_names.add(_get_library_class_name(instance))

    previous_trace = sys.gettrace()
    previous_thread_trace = threading.gettrace()
    sys.settrace(trace_call)
    threading.settrace(trace_call)
    try:
        yield class_names
    finally:
        sys.settrace(previous_trace)
        threading.settrace(previous_thread_trace)


def _get_algorithm_instance(frame: FrameType) -> object | None:
    """Return `self` if `frame` runs the library code of an algorithm, and otherwise None."""
    module_name = str(frame.f_globals.get("__name__"))
    function_name = frame.f_code.co_name
    if module_name.startswith("sklearn.") and function_name.endswith("fit"):
        base_class = sys.modules["sklearn.base"].ClassifierMixin
    elif module_name.startswith(ALGORITHM_PACKAGES) and module_name.rpartition(".")[2] not in SUPPORT_MODULES:
        base_class = TRACED_FUNCTIONS[function_name]
    else:
        return None
    instance: object = frame.f_locals.get("self")
    return instance if isinstance(instance, base_class) else None


def _is_called_by_student(frame: FrameType, instance: object, path_prefix: str) -> bool:
    """Return whether the student's code subclasses the algorithm, or calls it other than through another one."""
    module_path = getattr(sys.modules.get(type(instance).__module__), "__file__", None) or ""
    if module_path.startswith(path_prefix):
        return True
    caller = frame.f_back
    while caller is not None and not caller.f_code.co_filename.startswith(path_prefix):
        if caller.f_code.co_name in TRACED_FUNCTIONS and _get_algorithm_instance(caller) is not None:
            return False
        caller = caller.f_back
    return caller is not None


def _get_library_class_name(instance: object) -> str:
    """Return a name such as `sklearn.SVC` for the first library class in the MRO of `instance`."""
    names = (f"{cls.__module__.partition('.')[0]}.{cls.__name__}" for cls in type(instance).__mro__)
    return next(name for name in names if name.startswith(("labreport.", "sklearn.")))
