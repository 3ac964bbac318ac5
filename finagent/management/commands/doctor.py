from dataclasses import asdict
from typing import Any

from rich.table import Table
from rich.text import Text

from finagent.doctor import examine
from finagent.management import base

STYLES = {"ok": "green", "failed": "bold red", "skipped": "dim"}


class Command(base.Command):
    help = "Try each configured service and say how to mend what fails. Each model gets a small, paid call."

    def run(self, **options: Any) -> base.Result:
        findings = []
        with self.progress.status("Trying each service") as status:
            for finding in examine():
                findings.append(finding)
                status.update(Text(f"Trying each service ({finding.name}: {finding.state})"))
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True, style="bold")
        table.add_column(overflow="fold")
        for finding in findings:
            table.add_row(Text(finding.state, STYLES[finding.state]), finding.name, finding.detail)
        ok = all(finding.state != "failed" for finding in findings)
        data = {"ok": ok, "checks": [asdict(finding) for finding in findings]}
        return base.Result(data, table, exit_code=0 if ok else 1)
