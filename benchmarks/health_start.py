"""How long `finagent health` takes beside a bare `django.setup()`, on the home in FINAGENT_HOME."""

import os
import resource
import statistics
import subprocess
import sys

RUNS = 9
COMMANDS = {
    "django.setup()": ["-c", "import django; django.setup()"],
    "health": ["-m", "finagent", "health"],
    "--help": ["-m", "finagent", "--help"],
}


def processor_seconds(arguments: list[str]) -> float:
    """Unlike the clock, processor time changes little when the machine is busy."""
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "finagent.settings"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    runs = [{name: processor_seconds(command) for name, command in COMMANDS.items()} for _ in range(RUNS)]
    medians = {name: statistics.median(run[name] for run in runs) for name in COMMANDS}
    for name, seconds in medians.items():
        print(f"{name:16}{seconds:.2f} s  {seconds / medians['django.setup()']:.2f}x")
