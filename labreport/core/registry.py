"""The registry class, which maps the names in a spec to built-in and plug-in components."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar, cast

from labreport.core.exceptions import InputError
from labreport.core.options import Options

ComponentT = TypeVar("ComponentT", bound=Options, covariant=True)
ClassT = TypeVar("ClassT", bound=type)

ALL_REGISTRIES: list["Registry[Options]"] = []
"""Every registry that has been created, so that a plug-in can be unloaded from all of them."""


class Registry(Mapping[str, type[ComponentT]], Generic[ComponentT]):
    """The component classes of one kind, by the name that a spec gives them.

    Parameters
    ----------
    kind : str
        The word for a component in error messages, such as "method".
    base : type
        The class that every component must subclass.
    package : str
        The package of the built-in components.
    built_in : mapping of str to str
        For each built-in name, the module of `package` that registers it. It is imported on first use.
    """

    def __init__(self, kind: str, base: type, package: str, built_in: Mapping[str, str]) -> None:
        self.kind = kind
        self._base = base
        self._modules = {name: f"{package}.{module}" for name, module in built_in.items()}
        self._classes: dict[str, type[ComponentT]] = {}
        ALL_REGISTRIES.append(self)

    def register(self, name: str) -> Callable[[ClassT], ClassT]:
        """Return a class decorator that registers a component as `name`.

        Only the same class may take a name twice, as happens when a notebook cell is run again.
        """

        def add_class(cls: ClassT) -> ClassT:
            if not (isinstance(cls, type) and issubclass(cls, self._base)):
                raise InputError(f"the {self.kind} `{name}` must subclass labreport.{self._base.__name__}")
            if inspect.isabstract(cls):
                missing_methods = ", ".join(sorted(vars(cls)["__abstractmethods__"]))
                raise InputError(f"the {self.kind} `{name}` must define {missing_methods}")
            is_same_class = self._classes.get(name, cls).__qualname__ == cls.__qualname__
            is_same_module = self._modules.setdefault(name, cls.__module__) == cls.__module__
            if not (is_same_class and is_same_module):
                raise InputError(f"the {self.kind} name `{name}` is already taken; choose another")
            self._classes[name] = cast("type[ComponentT]", cls)
            return cls

        return add_class

    def remove_module(self, module: str) -> None:
        """Remove the components that `module` registered."""
        for name in [name for name in self._classes if self._modules[name] == module]:
            del self._classes[name]
            del self._modules[name]

    def __getitem__(self, name: str) -> type[ComponentT]:
        if name not in self._classes:
            import_module(self._modules[name])
        return self._classes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __len__(self) -> int:
        return len(self._modules)


def find_registrations(module_file: str, registry_name: str) -> dict[str, str]:
    """Map each name that `@registry_name.register` decorates in the package of `module_file` to its module.

    The source files are searched as text, because importing every component would slow down each command.
    """
    package_directory = Path(module_file).parent
    pattern = re.compile(rf'\n@{registry_name}\.register\("(\w+)"\)'.encode())
    modules = {}
    for path in package_directory.rglob("*.py"):
        module = ".".join(path.relative_to(package_directory).with_suffix("").parts)
        for name in pattern.findall(path.read_bytes()):
            modules[name.decode()] = module
    return dict(sorted(modules.items()))
