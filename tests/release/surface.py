"""Lists what programs can call. Run in a released checkout, it writes that release's `*.surface` file:

DJANGO_SETTINGS_MODULE=tests.settings python surface.py > COMMIT.surface

Given such a file, it prints the lines that no longer hold.
"""

import argparse
import inspect
import pkgutil
import re
import sys
from importlib import import_module
from itertools import takewhile
from pathlib import Path

APPS = ("audit", "research", "debate", "briefings", "finagent")


def parameters(function):
    """As `a b= * c=`: names in order, `=` for a default, and `*` before those that need a keyword."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    words = []
    for each in found:
        if each.kind is each.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            words.append(each.name + "=" * (each.default is not each.empty))
    return words


def python_names():
    for app in APPS:
        for module in pkgutil.walk_packages(import_module(app).__path__, f"{app}."):
            if ".migrations" not in module.name and not module.name.endswith("__main__"):
                yield from _defined_in(import_module(module.name))


def _defined_in(module):
    for name, value in vars(module).items():
        if name.startswith("_") or not callable(value) or getattr(value, "__module__", "") != module.__name__:
            continue
        yield " ".join([f"{module.__name__}:{name}", *parameters(value)])
        for member, found in vars(value).items() if inspect.isclass(value) else ():
            is_ours = inspect.isfunction(found) or isinstance(found, property | classmethod | staticmethod)
            if is_ours and not member.startswith("_"):
                yield " ".join([f"{module.__name__}:{name}.{member}", *parameters(getattr(value, member))])


def outside_names():
    """Commands with their flags, routes, task names and environment variables."""
    from django.core.management import get_commands, load_command_class
    from django.urls import get_resolver

    for name, app in get_commands().items():
        if app == "finagent":
            yield from _flags(
                f"command {name}", load_command_class(app, name).create_parser("finagent", name)
            )
    yield from (f"route /{route}" for route in _routes(get_resolver()))
    package = Path(import_module("finagent").__file__).parent
    tasks = vars(import_module("finagent.tasks")).values()
    yield from (f"task {task.name}" for task in tasks if hasattr(task, "apply_async"))
    for path in sorted(package.glob("settings/*.py")):
        for variable in re.findall(r"environment\.\w+\(\s*f?\"([A-Z_]+)", path.read_text()):
            yield f"setting {variable}"


def _flags(command, parser):
    yield command
    for action in parser._actions:
        yield from (f"{command} {flag}" for flag in action.option_strings if action.help != argparse.SUPPRESS)
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from _flags(f"{command} {name}", subparser)


def _routes(resolver):
    for entry in resolver.url_patterns:
        if getattr(entry, "app_name", "") == "admin":
            yield str(entry.pattern)
        elif hasattr(entry, "url_patterns"):
            yield from (f"{entry.pattern}{route}" for route in _routes(entry))
        else:
            yield str(entry.pattern)


def accepts(now, released):
    """Whether every call that fitted the released parameters still fits."""

    def names(words):
        return [word.rstrip("=") for word in words]

    def positional(words):
        return names(takewhile(lambda word: word != "*", words))

    required = {word for word in now if word != "*" and not word.endswith("=")}
    return (
        positional(now)[: len(positional(released))] == positional(released)
        and set(names(released)) - {"*"} <= set(names(now))
        and required <= set(released)
    )


def broken(released):
    """The lines of a `*.surface` file that no longer hold."""
    outside = set(outside_names())
    for line in released:
        name, *words = line.split()
        try:
            holds = accepts(parameters(pkgutil.resolve_name(name)), words) if ":" in name else line in outside
        except (ImportError, AttributeError):
            holds = False
        if not holds:
            yield line


if __name__ == "__main__":
    import django

    django.setup()
    if sys.argv[1:]:
        lines = list(broken(Path(sys.argv[1]).read_text().splitlines()))
    else:
        lines = sorted({*python_names(), *outside_names()})
    sys.stdout.writelines(f"{line}\n" for line in lines)
