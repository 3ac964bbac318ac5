from typing import Any

from audit.pause import resume
from finagent.management import base


class Command(base.Command):
    help = "Allow model spending again after `pause`."

    def run(self, **options: Any) -> base.Result:
        was_paused = resume()
        view = "Resumed: models may be called again." if was_paused else "Nothing was paused."
        return base.Result({"paused": False, "was_paused": was_paused}, view)
