from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from audit.pause import pause
from briefings.models import Briefing, Notice
from debate.models import Check
from research.models import Document, PortfolioSnapshot, Signal
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results, publish
from tests.support.pages import parsed, words
from tests.support.panel import claim, items_in, opinion, scores

# It would break out of an attribute, a title or a code span, and add an element.
PLANTED = """"'></title><x-planted a=`<x-planted>`>"""


def planting(asked):
    item_id, text = next(iter(items_in(asked).items()))
    claims = [claim(text, item_id, leans="bullish"), claim(f"{PLANTED} 123", item_id, PLANTED)]
    return opinion(asked, claims=claims) | {"would_change_mind": PLANTED}


def test_planted_markup_stays_text_on_every_page(owner_client, panel):
    company = hold_with_results(name=f"Acme {PLANTED}")
    fields = dict.fromkeys(("title", "publisher"), PLANTED) | {"url": f"https://example.com/{PLANTED}"}
    document = publish(company, f"Revenue rose 9% {PLANTED}.\n" * 900, kind="release", **fields)
    panel.everyone(planting)
    panel.roles["judge"] = scores(0.9, PLANTED)
    run_json("brief")
    Document.objects.update(parts=[{"start": 0, "end": 99, "label": PLANTED, "role": ""}])
    Check.objects.update(gaps=[PLANTED], events=[{"text": PLANTED}])
    signal = {"quote": PLANTED, "start": 0, "end": 9, "confidence": 1, "importance": 1}
    Signal.objects.create(document=document, company=company, **signal)
    PortfolioSnapshot.objects.create(date=timezone.localdate(), taken_at=timezone.now(), gaps=[PLANTED])
    Notice.objects.create(kind="red_flag", key="1", title=PLANTED, body=PLANTED, path="/")
    pause(PLANTED)

    briefing = Briefing.objects.get()
    event = next(item for item in briefing.debate.evidence().values() if PLANTED in item.fact.text)
    file = SimpleUploadedFile("a.csv", b"Symbol,Quantity\nKO,1\n<x-planted>,2")
    responses = [
        *map(owner_client.get, ["/", "/portfolio/", "/holdings/ACME/", briefing.get_absolute_url()]),
        owner_client.get(f"/briefings/{briefing.pk}/evidence/{event.id}/"),
        owner_client.get(f"/documents/{document.pk}/", {"find": PLANTED}),
        owner_client.get(f"/documents/{document.pk}/", {"find": f"No {PLANTED}"}),
        owner_client.post("/portfolio/add/", {"ticker": PLANTED}, follow=True),
        owner_client.post("/portfolio/import/", {"file": file}, follow=True),
    ]
    for response in responses:
        assert "<x-planted" in words(response)
        assert not parsed(response).css("x-planted")
    assert not parsed(Client().post("/login/", {"username": PLANTED, "next": f"/{PLANTED}"})).css("x-planted")
