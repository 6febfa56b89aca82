"""In Chromium, against the real server: from an empty shop to a printed pick list."""

import re

import pytest
from playwright.sync_api import expect

from tests.server import Home

DESKTOP = {"width": 1366, "height": 768}  # the menu folds away at 1280 and under
MEDICINES = "code,name,pack,stock\nD1,Dolo 650,15,50\nP1,Gastro Relief,10,9\n"
# A sample is rung at any hour, and these numbers have scripts: one orders Dolo and a medicine
# that this shop lacks, the other is an answering machine.
CUSTOMERS = "name,phone\nமுருகேசன்,9000000002\nஜோசப்,9000000006\n"
ADD_OWNER = """
from pharmacy.roles import Role, set_role
set_role(user=User.objects.create_user("kala", password="a long phrase"), role=Role.OWNER)
"""


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path, SIMULATOR_SPEED="8").migrated()
    home.python(ADD_OWNER)
    return home


@pytest.fixture
def page(chromium, home):
    expect.set_options(timeout=120_000)
    with home.serving() as url, chromium() as browser:
        page, faults = browser.new_page(base_url=url, viewport=DESKTOP), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append((page.url, error.stack)))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.on("response", lambda reply: reply.status < 400 or faults.append(reply.url))
        yield page
    assert faults == []


def click(page, name):
    control = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name))
    with page.expect_navigation():
        control.first.click()


def upload(page, step, text):
    click(page, step)
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.set_input_files("[type=file]", file)
    click(page, "Preview")
    click(page, "Import 2 records")
    click(page, "Done")


def set_up(page):
    page.goto("/")
    page.fill("[name=username]", "kala")
    page.fill("[name=password]", "a long phrase")
    click(page, "Log in")
    click(page, "Name the shop")
    page.fill("[name=name]", "அன்பு மெடிக்கல்ஸ்")
    page.fill("[name=dial_gap]", "0")
    click(page, "Save")
    upload(page, "Import your medicines", MEDICINES)
    upload(page, "Import your customers", CUSTOMERS)
    click(page, "Record who agreed")
    click(page, "Record consent")
    page.get_by_label("How they told you").fill("Signed form")
    click(page, "Record consent")


def look_up_stock_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/")
    page.get_by_role("button", name="Menu").click()
    click(page, re.compile(r"Medicines$"))
    row = page.locator(".data-row").first
    assert 340 < row.bounding_box()["width"] < 390
    label = "cell => getComputedStyle(cell, '::before').content"
    assert row.locator(".field-in_stock").evaluate(label) == '"Stock"'


def review(page):
    click(page, re.compile(r"Review\s+1"))
    expect(page.locator(".pb-heard")).to_contain_text("பான்")
    page.keyboard.press("c")
    page.keyboard.type("gas")
    expect(page.locator("#found button")).to_have_count(1)
    page.keyboard.press("Enter")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    with page.expect_navigation():
        page.keyboard.press("k")
    expect(page.get_by_text("the agent knows that name for Gastro Relief")).to_be_visible()


def test_from_an_empty_shop_to_a_printed_pick_list(home, page):
    set_up(page)
    home.python("Customer.objects.update(is_sample=True)")
    click(page, "Today")
    click(page, "Start a campaign")
    click(page, "Start campaign")
    page.get_by_label("Tries for each customer").select_option("1")
    click(page, "Ring 2 customers")
    expect(page.get_by_text("Finished")).to_be_visible()  # with no reload
    click(page, "Today")
    review(page)
    click(page, "Go to orders")
    click(page, re.compile(r"^Release$"))
    click(page, "Release 1 order")
    click(page, "To pick")
    click(page, "Pick list")
    page.emulate_media(media="print")
    printed = " ".join(page.inner_text("body").split())
    assert printed.startswith("Pick list அன்பு மெடிக்கல்ஸ்")
    assert re.search("முருகேசன்.*SIMULATED.*Dolo 650.*3 packs.*Gastro Relief.*1 pack$", printed)
    assert b"NotoSansTamil" in page.pdf()
    page.emulate_media(media="screen")
    look_up_stock_on_a_phone(page)
