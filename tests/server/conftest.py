import pytest

from tests.support.files import write_contracts
from tests.support.served import served


@pytest.fixture(scope="package")
def contracts(tmp_path_factory):
    return write_contracts(tmp_path_factory.mktemp("served") / "contracts")


@pytest.fixture(scope="package")
def server(fast, contracts):
    with served(contracts) as own:
        yield own
