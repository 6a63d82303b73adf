import pytest

from typomine import Checker


@pytest.fixture(scope="session")
def checker():
    return Checker()
