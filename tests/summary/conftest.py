import pytest

import agentspoor


@pytest.fixture
def main(store):
    return store.session("Tidy the app")


@pytest.fixture
def summarise(store, main):
    return lambda **options: agentspoor.summary(main.session, store.home, **options)
