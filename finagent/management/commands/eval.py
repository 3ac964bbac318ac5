import sys
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.forms.models import model_to_dict

from audit.base.errors import UserError
from finagent.management import base

COLLAPSED, STOPPED = 1, 3


class Command(base.Command):
    help = "Test your choice of models on fictional scenarios. Shows the cost, and asks, before it spends."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("only", nargs="*", metavar="NAME", help="run only these kinds or scenarios")
        parser.add_argument("--list", action="store_true", help="list the scenarios, and stop")
        parser.add_argument("--estimate", action="store_true", help="show the cost, and stop")
        parser.add_argument("--yes", action="store_true", help="spend without asking")
        parser.add_argument("--model", default="", help="for the five personas; `rules` needs no key")
        parser.add_argument("--judge-model", default="", metavar="MODEL", help="for the judge")

    def run(self, **options: Any) -> base.Result:
        from briefings.evaluation.cases import load_scenarios
        from briefings.evaluation.estimate import estimate
        from briefings.evaluation.panel_run import chosen_models
        from briefings.evaluation.runner import evaluate, prepare
        from briefings.evaluation.terminal import scenario_line, show_evaluation

        scenarios = load_scenarios(options["only"])
        if options["list"]:
            listed = [each.model_dump(include={"id", "kind", "expect", "why"}) for each in scenarios]
            lines = ["{kind:8}{id:32}{expect:13}{why}".format(**each) for each in listed]
            return base.Result(listed, "\n".join(lines))

        # `--model rules` is expected to be free, so it brings no judge unless one is named.
        judge = options["judge_model"] or ("rules" if options["model"] == "rules" else "")
        with chosen_models(options["model"], judge):
            self.progress.print("Preparing the scenarios...")
            plays = prepare(scenarios)
            if not plays:
                raise UserError("Those scenarios need a judge: set ANTHROPIC_API_KEY, or use --judge-model.")
            if skipped := len(scenarios) - len(plays):
                self.progress.print(f"No judge is set, so its {skipped} scenarios are left out.")
            cost = estimate(plays)
            if options["estimate"]:
                return base.Result({"scenarios": len(plays), **asdict(cost)}, str(cost))
            self.progress.print(str(cost))
            if cost.at_most_usd and not options["yes"]:
                self._confirm()
            evaluation = evaluate(
                plays, lambda done: self.progress.print(scenario_line(done), soft_wrap=True)
            )
        exit_code = COLLAPSED if evaluation.failures else STOPPED if evaluation.stopped else 0
        data = {"ok": not exit_code, "labels": "model-labelled", **model_to_dict(evaluation)}
        return base.Result(data, show_evaluation(evaluation), exit_code)

    def _confirm(self) -> None:
        if not sys.stdin.isatty():
            raise UserError("Nothing was spent: add --yes to accept that cost.")
        self.progress.print("Go ahead? [y/N] ", end="")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("Nothing was spent.")
