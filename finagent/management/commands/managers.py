from typing import Any

from django.core.management.base import CommandParser
from django.utils.timezone import localtime

from finagent.management import base
from research.models import Manager
from research.sec.managers import follow, unfollow


class Command(base.Command):
    help = "Follow fund managers' 13F reports. `finagent research` fetches them."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = self.add_action(actions, "add", "follow a manager")
        add.add_argument("manager", metavar="CIK", help="its number at the SEC, or its ticker if it has one")
        add.add_argument("--name", default="", help="what to call it (default: the SEC's name)")
        remove = self.add_action(actions, "remove", "stop following a manager; what was stored stays")
        remove.add_argument("manager", metavar="CIK", help="its number or its name")
        self.add_action(actions, "list", "show each manager's last success and last error")

    def run(self, **options: Any) -> base.Result:
        if options["action"] == "add":
            manager = follow(options["manager"], options["name"])
            return base.Result(_row(manager), f"Following {manager}. `finagent research` fetches its 13F.")
        if options["action"] == "remove":
            manager = unfollow(options["manager"])
            return base.Result(_row(manager), f"No longer following {manager}.")
        managers = list(Manager.objects.all())
        view = _table(managers) if managers else "No manager is followed. Try `finagent managers add CIK`."
        return base.Result([_row(manager) for manager in managers], view)


def _row(manager: Manager) -> dict[str, Any]:
    return {field: getattr(manager, field) for field in ("cik", "name", "last_success", "last_error")}


def _table(managers: list[Manager]) -> Any:
    from rich.table import Table

    table = Table("Manager", "CIK", "Last success", "Last error", box=None)
    for manager in managers:
        success = f"{localtime(manager.last_success):%Y-%m-%d %H:%M}" if manager.last_success else "never"
        table.add_row(manager.name, str(manager.cik), success, manager.last_error)
    return table
