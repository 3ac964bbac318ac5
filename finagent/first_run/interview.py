"""Asks the set-up questions at a terminal. Each answer is saved at once, so stopping loses nothing."""

import os
import secrets
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from getpass import getpass
from pathlib import Path

from rich.console import Console

from audit.base.errors import UserError
from briefings.push.address import warning
from finagent.first_run import phone_address, questions, settings_file, steps
from research.broker_accounts import account_names, read_book
from research.models import Holding
from research.portfolio.account_choice import Placement, Route
from research.portfolio.edits import account_named
from research.portfolio.importing import Import, preview_import, read_files


class Interview:
    def __init__(self, console: Console) -> None:
        self.console = console

    def run(self, user_name: str) -> None:
        self.console.print("Enter keeps what is set, or skips. Keys are hidden as you type. Ctrl-C stops.")
        self.topic("Models", "With no key, built-in rules stand in and no briefing is pushed.")
        self.settings(*questions.MODELS)
        self.topic("SEC filings", "The SEC asks who is calling. This is sent to nobody else.")
        self.settings(questions.SEC)
        self.topic(
            "Earnings calls", "Transcripts need a free key: https://www.alphavantage.co/support/#api-key"
        )
        self.settings(questions.CALLS)
        self.holdings()
        self.login(user_name)
        self.address()
        self.phone()
        self.topic("Optional", "Gemini, an Alpaca paper account, Langfuse, an outside monitor.")
        if self.agrees("Set up any of these?"):
            self.settings(*questions.EXTRAS)

    def settings(self, *asked: questions.Question) -> None:
        for question in asked:
            current = settings_file.saved().get(question.name, "")
            shown = f" [{'saved' if question.secret else current}]" if current else ""
            if value := self.ask(question.prompt + shown, question.accept, hidden=question.secret):
                listener = phone_address.listener_for(value) if question is questions.ADDRESS else {}
                settings_file.save({question.name: value} | listener)
                if os.environ.get(question.name, value) != value:
                    self.console.print(
                        f"  Saved, but {question.name} in the environment comes first: unset it."
                    )

    def holdings(self) -> None:
        how = "Give the path of a broker's export, or one holding a line, such as AAPL 10."
        self.topic("Holdings", f"{how} You have {Holding.objects.count()}.")
        while added := self.ask("File or holding (Enter when done)", self.add_holdings):
            self.console.print(added)

    def add_holdings(self, typed: str) -> str:
        if not (path := _file_named(typed)):
            return steps.add_holding(typed)
        wanted = Import(read_files([str(path)]), Route.INIT)
        chosen: list[str | None] = []
        for placement in preview_import(wanted).placements:
            if not placement.doubt:
                chosen.append(None)
            elif account := self.account(placement):
                chosen.append(account)
            else:
                return "The file was not imported."
        return steps.import_holdings(replace(wanted, chosen=tuple(chosen)))

    def account(self, placement: Placement) -> str:
        book = read_book()
        self.console.print(placement.question)
        self.console.print(
            f"Type a new name, or one of yours to update it: {', '.join(account_names(book))}."
        )
        return self.ask("Account (Enter skips the file)", lambda typed: account_named(typed, book))

    def login(self, suggested: str) -> None:
        if user := steps.owner():
            self.topic(
                "Login", f"You log in as {user}. `finagent changepassword {user}` sets a new password."
            )
            return
        self.topic("Login", "For the pages and the admin.")
        if not (name := suggested or self.ask("User name", lambda typed: steps.check_name(typed.strip()))):
            return
        while password := self.ask("Password", steps.check_password, hidden=True):
            if self.ask("Password again", str, hidden=True) == password:
                steps.create_owner(name, password)
                return
            self.console.print("  The two differ.", style="red")

    def address(self) -> None:
        ways = "\n".join(phone_address.choices())
        self.topic("Links in pushes", f"A push links to the pages only if your phone can reach them:\n{ways}")
        self.settings(questions.ADDRESS)
        if (chosen := settings_file.saved().get(questions.ADDRESS.name)) and (fault := warning(chosen)):
            self.console.print(f"  {fault}", style="red")

    def phone(self) -> None:
        topic = f"finagent-{secrets.token_hex(10)}"
        how = f"Subscribe to a topic that nobody can guess in the ntfy app, and enter it as ntfys://{topic}"
        self.topic("Phone", f"{how}\nOr skip this, and turn on Web Push later on the Phone page.")
        self.settings(questions.PHONE)
        if questions.PHONE.name in settings_file.saved() and self.agrees("Send a test push?"):
            self.console.print("\n".join(steps.send_test_push()))

    def topic(self, title: str, explanation: str) -> None:
        self.console.print(f"\n{title}", style="bold")
        self.console.print(explanation, style="dim")

    def agrees(self, prompt: str) -> bool:
        return self.ask(f"{prompt} [y/N]", str).strip().lower() in {"y", "yes"}

    def ask(self, prompt: str, accept: Callable[[str], str], hidden: bool = False) -> str:
        """Asks until the answer is accepted, or empty."""
        while (
            typed := getpass(f"{prompt}: ") if hidden else self.console.input(f"{prompt}: ", markup=False)
        ).strip():
            try:
                return accept(typed)
            except UserError as error:
                self.console.print(f"  {error}", style="red")
        return ""


def _file_named(typed: str) -> Path | None:
    # A file that is dragged into a terminal arrives quoted or escaped.
    spellings = [typed.strip()]
    with suppress(ValueError):
        spellings.append(" ".join(shlex.split(typed)))
    with suppress(OSError, RuntimeError):
        for path in (Path(spelling).expanduser() for spelling in spellings):
            if path.is_file():
                return path
    if typed.strip().strip("\"'").lower().endswith((".csv", ".txt", ".xml", ".xlsx", ".ofx", ".qfx")):
        raise UserError("There is no such file. Check its path.")
    return None
