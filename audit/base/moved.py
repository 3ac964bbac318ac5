"""Keeps released import paths working: an old module name imports as the module that replaced it."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "audit.admin_base": "audit.base.admin",
    "audit.days": "audit.base.days",
    "audit.errors": "audit.base.errors",
    "audit.exchange": "audit.model_io",
    "audit.overrides": "audit.base.settings_override",
    "audit.storing": "audit.base.transactions",
    "audit.text": "audit.base.text",
    "audit.threads": "audit.base.threads",
    "briefings.admin.baselines": "briefings.admin.quality",
    "briefings.admin.evaluations": "briefings.admin.quality",
    "briefings.admin.feedback": "briefings.admin.quality",
    "briefings.charts": "briefings.views.charts",
    "briefings.drafting": "briefings.conclusion",
    "briefings.evaluation.playing": "briefings.evaluation.scenario_run",
    "briefings.evaluation.running": "briefings.evaluation.runner",
    "briefings.evaluation.staging": "briefings.evaluation.scenario_setup",
    "briefings.lock_screen": "briefings.notifications.push_text",
    "briefings.models.notes": "briefings.models.feedback",
    "briefings.morning": "briefings.notifications.morning",
    "briefings.outbox": "briefings.notifications.outbox",
    "briefings.passages": "briefings.views.document_pages",
    "briefings.red_flags": "briefings.notifications.red_flags",
    "briefings.rehearing": "briefings.judge_retry",
    "briefings.replay": "briefings.evaluation.replay",
    "briefings.report": "briefings.check_report",
    "briefings.sessions": "research.trading_days",
    "briefings.standing": "briefings.holding_status",
    "briefings.story": "briefings.admin.debate_detail",
    "briefings.told": "briefings.last_told",
    "briefings.trial": "briefings.evaluation.panel_run",
    "briefings.views.citations": "briefings.citations",
    "debate.analysts": "debate.decisions.rule_analysts",
    "debate.answers": "debate.decisions.answer_schema",
    "debate.crossings": "debate.inputs.tripwire_events",
    "debate.drill_in": "debate.panel.drill_in",
    "debate.evidence": "debate.decisions.evidence",
    "debate.gathering": "debate.inputs.gather",
    "debate.materiality": "debate.decisions.materiality",
    "debate.personas": "debate.panel.personas",
    "debate.pool": "debate.decisions.pool",
    "debate.publications": "debate.inputs.publications",
    "debate.review": "debate.decisions.review",
    "debate.rulebook": "debate.decisions.rulebook",
    "debate.sitting": "debate.panel.context",
    "debate.theses": "debate.inputs.theses",
    "debate.triage": "debate.decisions.triage",
    "debate.tripwires": "debate.decisions.tripwires",
    "finagent.cap": "finagent.pipeline.affordability",
    "finagent.chord": "finagent.pipeline.chord",
    "finagent.chores": "finagent.jobs.control_worker",
    "finagent.duties": "finagent.jobs.model_worker",
    "finagent.health": "finagent.monitoring.health",
    "finagent.healthz": "finagent.monitoring.views",
    "finagent.live_progress": "finagent.management.progress",
    "finagent.liveness": "finagent.monitoring.liveness",
    "finagent.locks": "audit.base.locks",
    "finagent.outside_ping": "finagent.monitoring.ping",
    "finagent.page_context": "finagent.monitoring.context_processors",
    "finagent.parts": "finagent.service.processes",
    "finagent.recovery": "finagent.pipeline.recovery",
    "finagent.rounds": "finagent.pipeline.rounds",
    "finagent.schedule": "finagent.service.beat",
    "finagent.supervisor": "finagent.service.supervisor",
    "finagent.ticks": "finagent.pipeline.ticks",
    "finagent.trigger": "finagent.pipeline.trigger",
    "finagent.turns": "finagent.jobs.tick",
    "finagent.watchdog": "finagent.service.watchdog",
    "finagent.web_server": "finagent.service.web_server",
    "research.comparisons.changes": "research.comparisons.reports.changes",
    "research.comparisons.figure_reading": "research.comparisons.guidance.store",
    "research.comparisons.figures": "research.comparisons.guidance.figures",
    "research.comparisons.filings": "research.comparisons.reports.filings",
    "research.comparisons.income_statement": "research.comparisons.guidance.income_statement",
    "research.comparisons.measures": "research.comparisons.guidance.measures",
    "research.comparisons.mentions": "research.figures.prose.statements",
    "research.comparisons.paragraphs": "research.comparisons.reports.paragraphs",
    "research.comparisons.periods": "research.comparisons.guidance.periods",
    "research.comparisons.promises": "research.comparisons.guidance.outcomes",
    "research.comparisons.ranking": "research.comparisons.reports.ranking",
    "research.comparisons.redline": "research.comparisons.reports.redline",
    "research.comparisons.statements": "research.documents.figures.extraction",
    "research.comparisons.track_record": "research.comparisons.guidance.track_record",
    "research.comparisons.track_record_facts": "research.comparisons.guidance.facts",
    "research.documents.parsed": "research.parsed",
    "research.market.wording": "research.wording",
    "research.ownership.insider_clusters": "research.sec.insider_clusters",
    "research.ownership.manager_documents": "research.sec.manager_documents",
    "research.portfolio.alpaca": "research.market.alpaca",
    "research.portfolio.read_only_session": "research.market.read_only_session",
    "research.price_files.charts": "research.price_files.yahoo_json",
    "research.price_files.downloads": "research.price_files.csv_prices",
    "research.sources.edgar": "research.sec.edgar",
    "research.sources.edgar_listing": "research.sec.listing",
    "research.sources.filing_choice": "research.sec.filing_choice",
    "research.sources.filing_documents": "research.sec.filing_documents",
    "research.sources.filings": "research.sec.filings",
    "research.sources.managers": "research.sec.managers",
    "research.tables.encodings": "research.decoding",
}


class MovedModules:
    """Finds and loads an old name. Both names are then one object, so patching and `isinstance` work."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader) if name in MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        sys.modules[placeholder.__name__] = import_module(MOVED[placeholder.__name__])


sys.meta_path.append(MovedModules())
