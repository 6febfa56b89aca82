"""Which tests this machine can run, and what lets them run on PostgreSQL and Redis too."""

import os
from contextlib import contextmanager

import pytest
from django.conf import settings
from django.core.cache import cache

from tests.browser import FLAGS
from tests.programs import MISSING, PROGRAMS

DATABASE_FIXTURES = {"db", "transactional_db", "live_server"}


def pytest_addoption(parser):
    parser.addoption("--every-test", action="store_true", help="fail if a program is missing")


def pytest_configure(config):
    for name in PROGRAMS:
        config.addinivalue_line("markers", f"{name}: left out where it is not installed")
    if MISSING and config.getoption("--every-test"):
        raise pytest.UsageError(f"Not every test can run: install {' and '.join(MISSING)}.")


def pytest_xdist_auto_num_workers():
    """One to spare, since tests of the whole product mostly wait."""
    return min(os.process_cpu_count() + 1, 8)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames):
            item.add_marker("database")
        if "chromium" in item.fixturenames:
            item.add_marker("chromium")
    left_out = [item for item in items if any(map(item.get_closest_marker, MISSING))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def pytest_terminal_summary(terminalreporter):
    for name in MISSING:
        terminalreporter.line(f"Left out: the tests that need {name}, which is not installed.")


@pytest.fixture(scope="session")
def chromium():
    """Opens a browser, with any more flags."""
    from playwright.sync_api import sync_playwright

    @contextmanager
    def launch(*flags):
        with sync_playwright() as playwright:
            options = {"executable_path": PROGRAMS["chromium"], "args": [*FLAGS, *flags]}
            with playwright.chromium.launch(**options) as browser:
                yield browser

    return launch


@pytest.fixture(autouse=True)
def empty_redis():
    """No rollback reaches the tasks and cached values that a test leaves there."""
    if settings.REDIS_URL:
        cache.clear()
