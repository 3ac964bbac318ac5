from debate.inputs.theses import thesis_of
from debate.models import Tripwire
from tests.support.commands import run_json
from tests.support.holdings import hold
from tests.support.pages import parsed, words


def test_the_thesis_and_tripwires_are_edited_on_the_holdings_page(owner_client):
    hold()

    def post(**fields):
        return owner_client.post("/holdings/ACME/thesis/", fields, follow=True)

    assert b"&lt;b&gt;Sensors&lt;/b&gt; win." in post(set="<b>Sensors</b> win.").content
    assert "cannot be evaluated" in words(post(add="when it feels wrong"), "body")
    assert "Not evaluated yet" in words(post(add="price below 250"))
    run_json("brief")
    shown = words(owner_client.get("/holdings/ACME/"))
    assert "Fired" in shown
    assert "200.00 at the last look" in shown
    assert "at the last look" not in words(post(remove=Tripwire.objects.get().pk))


def test_nothing_typed_is_lost_when_a_tripwire_is_added_or_refused(owner_client):
    company = hold()
    [form] = parsed(owner_client.get("/holdings/ACME/")).css("form[action$='thesis/']")
    assert form.css_first("[name=set]") and form.css_first("[name=add]")

    typed = {"set": "Sensors win.", "add": "price below €80"}
    page = parsed(owner_client.post("/holdings/ACME/thesis/", typed, follow=True))
    assert (thesis_of(company), Tripwire.objects.count()) == ("Sensors win.", 0)
    field = page.css_first("[name=add]").attributes
    assert field["value"] == "price below €80"
    assert "are in USD" in page.css_first(f"#{field['aria-describedby']}").text()
    assert not parsed(owner_client.get("/holdings/ACME/")).css("[role=alert]")
