from debate.models import Tripwire
from tests.support.commands import run_json
from tests.support.holdings import hold
from tests.support.pages import words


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
