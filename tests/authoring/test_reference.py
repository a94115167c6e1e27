"""`labreport methods` and the reference page document every registered component."""

import pytest

import labreport
from labreport.authoring.reference import describe_components, render_reference_page
from labreport.plugins import REGISTRIES


def list_registered_names():
    return [name for registry in REGISTRIES for name in registry]


def test_list_methods_names_every_estimator_and_protocol():
    output = labreport.list_methods()
    assert [name for name in (*labreport.estimators, *labreport.protocols) if name not in output] == []


def test_list_methods_gives_allowed_values_and_defaults():
    expected = "window: gaussian | box | exponential | epanechnikov  (default: gaussian)"
    assert expected in labreport.list_methods("parzen")


def test_list_methods_suggests_a_name_for_a_typo():
    with pytest.raises(labreport.InputError, match="did you mean `parzen`"):
        labreport.list_methods("parsen")


def test_the_component_list_has_every_registered_name():
    output = describe_components(None)
    assert [name for name in list_registered_names() if f"\n  {name} " not in output] == []


def test_the_component_list_has_the_reserved_keys():
    assert "tune_by" in describe_components(None)


def test_the_reference_page_has_every_registered_name():
    page = render_reference_page()
    assert [name for name in list_registered_names() if f"### `{name}`" not in page] == []
