from typing import Any

from finagent.management import base


class Command(base.Command):
    help = "Let your own assistant read what is stored, by MCP over standard input and output."

    def run(self, **options: Any) -> None:
        from finagent.assistant.server import Server

        Server().run()
