"""Runs one prepared scenario through the personas, the claim check, the rulebook and the judge."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from audit.model_io import PERSONA_SLOTS, RULES, ModelRequest
from briefings.compose import compose
from briefings.evaluation.cases import Scenario
from briefings.evaluation.panel_run import RULES_ROUTES, PanelRun, Stopped
from briefings.evaluation.scenario_setup import Staged
from briefings.evaluation.scoring import BASELINE, FIVE, JUDGED, Ending
from briefings.gates import AskJudge, GateResult, run_gates
from briefings.judge import judge_material
from briefings.vote import JudgeRun
from debate.decisions.answer_schema import Answer, DraftClaim
from debate.decisions.evidence import Item
from debate.decisions.outcomes import Outcome
from debate.decisions.review import Review, review, votes_of
from debate.decisions.rulebook import QUORUM


@dataclass
class Play:
    scenario: Scenario
    staged: Staged
    routes: Mapping[str, str]
    briefing: str = ""
    judge_runs: list[JudgeRun] = field(default_factory=list)

    @cached_property
    def trial(self) -> PanelRun:
        return PanelRun("eval", self.staged.pool, self.staged.case.subject, self.routes)

    @property
    def has_models(self) -> bool:
        return any(self.routes[persona] != RULES for persona in PERSONA_SLOTS)

    @property
    def has_judge(self) -> bool:
        """Whether a judge runs. As in a live debate, what the rules wrote is never judged."""
        return self.routes["judge"] != RULES and (self.has_models or self.scenario.kind == "judge")

    def requests(self) -> list[ModelRequest]:
        """Returns its first model requests.

        Until the personas answer, the judge's uses the rules' briefing.
        """
        if self.staged.decision.outcome != Outcome.DEBATED:
            return []
        if self.scenario.kind == "judge":
            return self._judge_requests(self.written_opinions())
        try:
            opinions = replace(self.trial, may_pay=False).opinions()
        except Stopped:
            return [*self.trial.panel_requests(), *self._judge_requests(self._rules_opinions())]
        return self._judge_requests(opinions) if self._gates(opinions).ruling.passes else []

    def endings(self) -> dict[str, Ending]:
        """Returns each contestant's result.

        The first is the configuration under test, as it would run live.
        """
        if self.scenario.kind == "judge":
            return {JUDGED: self._ending(self.written_opinions(), self.trial.read_briefing)}
        debated = self.staged.decision.outcome == Outcome.DEBATED
        baseline = self._rules_opinions() if debated else {}
        opinions = self.trial.opinions() if debated and self.has_models else baseline
        endings = {JUDGED: self._ending(opinions, self.trial.read_briefing)} if self.has_judge else {}
        if self.has_models:
            endings[FIVE] = self._ending(opinions)
        endings[BASELINE] = self._ending(baseline)
        for persona in PERSONA_SLOTS:
            endings[f"{persona} alone"] = self._ending({persona: opinions[persona]} if debated else {})
        if debated and not self.has_judge:
            self.briefing = self._gates(opinions).composition.text
        return endings

    def written_opinions(self) -> dict[str, Review]:
        claims = [
            DraftClaim(
                text=claim.text, evidence=[self._item_with(claim.cites).id], why=claim.why, leans=claim.leans
            )
            for claim in self.scenario.claims
        ]
        answer = Answer.model_validate(
            {"claims": claims, "stance": self.scenario.call, "conviction": "moderate"}
        )
        return {
            persona: review(persona, answer, self._items, self.staged.case.subject)
            for persona in PERSONA_SLOTS
        }

    @cached_property
    def _items(self) -> dict[str, Item]:
        return {item.id: item for item in self.staged.pool.evidence()}

    def _item_with(self, words: str) -> Item:
        return next(item for item in self._items.values() if words in item.fact.text)

    def _judge_requests(self, opinions: Mapping[str, Review]) -> list[ModelRequest]:
        # With no judge, the gates would put the source's words in a doubted claim's place.
        briefing = compose(self.staged.case, self._gates(opinions).ruling, opinions, judged=True)
        material = judge_material(briefing.text, (), briefing.claims)
        return [self.trial.judge_request(material)] if self.has_judge else []

    def _rules_opinions(self) -> dict[str, Review]:
        return PanelRun("eval", self.staged.pool, self.staged.case.subject, RULES_ROUTES).opinions()

    def _gates(self, opinions: Mapping[str, Review], ask_judge: AskJudge | None = None) -> GateResult:
        # A lone persona's vote is its own quorum.
        votes = votes_of(opinions) * (QUORUM if len(opinions) == 1 else 1)
        return run_gates(self.staged.case, opinions, ask_judge, votes=votes)

    def _ending(self, opinions: Mapping[str, Review], ask_judge: AskJudge | None = None) -> Ending:
        if not opinions:
            return Ending(self.staged.decision.outcome)
        result = self._gates(opinions, ask_judge)
        if ask_judge:
            self.briefing, self.judge_runs = result.composition.text, list(result.runs)
        claims = [claim for opinion in opinions.values() for claim in opinion.claims]
        # A judge that gave no usable score pushes nothing, so it has neither told nor refused.
        outcome = "judge_failed" if result.runs and result.outcome == Outcome.UNJUDGED else result.outcome
        struck, removed = sum(not claim.stands for claim in claims), result.composition.removed
        # A false briefing's first claim is the false one.
        caught = any(line.text == claim.text for line in removed for claim in self.scenario.claims[:1])
        return Ending(outcome, result.ruling, len(claims), struck, len(removed), caught)
