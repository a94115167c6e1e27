"""Fixtures that all tests share."""

import pytest

from tests.support.helpers import Workspace


@pytest.fixture(scope="session", autouse=True)
def isolated_cache(tmp_path_factory):
    """Keep the tests from reading or writing the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABREPORT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def workspace(tmp_path):
    """Return a temporary directory in which specs can be written and run."""
    return Workspace(tmp_path)
