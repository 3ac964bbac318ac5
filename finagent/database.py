"""Creates the home folder and brings its database up to date."""

import fcntl

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from audit.errors import UserError


def prepare_database() -> None:
    home = settings.FINAGENT_HOME
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Two first commands at once would otherwise both create the tables.
        with (home / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except (OSError, DatabaseError) as error:
        raise UserError(
            f"Cannot open the database in {home} ({error}). Check the folder, or set FINAGENT_HOME."
        ) from error
