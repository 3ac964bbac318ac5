from typing import Any

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from audit.log import record
from briefings.attention.receipts import mark_read
from briefings.citations import Citation, citations, cited
from briefings.models import Briefing, Feedback
from briefings.views.charts import Mark
from briefings.views.prices import reports, stored_prices
from briefings.vote import PASS_MARK
from briefings.writing.case import latest_day
from briefings.writing.composition import ABOUT_THE_EVENT, LEADING, Composition, Line, Section
from briefings.writing.lead import HEADLINE
from debate.models import Opinion
from research.text.dates import with_plain_dates

BRIEFINGS = Briefing.objects.select_related("debate__company", "debate__pool", "debate__verdict", "feedback")


def show(request: HttpRequest, pk: int) -> HttpResponse:
    briefing = get_object_or_404(BRIEFINGS, pk=pk)
    debate, composition, known = briefing.debate, briefing.composition(), citations(briefing)
    opinions = debate.opinions_in_order()
    judgements = briefing.deciding_runs()
    later = Briefing.objects.filter(debate__company=debate.company, debate__historical=False, pk__gt=pk)
    news = [line for section in composition.sections if section.name == "new" for line in section.lines]
    shows_card = any(
        each.item.fact.topic == HEADLINE for line in news for each in cited(line.evidence, known)
    )
    first = (*LEADING, *ABOUT_THE_EVENT)
    drawn = (*first, "results") if shows_card else first  # The card holds all that section's figures.
    context = {
        "briefing": briefing,
        "debate": debate,
        "company": debate.company,
        "composition": composition,
        "lead_citations": cited(composition.lead.evidence, known) if composition.lead else [],
        "news": _with_citations([section for section in composition.facts if section.name in first], known),
        "figures": _with_citations(
            [section for section in composition.facts if section.name not in drawn], known
        ),
        "arguments": _with_citations(composition.arguments, known),
        "voices": [_voice(opinion, known) for opinion in opinions],
        "removed": _removed_claims(composition, opinions, known),
        "shows_card": shows_card,
        "reaction": _reaction(composition, known),
        "evidence": list(known.values()),
        "prices": stored_prices(debate.company, debate.as_of, _events(briefing, known)),
        "judgements": judgements,
        "sampled_judge": next((run.model for run in judgements if run.sampled), ""),
        "remarks": list(dict.fromkeys(remark for run in judgements for remark in run.problems)),
        "pass_mark": PASS_MARK,
        "later": later.order_by("pk").last(),
        "ratings": Feedback.Rating.choices,
    }
    if request.user.is_superuser and request.method == "GET":
        mark_read(briefing)
    return render(request, "briefings/briefing.html", context)


def fact(request: HttpRequest, pk: int, item_id: str) -> HttpResponse:
    briefing = get_object_or_404(BRIEFINGS, pk=pk)
    if not (item := briefing.debate.evidence().get(item_id)):
        raise Http404
    context = {"briefing": briefing, "company": briefing.debate.company, "item": item, "fact": item.fact}
    return render(request, "briefings/fact.html", context)


@require_POST
def rate(request: HttpRequest, pk: int) -> HttpResponse:
    briefing = get_object_or_404(BRIEFINGS, pk=pk)
    if (rating := request.POST.get("rating")) not in Feedback.Rating.values:
        return HttpResponseBadRequest("The rating must be useful or noise.", content_type="text/plain")
    with transaction.atomic():
        Feedback.objects.update_or_create(briefing=briefing, defaults={"rating": rating})
        mark_read(briefing)
        record("feedback", ticker=briefing.debate.company.ticker, debate_id=briefing.debate_id, rating=rating)
    return redirect(f"{briefing.get_absolute_url()}#feedback")


def _with_citations(
    sections: list[Section], known: dict[str, Citation]
) -> list[tuple[Section, list[tuple[Line, list[Citation]]]]]:
    return [
        (section, [(line, cited(line.evidence, known)) for line in section.lines]) for section in sections
    ]


def _removed_claims(
    composition: Composition, opinions: list[Opinion], known: dict[str, Citation]
) -> set[str]:
    """Returns the claims that the judge took out, as their personas wrote them."""
    removed = {line.text for line in composition.removed}
    today = latest_day(each.item for each in known.values())
    texts = (claim["text"] for opinion in opinions for claim in opinion.claims)
    return {text for text in texts if with_plain_dates(text, today) in removed}


def _reaction(composition: Composition, known: dict[str, Citation]) -> dict[str, Any] | None:
    """Returns the move that the section on the price opens with: its size in percent, and its day."""
    lines = [section.lines[0] for section in composition.facts if section.name == "price"]
    for fact in (known[item_id].item.fact for line in lines for item_id in line.evidence):
        if (pct := fact.values.get("move_pct", fact.values.get("extended_move_pct"))) is not None:
            return {"pct": pct, "day": fact.date}
    return None


def _voice(opinion: Opinion, known: dict[str, Citation]) -> dict[str, Any]:
    claims = opinion.review().claims
    return {
        "opinion": opinion,
        "claims": [(claim, cited(claim.evidence, known)) for claim in claims],
        "struck": sum(not claim.stands for claim in claims),
    }


def _events(briefing: Briefing, known: dict[str, Citation]) -> list[Mark]:
    """Returns the chart's events: the company's reports, and whatever else triggered this debate."""
    debate = briefing.debate
    published = reports(debate.company, debate.as_of, briefing.pk)
    marks = list(published.values())
    for event in debate.events:
        citation = known.get(debate.event_items.get(event["key"], ""))
        if citation and (fact := citation.item.fact).date and fact.document_id not in published:
            marks.append(Mark(fact.date, event.get("headline") or fact.text, citation.url))
    return marks
