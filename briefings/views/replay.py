"""The replay page. It offers only free replays, since the pages never spend."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from audit.model_io import PERSONA_SLOTS, RULES
from briefings.models import Briefing


class WhatIf(forms.Form):
    model = forms.ChoiceField(
        label="Analysts",
        required=False,
        choices=[("", "Their stored answers"), (RULES, "The rules, no model")],
    )
    without = forms.ChoiceField(
        label="Leave out", required=False, choices=[("", "Nobody"), *((name, name) for name in PERSONA_SLOTS)]
    )
    pass_mark = forms.FloatField(
        label="The judge’s pass mark, from 0 to 1", required=False, min_value=0, max_value=1
    )


def show(request: HttpRequest, pk: int) -> HttpResponse:
    from briefings.evaluation.replay import Changes, replay  # It loads pydantic.

    briefing = get_object_or_404(Briefing.objects.select_related("debate__pool", "debate__company"), pk=pk)
    form, result = WhatIf(request.GET, label_suffix=""), None
    if form.is_valid():
        asked = form.cleaned_data
        without = (asked["without"],) if asked["without"] else ()
        result = replay(briefing, Changes(asked["model"], pass_mark=asked["pass_mark"], without=without))
    return render(request, "briefings/replay.html", {"briefing": briefing, "form": form, "replay": result})
