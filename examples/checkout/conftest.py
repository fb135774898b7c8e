import pytest
from faults import FAULTS
from uiformat import Formatter


def pytest_addoption(parser):
    parser.addoption("--fault", choices=list(FAULTS), help="Break the formatter in one way.")


@pytest.fixture
def formatter(pytestconfig):
    return FAULTS.get(pytestconfig.getoption("fault"), Formatter)()
