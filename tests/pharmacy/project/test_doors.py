import re
import socket
from datetime import timedelta
from ipaddress import ip_network
from types import SimpleNamespace
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
import requests
from channels.testing import WebsocketCommunicator
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from django.utils import timezone

from pharmacy.project.asgi import application
from tests.server import Home

LOGIN = "/admin/login/"
HOME_LOGIN = "/home/login/"
OPEN_TO_ALL = {LOGIN, HOME_LOGIN, "/health"}
SECRET_LINKS = ("/a/", "/l/")  # not found, without the secret
REDIRECTS_TO_ADMIN = {"/", "/admin/logout/"}


def routes(patterns, prefix="/"):
    for each in patterns:
        route = prefix + str(each.pattern).lstrip("^").rstrip("$")
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def example(route):
    route = re.sub(r"\(\?P<\w+>(\w+)\|[^)]*\)", r"\1", route)
    route = re.sub(r"<uuid:\w+>", str(uuid4()), route).replace("<name>", "simulated")
    return re.sub(r"\(\?P<\w+>[^)]*\)|<[\w:]+>", "1", route)


@pytest.mark.parametrize("method", ["get", "post", "patch", "delete"])
def test_every_route_refuses_strangers_but_for_a_stated_few(db, client, method):
    paths = {example(route) for route in routes(get_resolver().url_patterns)}
    assert len(paths) > 100
    admitted = set()
    for path in paths - OPEN_TO_ALL:
        resolve(path)
        response = getattr(client, method)(path)
        sent_to = urlsplit(response.get("Location", "")).path
        login = HOME_LOGIN if path.startswith("/home/") else LOGIN
        turned_away = sent_to == ("/admin/" if path in REDIRECTS_TO_ADMIN else login)
        refusals = (404, 405) if path.startswith(SECRET_LINKS) else (401, 403, 405)
        if response.status_code not in refusals and not turned_away:
            admitted.add(path)
    assert not admitted


@pytest.mark.django_db(transaction=True)
async def test_every_socket_refuses_strangers():
    for route in routes(application.application_mapping["websocket"].routes):
        headers = [(b"host", b"localhost"), (b"origin", b"http://localhost")]
        stranger = WebsocketCommunicator(application, example(route), headers)
        connected, _ = await stranger.connect(timeout=60)
        await stranger.disconnect(timeout=60)
        assert not connected, route


def log_in(password, *, username="admin", claims="198.51.100.1"):
    form = {"username": username, "password": password}
    return Client().post(LOGIN, form, headers={"X-Forwarded-For": claims}).status_code


def test_forged_addresses_do_not_dodge_the_lockout_and_it_ends(admin_user, time_machine):
    assert [log_in("wrong", claims=f"203.0.113.{n}") for n in range(5)] == [200] * 4 + [429]
    assert log_in("password") == 429
    assert log_in("wrong", username="colleague") == 200
    time_machine.move_to(timezone.now() + timedelta(minutes=16))
    assert log_in("password") == 302


def test_behind_a_trusted_proxy_a_stranger_locks_out_only_themselves(admin_user, settings):
    settings.TRUSTED_PROXIES = [ip_network("127.0.0.1")]
    for n in range(5):
        log_in("wrong", claims=f"198.51.100.{n}, 203.0.113.9")
    assert log_in("password", claims="203.0.113.9") == 429
    assert log_in("password", claims="198.51.100.1") == 302


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """A real server that has a public URL."""
    home = Home(tmp_path_factory.mktemp("public"), PUBLIC_URL="https://shop.example")
    with home.migrated().serving() as address:
        home.python("User.objects.create_superuser('owner', password='a long password')")
        yield SimpleNamespace(home=home, address=address)


@pytest.fixture
def browser():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def test_the_deployment_check_is_clean(public):
    report = public.home.run("check", "--deploy", "--fail-level=WARNING").stdout
    assert "no issues (0 silenced)" in report


def test_the_admin_still_works_on_plain_loopback(public, browser):
    page = browser.get(public.address + LOGIN)
    form = {"username": "owner", "password": "a long password"}
    form["csrfmiddlewaretoken"] = page.cookies["csrftoken"]
    landed = browser.post(public.address + LOGIN, form, headers={"Origin": public.address})
    assert (landed.status_code, landed.url) == (200, f"{public.address}/admin/")
    assert "Strict-Transport-Security" not in landed.headers


def test_the_public_side_is_https_only(public, browser):
    def get(scheme):
        headers = {"Host": "shop.example", "X-Forwarded-Proto": scheme}
        return browser.get(public.address + LOGIN, headers=headers, allow_redirects=False)

    assert get("http").headers["Location"] == f"https://shop.example{LOGIN}"
    assert "Secure" in get("https").headers["Set-Cookie"]
    assert "Strict-Transport-Security" in get("https").headers


def test_a_huge_request_is_refused_before_its_body_is_sent(public):
    with socket.create_connection(("127.0.0.1", urlsplit(public.address).port), 60) as line:
        line.sendall(
            b"POST /admin/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999\r\n\r\n"
        )
        assert line.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("command", ["serve --port=0", "worker", "backup", "doctor"])
def test_a_lost_key_stops_a_command_with_its_cause(public, tmp_path, command):
    database = f"sqlite:///{public.home.path}/pharmabot.sqlite3"
    done = Home(tmp_path, DATABASE_URL=database).run(*command.split(), check=False)
    assert done.returncode
    assert "The encryption key does not open" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
