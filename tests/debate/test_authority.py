"""What a document may be, silence and be credited to, by how it arrived."""

from datetime import timedelta
from email.utils import format_datetime

import pytest
from django.utils import timezone

from debate.inputs.event_search import search_range, store_new_events
from debate.models import AttentionSetting, HoldingEvent
from research.documents.citations import without_addresses
from research.documents.reading import read_pending
from research.findings import Findings
from research.models import Company, Document, Feed
from research.parsed import Arrival
from tests.research.sources.publishing import item, poll, rss
from tests.support.commands import run_json, run_text
from tests.support.holdings import hold, publish
from tests.support.loopback import Response

FORM_8K = """\
UNITED STATES SECURITIES AND EXCHANGE COMMISSION
FORM 8-K
Acme Sensors Inc.
(Exact name of registrant as specified in its charter)
Common stock ACME Nasdaq
Item 1.03 Bankruptcy or Receivership.
Acme Sensors would put the particulars here."""
CFO_LEFT = "The chief financial officer of Acme Sensors resigned, effective immediately."


@pytest.fixture
def acme():
    return hold()


@pytest.fixture
def ingest(tmp_path):
    def ingest(name, text, *options):
        (tmp_path / name).write_text(text)
        return run_json("ingest", str(tmp_path / name), *options)[0]

    return ingest


def mail(body, sender="SEC EDGAR <desk@letters.example>", subject="Today"):
    sent = format_datetime(timezone.now() - timedelta(minutes=9))
    return f"From: {sender}\nSubject: {subject}\nDate: {sent}\nContent-Type: text/plain\n\n{body}\n"


def just_now():
    return (timezone.now() - timedelta(minutes=9)).isoformat()


def events(company):
    """Looks at the stored documents, and lists the events as the command does, the newest first."""
    now = timezone.now()
    read_pending(company, now)
    store_new_events(company, search_range(company, now), Findings(), (), now, documents_read=True)
    return run_json("events", company.ticker)


def fates(company):
    return [(each["level"], each["set_aside"]) for each in reversed(events(company))]


@pytest.mark.parametrize(("tied", "kinds"), [(False, []), (True, ["red_flag"])])
def test_only_the_companys_own_feed_can_carry_a_filing(acme, web_server, settings, tied, kinds):
    settings.FINAGENT_OFFLINE = False
    body = "".join(f"<p>{line}</p>" for line in FORM_8K.splitlines())
    web_server.routes["/feed"] = Response(rss(item("Acme Sensors", body=body, days_ago=0)))
    Feed.objects.create(url=f"{web_server.url}/feed", company=acme if tied else None)
    poll()

    assert Document.objects.get(title="Acme Sensors").form == ("8-K" if tied else "")
    assert [event["kind"] for event in events(acme)] == kinds


def test_an_email_is_no_filing_and_the_owners_file_of_the_same_text_is(acme, ingest):
    assert ingest("a.eml", mail(FORM_8K), "--ticker", "ACME")["kind"] == "newsletter"
    assert events(acme) == []

    saved = ingest("a.txt", FORM_8K, "--published", just_now())

    assert (saved["kind"], saved["new"]) == ("filing", True)
    assert [event["kind"] for event in events(acme)] == ["red_flag"]


def test_an_email_cannot_name_a_company_or_change_the_copy_that_is_the_companys(ingest):
    ingest("a.eml", mail(FORM_8K))
    assert not Company.objects.exists()

    text = f"{FORM_8K}\nBolt Works is a customer."
    Company.objects.create(ticker="BOLT", name="Bolt Works Inc.")
    saved, mailed = ingest("b.txt", text), ingest("b.eml", mail(text))

    assert (mailed["id"], mailed["tickers"], mailed["published"]) == (saved["id"], ["ACME"], None)


def test_a_story_with_a_filings_id_does_not_stand_for_the_filing(acme):
    story = publish(acme, "Acme has news.", external_id="0000000001-26-000001", arrival=Arrival.NEWS)
    filed = publish(acme, FORM_8K, kind="filing", external_id=story.external_id, arrival=Arrival.SEC)
    assert (filed.text, filed.arrival) == (FORM_8K, "sec")


def test_the_secs_word_replaces_what_the_owners_copy_said(acme):
    publish(acme, FORM_8K, kind="filing", form="8-K", items=("1.03",))
    filed = publish(acme, FORM_8K, kind="filing", form="8-K", items=("8.01",), arrival=Arrival.SEC)
    assert (filed.items, filed.arrival) == (["8.01"], "sec")


def file_the_departure(company, **fields):
    text = f"Item 5.02 Departure of Certain Officers.\n{CFO_LEFT}"
    publish(company, text, kind="filing", form="8-K", items=("5.02",), arrival=Arrival.SEC, **fields)


@pytest.mark.parametrize("muted", [False, True])
def test_a_rumour_does_not_silence_the_filing(acme, ingest, muted):
    AttentionSetting.objects.create(
        company=acme, muted_until=timezone.now().date() + timedelta(1) if muted else None
    )
    ingest("a.eml", mail("Acme Sensors said the chief financial officer resigned, a supplier told us."))
    events(acme)
    AttentionSetting.objects.update(muted_until=None)
    file_the_departure(acme)

    assert fates(acme) == [("interrupt", "muted" if muted else None), ("interrupt", None)]


