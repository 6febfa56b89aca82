"""The talk page in Chromium, against the real server and a recogniser on loopback."""

import os
import re
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from agent.vendors.recordings import to_wav
from telephony import g711
from tests.browser import STAND_IN_RECOGNITION
from tests.fakes.sarvam_speech import KEY
from tests.fakes.speech import silence, tone
from tests.fakes.talking import ITS_ME, PHONE, TWO_MEDICINES, YES, sarvam_on_a_thread
from tests.server import Home, wait_until

PAGE = "/admin/calls/typedconversation/"
MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
from pharmacy.roles import Role, set_role
set_role(user=(user := User.objects.create(username="kala")), role=Role.OWNER)
(client := Client()).force_login(user)
print(client.cookies["sessionid"].value)
"""


@pytest.fixture(scope="module")
def site(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("talk")
    (folder / "voice.wav").write_bytes(to_wav(silence(1.6) + tone(0.4), g711))  # played in a loop
    flags = [*MICROPHONE, f"--use-file-for-fake-audio-capture={folder / 'voice.wav'}"]
    with sarvam_on_a_thread() as sarvam:
        vendor = {"SARVAM_API_KEY": KEY, "SARVAM_BASE_URL": sarvam.url}
        home = Home(folder / "home", **vendor).migrated()
        home.run("seed")
        session = home.python(SIGN_IN)
        with home.serving() as url, chromium(*flags) as browser:
            yield SimpleNamespace(
                home=home, url=url, browser=browser, sarvam=sarvam, session=session
            )


@pytest.fixture
def page(site):
    expect.set_options(timeout=60_000)
    context = site.browser.new_context(base_url=site.url, viewport={"width": 390, "height": 844})
    context.set_default_timeout(60_000)
    context.add_cookies([{"name": "sessionid", "value": site.session, "url": site.url}])
    context.add_init_script(STAND_IN_RECOGNITION)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith((site.url, "data:")) or faults.append(sent))
    yield page
    context.close()
    assert not faults


def look(page, name):
    """It must fit a phone. Set SCREENSHOTS to a folder to keep pictures at both widths."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("SCREENSHOTS"):
        for width, height in [(1280, 800), (390, 844)]:
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_timeout(400)
            page.screenshot(path=Path(folder) / f"talk-{name}-{width}.png")


def start(page, button, *, save=False):
    page.goto(PAGE)
    page.get_by_label("Customer", exact=True).fill(PHONE)
    expect(page.locator("#customers input")).to_have_count(1)
    page.get_by_label("Save this conversation").set_checked(save)
    page.get_by_role("button", name=button).click()
    awaits(page, "who you are")


def awaits(page, what):
    expect(page.locator("#status")).to_contain_text(what)


def send(page, text):
    page.get_by_label("What the customer says").fill(text)
    page.keyboard.press("Enter")


def new_lines(site, before=()):
    return [(row["code"], row["confirmed"]) for row in site.home.export("orders")[len(before) :]]


def test_practice_by_typing_shows_the_draft_and_saves_nothing(site, page):
    before = site.home.export("calls")
    page.goto(PAGE)
    expect(page.locator("#customers input")).to_have_count(4)
    look(page, "start")
    start(page, "Start by typing")
    send(page, ITS_ME)
    awaits(page, "your order")
    send(page, TWO_MEDICINES)
    expect(page.locator("#lines li")).to_have_text(
        [re.compile("Dolo 650.*2 packs.*Not confirmed"), re.compile("Telma 40.*3 packs")]
    )
    look(page, "draft")
    with page.expect_response(re.compile("/speech$")) as spoken:
        send(page, YES)
    assert spoken.value.ok
    expect(page.locator("#result")).to_contain_text("nothing was saved")
    expect(page.locator("#lines .good")).to_have_count(2)
    assert site.home.export("calls") == before


def test_words_stay_text_and_survive_a_lost_connection(page):
    start(page, "Start by typing")
    page.route("**/messages", lambda route: route.abort(), times=1)
    send(page, "<b>hello</b>")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".talk-customer")).to_contain_text("<b>hello</b>")
    page.get_by_role("button", name="Hang up").click()
    page.get_by_role("button", name="Talk again").click()
    expect(page.locator("#setup")).to_be_visible()


def test_leaving_the_page_hangs_up_and_keeps_the_draft(site, page):
    before = site.home.export("orders")
    start(page, "Start by typing", save=True)
    send(page, f"{ITS_ME} {TWO_MEDICINES}")
    awaits(page, "a yes or no")
    page.goto("/health")
    assert wait_until(lambda: new_lines(site, before)) == [("D001", "no"), ("D042", "no")]


def test_the_browsers_recognition_listens_after_each_reply(site, page):
    def as_if_no_recogniser(route):
        response = route.fetch()
        route.fulfill(response=response, body=response.text().replace('hears="yes"', 'hears=""'))

    before = site.home.export("orders")
    page.route(f"**{PAGE}", as_if_no_recogniser)
    start(page, "Start by voice", save=True)
    for words in (ITS_ME, TWO_MEDICINES, YES):
        page.wait_for_function("window.listening?.lang === 'ta-IN'")
        page.evaluate("words => listening.hear(words)", words)
    expect(page.locator("#result")).to_contain_text("It is in the call logs")
    assert new_lines(site, before) == [("D001", "yes"), ("D042", "yes")]


def test_an_order_by_microphone_through_the_servers_recogniser(site, page):
    def say(words, *, until):
        """Again if need be, as a person would who had spoken over the agent."""
        for _ in range(6):
            page.wait_for_timeout(1500)
            site.sarvam.hearing.script[:] = [words]
            deadline = time.monotonic() + 8
            while time.monotonic() < deadline:
                if until in page.locator("#status").inner_text():
                    return
                page.wait_for_timeout(100)
        pytest.fail(f"never came to “{until}”: {page.locator('#talk').inner_text()}")

    before = site.home.export("orders")
    start(page, "Start by voice", save=True)
    say(ITS_ME, until="your order")
    say(TWO_MEDICINES, until="a yes or no")
    say(YES, until="has ended")
    look(page, "saved")
    expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#log")).to_contain_text(TWO_MEDICINES)
    assert new_lines(site, before) == [("D001", "yes"), ("D042", "yes")]
    with page.expect_navigation() as opened:
        page.get_by_role("link", name="Open the call log").click()
    assert opened.value.ok


def test_hanging_up_turns_the_microphone_off(page):
    page.add_init_script("""
      const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
      navigator.mediaDevices.getUserMedia = async (wish) => (window.microphone = await open(wish));
    """)
    start(page, "Start by voice")
    assert page.evaluate("microphone.active")
    page.get_by_role("button", name="Hang up").click()
    expect(page.locator("#result")).to_contain_text("nothing was saved")
    assert not page.evaluate("microphone.active")
    expect(page.locator("#problem")).to_be_hidden()


def test_a_token_is_made_in_the_admin(page):
    page.goto("/admin/calls/apitoken/add/")
    page.get_by_label("Name").fill("Billing PC")
    page.locator("select[name=user]").select_option(label="kala")
    page.locator("[name=_save]").first.click()
    expect(page.get_by_label("Copy this token now")).to_have_value(re.compile("^pb_"))
    look(page, "new-token")
    page.get_by_role("link", name="Done").click()
    expect(page.locator("#result_list")).to_contain_text("In use")
    look(page, "tokens")


def test_the_api_reference_draws_itself(page):
    page.goto("/api/docs")
    expect(page.get_by_text("/api/customers/batch")).to_be_visible()
