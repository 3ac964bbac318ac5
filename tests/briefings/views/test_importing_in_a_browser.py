import subprocess
import sys

from tests.support.commands import environment
from tests.support.holdings import hold
from tests.support.pages import PHONE, log_in
from tests.support.samples import ROOT

NORTH = """Account Number,Account Name,Symbol,Description,Quantity,Cost Basis Total
Z00001111,Roth IRA,ACME,ACME CORP,10,$800.00
Z00001111,Roth IRA,SPAXX**,HELD IN MONEY MARKET,,
"""
SOUTH = """"Positions for account Individual ...222 as of 04:00 PM ET, 2026/01/02"

"Symbol","Description","Qty (Quantity)","Cost Basis"
"ACME","ACME CORP","5","$450.00"
"BOLT","BOLT INC","2","$150.00"
"""
# What a process that has just started shows.
AFTER_A_RESTART = """
import finagent.wsgi
from django.contrib.auth.models import User
from django.test import Client

client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get())
print(client.get("/portfolio/").text)
"""


def test_two_brokers_are_imported_and_one_is_undone(owner_account, site, chromium):
    from playwright.sync_api import expect

    for ticker in ("ACME", "BOLT"):
        hold(ticker, closes=[100, 100]).holding.delete()
    page = chromium.new_page(viewport=PHONE, is_mobile=True, has_touch=True)
    page.goto(site + "/portfolio/")
    log_in(page)

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    for export, account, total in (
        (NORTH, "Roth IRA 1111", "$1,000"),
        (SOUTH, "Individual ...222", "$1,700"),
    ):
        file = {"name": "positions.csv", "mimeType": "text/csv", "buffer": export.encode()}
        page.get_by_label("The file of holdings").set_input_files(file)
        page.get_by_role("button", name="Preview").tap()
        expect(page.get_by_label("in the account")).to_have_value(account, timeout=30_000)
        assert fits()
        page.get_by_role("button", name="Apply").tap()
        expect(page.locator("h1")).to_have_text(total, timeout=30_000)
        assert fits()
    expect(page.locator("#gain")).to_have_text("$300 (+21.4%) since purchase")

    page.get_by_role("button", name="Undo this import").tap()
    expect(page.locator("h1")).to_have_text("$1,000", timeout=30_000)
    shown = page.locator("#holdings, .account summary").all_inner_texts()
    assert "BOLT" not in shown[0] and shown[1:] == ["Roth IRA 1111 1 position, $1,000"]

    fresh = [sys.executable, "-c", AFTER_A_RESTART]
    page.set_content(subprocess.check_output(fresh, env=environment(), cwd=ROOT, text=True))
    assert page.locator("#holdings, .account summary").all_inner_texts() == shown
    expect(page.get_by_role("button", name="Undo this import")).to_be_visible()