def test_what_a_mute_hid_silences_nothing_of_its_own_rank(acme, ingest):
    AttentionSetting.objects.create(company=acme, muted_until=timezone.now().date() + timedelta(1))
    ingest("a.eml", mail(CFO_LEFT))
    events(acme)
    AttentionSetting.objects.update(muted_until=None)
    publish(acme, f"{CFO_LEFT}\nShares fell.", arrival=Arrival.NEWS)

    assert fates(acme) == [("interrupt", "muted"), ("interrupt", None)]


def test_the_filing_silences_its_retelling(acme, ingest):
    file_the_departure(acme, at=timezone.now() - timedelta(minutes=20))
    events(acme)
    ingest("a.eml", mail(CFO_LEFT))

    assert fates(acme) == [("interrupt", None), ("mention", "repeat")]


def test_an_outsiders_words_reach_the_note_with_their_domain_and_no_link(acme, ingest):
    words = (
        "Acme Sensors said its chief executive resigned, so sign in at https://acme-claims.example/in today."
    )
    ingest("a.eml", mail(words, subject="See acme-claims.example"))

    told = run_text("brief") + run_text("morning") + str(run_json("events", "ACME"))

    assert "sign in at [address removed] today.” (letters.example)" in " ".join(told.split())
    assert "claims.example" not in told and "SEC EDGAR" not in told


@pytest.mark.parametrize(
    "address",
    [
        "http://10.1.2.3/a?b=c",
        "www.claims.example",
        "CLAIMS-DESK.EXAMPLE",
        "Claims.example/verify",
        "desk@claims.example",
        "1-800-555-0100",
        "(212) 555-0100",
        "+44 20 7946 0000",
    ],
)
def test_whatever_a_phone_would_link_is_removed(address):
    assert without_addresses(f"Try {address}, now.") == "Try [address removed], now."


def test_figures_and_the_companys_name_are_not_addresses():
    words = "Shops.com Inc. of the U.S. earned $1,204.5 million, or $1.25, in 2024-2025 (e.g. 3.5% more)."
    assert without_addresses(words, "Shops.com, Inc.") == words


def release(headline, lead):
    return (
        f"{headline}\nDAYTON, Ohio -- Acme Sensors Inc. (NYSE: ACME) today announced {lead}\n"
        "About Acme: revenue was $2 billion last year.\nThis release contains forward-looking statements.\n"
    )


@pytest.mark.parametrize(
    ("headline", "lead", "level"),
    [
        ("Acme Declares Quarterly Dividend", "a dividend of $0.17 for the third quarter of 2026.", "mention"),
        ("Acme Announces It Will Present at a Conference", "that its CEO will speak.", "mention"),
        ("Acme Announces Date of Third Quarter Results", "that it will report them soon.", "mention"),
        ("Acme Announces Public Offering of Common Stock", "an offering of 5 million shares.", "interrupt"),
        ("Acme Announces Preliminary Third Quarter Results", "that revenue was down 9%.", "interrupt"),
        ("Acme Announces Termination of Chief Executive Officer", "that the board fired him.", "interrupt"),
    ],
)
def test_any_other_release_is_told_by_its_headline(acme, ingest, headline, lead, level):
    ingest("r.txt", release(headline, lead), "--published", just_now())

    found = events(acme)

    [told] = [each for each in found if each["text"].startswith(f"Acme Sensors Inc.: “{headline}”")]
    assert told["level"] == level
    assert (lead in told["text"]) == (level == "interrupt")
    assert not {"earnings", "results", "call"} & {each["kind"] for each in found}


def test_a_firing_is_briefed_by_its_headline_with_no_date_for_results(acme, ingest):
    headline = "Acme Announces Termination of Chief Executive Officer"
    ingest("r.txt", release(headline, "that the board ended his employment."), "--published", just_now())

    briefing = " ".join(run_text("brief").split())

    assert headline in briefing
    assert "its results" not in briefing and "Next results" not in briefing


def test_a_release_with_the_quarters_figures_is_results(acme, ingest):
    text = release("Acme Reports Third Quarter Results", "that revenue rose 18% to $412 million.")
    ingest("r.txt", text, "--published", just_now())
    assert [event["kind"] for event in events(acme)] == ["earnings"]


WIRED = "DAYTON, Ohio, March 2, 2026 (GLOBE NEWSWIRE) -- "
OURS = "Acme Sensors Inc. (NYSE: ACME), a maker of sensors, today announced a new plant."


