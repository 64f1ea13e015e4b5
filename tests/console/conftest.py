from contextlib import closing

import pytest
from support.browsers import Console, chromium, staff_server


@pytest.fixture(scope="module")
def browser():
    """One for each module: while Playwright runs, no other test in the process can call `asyncio.run`."""
    with chromium() as running:
        yield running


@pytest.fixture
def console(browser, gate):
    with staff_server(gate.site) as url, closing(Console(browser, url, gate.site)) as opened:
        yield opened
