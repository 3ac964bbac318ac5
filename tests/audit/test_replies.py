import json
from enum import StrEnum

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from audit.replies import Unreadable, parse_reply, schema_of


class Stance(StrEnum):
    BULLISH = "bullish"
    BEARISH = "bearish"


class Claim(BaseModel):
    title: str = Field(max_length=80, description="One sentence.")
    note: str | None = None


class Opinion(BaseModel):
    claims: list[Claim] = []
    stance: Stance
    score: float = Field(ge=0, le=1)


ANSWER = '{"claims": [{"title": "Debt {net}, ] is \\"low\\""}], "stance": "bullish", "score": 0.15}'
DRAFT = '{"stance": "bearish", "score": 1}'


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f"\ufeff{ANSWER}",
        f"```json\n{ANSWER}\n```",
        f'Here is my {{honest}} view, for a 5" screen:\n{ANSWER}\nI hope that helps.',
        f'<think>Perhaps {DRAFT} or {{"stance": </think>\n{ANSWER}',
        f"Perhaps {DRAFT}.</think>{ANSWER}",
        f"A draft: {DRAFT}. Final: {ANSWER}",
        f'{ANSWER}\nSource: {{"id": "E1"}}',
        ANSWER.replace("0.15}", "0.15,\n}"),
        ANSWER.replace("0.15", '"0.15"'),
        ANSWER.replace("0.15", '"15%"'),
        ANSWER.replace('"bullish"', '"Bullish"'),
    ],
)
def test_the_answer_is_found_whatever_surrounds_it(text):
    claim = Claim(title='Debt {net}, ] is "low"')
    assert parse_reply(text, Opinion) == Opinion(claims=[claim], stance="bullish", score=0.15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("I cannot give financial advice.", "no JSON object"),
        (ANSWER[:-20], "cut off"),
        (f'{{"earlier": {DRAFT}, "stance": "bull', "cut off"),
        (f"<think>Perhaps {DRAFT}", "empty"),
        (ANSWER.replace("0.15", '"150%"'), "score: Input should be less than or equal to 1"),
        (ANSWER.replace("0.15", '"high"'), "score: Input should be a valid number"),
        (ANSWER.replace("bullish", "sideways"), "stance"),
        ('{"error": "overloaded"}', "none of the fields"),
        ('{"stance": bullish}', "not valid JSON"),
        pytest.param('{"claims":' * 5000 + "1" + "}" * 5000, "not valid JSON", id="deep"),
    ],
)
def test_anything_else_is_unreadable_with_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        parse_reply(text, Opinion)


def test_a_percentage_is_not_guessed_at_where_the_scale_is_unknown():
    class Growth(BaseModel):
        growth: float

    with pytest.raises(Unreadable, match="growth"):
        parse_reply('{"growth": "15%"}', Growth)


@settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.text(max_size=60) | st.sampled_from(["</think>", "```", "<think>"]))
def test_no_text_inside_the_answer_can_confuse_the_reading(title):
    opinion = Opinion(claims=[Claim(title=title)], stance="bearish", score=1)
    assert parse_reply(opinion.model_dump_json(), Opinion) == opinion


def test_the_schema_is_strict_inlined_and_in_field_order():
    schema = schema_of(Opinion)
    assert schema["required"] == ["claims", "stance", "score"]
    assert schema["properties"]["score"] == {"type": "number", "description": "(at least 0, at most 1)"}
    assert schema["properties"]["stance"] == {"type": "string", "enum": ["bullish", "bearish"]}
    claim = schema["properties"]["claims"]["items"]
    assert (claim["required"], claim["additionalProperties"]) == (["title", "note"], False)
    assert claim["properties"]["title"]["description"] == "One sentence. (at most 80 characters)"
    assert not any(word in json.dumps(schema) for word in ("$ref", "$defs", "default"))