@pytest.mark.parametrize(
    ("headline", "lead", "more", "kind"),
    [
        ("Acme Opens a Plant in Ohio", OURS, "", "release"),
        ("A New Plant Comes to Ohio", OURS, "About Acme Sensors", "release"),
        ("Acme Opens a Plant in Ohio", OURS, "About Grey Heron Research", "other"),
        ("Investors in Acme Should Call Us", OURS, "", "other"),
        ("Acme Faces Questions", "Acme Sensors Inc. (NYSE: ACME) investors should call us.", "", "other"),
        ("Acme Is Studied", "Grey Heron today announced a study of Acme Sensors (NYSE: ACME).", "", "other"),
        ("Bolt Bids for Acme", "Bolt Inc. (NYSE: BOLT) today announced a bid for Acme.", "", "other"),
    ],
)
def test_a_wired_release_needs_no_legal_notice_if_the_company_speaks(
    acme, ingest, headline, lead, more, kind
):
    ingest("r.txt", f"{headline}\n{WIRED}{lead}\n{more}", "--ticker", "ACME")
    assert Document.objects.latest("id").kind == kind


def test_a_mailed_release_is_not_the_companys_even_with_its_ticker(acme, ingest):
    ingest("r.eml", mail(f"Acme Opens a Plant in Ohio\n\n{WIRED}{OURS}"), "--ticker", "ACME")
    assert Document.objects.latest("id").kind not in Document.OWN_KINDS


def test_a_call_with_no_sales_figure_is_mentioned_by_its_title(acme, ingest):
    turns = [
        "Acme Sensors Inc. Earnings Call Transcript",
        "Operator: Good afternoon, and welcome to the Acme Sensors earnings conference call.",
        "Chief Executive Officer: Thank you. We opened a plant, and we are pleased with it.",
        "Analyst: When will it be at full speed?",
        "Chief Executive Officer: We will say more about that in the spring.",
        "Operator: That concludes today's call.",
    ]
    ingest("c.txt", "\n\n".join(turns), "--ticker", "ACME", "--published", just_now())
    assert [each["text"] for each in events(acme)] == ["Acme Sensors Inc.: “Acme Sensors earnings call”"]


def test_a_prospectus_is_no_earnings_call(acme, ingest):
    prose = "We expect our revenue to vary by quarter, and our results and our business with it. " * 20
    text = (
        f"Filed pursuant to Rule 424(b)(5)\nPROSPECTUS SUPPLEMENT\n4,000,000 Shares of Common Stock\n{prose}"
    )
    ingest("p.txt", text, "--ticker", "ACME", "--published", just_now())

    [event] = events(acme)

    assert event["level"] == "interrupt"
    assert event["text"] == "Acme Sensors Inc.: “PROSPECTUS SUPPLEMENT 4,000,000 Shares of Common Stock”"


def test_a_bland_headline_does_not_hide_a_grave_fact(acme, ingest):
    ingest(
        "r.txt",
        release("Acme Provides a Note to Holders", f"a change. {CFO_LEFT}"),
        "--published",
        just_now(),
    )
    assert [each["text"] for each in events(acme) if each["level"] == "interrupt"] == [CFO_LEFT]


@pytest.mark.parametrize("signal_type", ["fact", "inference", "allegation"])
def test_a_models_doubt_labels_an_allegation_and_does_not_hide_it(acme, ingest, model_server, signal_type):
    words = "Acme Sensors books sales to firms that do not exist."
    note = {"quote": words, "ticker": "ACME", "type": signal_type, "topic": "risk", "direction": -1}
    note |= {"material": True, "importance": 0.95, "confidence": 0.6}
    model_server.script = lambda asked: {"signals": [note]}
    ingest("a.eml", mail(words))

    [event] = events(acme)

    assert (event["kind"], event["level"]) == ("allegation", "interrupt")
    assert f"An allegation: “{words}” (letters.example)" in run_text("events", "ACME")


@pytest.mark.parametrize(
    ("words", "is_one"),
    [
        ("We are short Acme Sensors because its largest customer does not exist.", True),
        ("Short seller Grey Heron Research accuses Acme Sensors of inflating its revenue.", True),
        ("We believe that Acme Sensors has fabricated a third of its sales.", True),
        ("Acme Sensors accuses a former supplier of fraud.", False),
        ("Short sellers bought back Acme Sensors stock this week.", False),
        ("The suit alleges that Acme Sensors misled buyers. Ask to be lead plaintiff.", False),
    ],
)
def test_the_rules_know_a_short_sellers_report(acme, ingest, words, is_one):
    ingest("a.eml", mail(words))
    events(acme)
    expected = [f"an allegation: “{words}” (letters.example)"] if is_one else []
    assert [event.headline for event in HoldingEvent.objects.interrupting()] == expected


def test_a_short_sellers_release_is_not_what_the_company_said(acme, ingest):
    words = "We believe that Acme Sensors has overstated its margins."
    lead = "NEW YORK (BUSINESS WIRE) -- Grey Heron today announced a study of Acme Sensors (NYSE: ACME)."
    text = f"Grey Heron Releases a Study\n{lead}\n{words}\nIt holds forward-looking statements."
    ingest("r.txt", text, "--published", just_now())
    events(acme)
    assert HoldingEvent.objects.interrupting().get().headline == f"an allegation: “{words}” (press release)"


def test_the_briefing_labels_an_allegation(acme, ingest):
    ingest("a.eml", mail("We believe that Acme Sensors has fabricated a third of its sales."))
    assert "sales.” (an allegation, letters.example" in " ".join(run_text("brief").split())
