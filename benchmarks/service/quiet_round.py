"""Runs rounds over the home's holdings, and prints a quiet look's queries and processor seconds as JSON."""

import json
import time
from statistics import median

import django

django.setup()

from django.db import connection  # noqa: E402
from django.db.backends.signals import connection_created  # noqa: E402

from finagent.pipeline.rounds import run_round  # noqa: E402
from research.models import Company  # noqa: E402

RUNS = 3
queries = []


def count(execute, sql, *rest):
    queries.append(sql)
    return execute(sql, *rest)


def count_on(connection, **_):
    if count not in connection.execute_wrappers:
        connection.execute_wrappers.append(count)


def one_round():
    companies = list(Company.objects.filter(holding__isnull=False))
    queries.clear()
    began = time.process_time()
    checks = run_round(companies)
    seconds = time.process_time() - began
    assert {check.outcome for check in checks} == {"quiet"}, [check.reason for check in checks]
    return len(queries) / len(companies), seconds / len(companies)


connection_created.connect(count_on)  # Each thread has a connection of its own.
count_on(connection)
one_round()  # Which fetches whatever is still missing.
print(json.dumps(list(map(median, zip(*(one_round() for _ in range(RUNS)), strict=True)))))
