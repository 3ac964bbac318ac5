"""What the SEC pollers remember: how far they got, what is still to fetch, and managers' holdings."""

from django.db import models

from research.models.companies import Company


class FilingCursor(models.Model):
    """The time up to which every accepted filing has been queued for fetching."""

    company = models.OneToOneField(Company, on_delete=models.CASCADE)
    checked_to = models.DateTimeField()
    serial_forms = models.JSONField(
        default=list, blank=True, help_text="Forms of prospectus that it files too often to fetch."
    )

    def __str__(self) -> str:
        return self.company.ticker


class CurrentFilingsCursor(models.Model):
    """How far the SEC's feed of current filings has been read. There is one row."""

    unbroken_since = models.DateTimeField(help_text="No entry has been missed since this time.")
    newest_entry = models.DateTimeField()

    def __str__(self) -> str:
        return f"Read to {self.newest_entry}"


class WantedFiling(models.Model):
    """A filing queued for fetching. It is saved first, so neither a crash nor a broken file loses it."""

    company = models.ForeignKey(Company, on_delete=models.CASCADE)
    cik = models.PositiveIntegerField("CIK", null=True, blank=True, help_text="If empty, the company's.")
    accession = models.CharField(max_length=20)
    form = models.CharField(max_length=20)
    accepted_at = models.DateTimeField()
    period = models.DateField(null=True, blank=True)
    items = models.JSONField(default=list, blank=True)
    stored = models.BooleanField(default=False)
    failures = models.PositiveIntegerField(default=0)
    failed_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["company", "accession"], name="wanted_once")]

    def __str__(self) -> str:
        return f"{self.form} {self.accession}"


class ListedFiling(models.Model):
    """A report in the SEC's list of a company's filings, whether or not its text was fetched."""

    company = models.ForeignKey(Company, on_delete=models.CASCADE)
    accession = models.CharField(max_length=20)
    form = models.CharField(max_length=20)
    accepted_at = models.DateTimeField()
    items = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["company", "accession"], name="listed_once")]

    def __str__(self) -> str:
        return f"{self.form} {self.accession}"


class Manager(models.Model):
    """A fund manager whose 13F reports the owner follows."""

    cik = models.PositiveIntegerField("CIK", unique=True, help_text="Its number in the SEC's EDGAR search.")
    name = models.CharField(max_length=200, blank=True, help_text="Left empty, the SEC's name is used.")
    last_success = models.DateTimeField(null=True, blank=True, editable=False)
    last_error = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["name", "cik"]

    def __str__(self) -> str:
        return self.name or f"CIK {self.cik}"


class ManagerReport(models.Model):
    """One 13F as filed, in dollars. Kept by CIK, so that it outlasts following the manager."""

    cik = models.PositiveIntegerField("CIK", db_index=True)
    accession = models.CharField(max_length=20)
    form = models.CharField(max_length=20)
    period = models.DateField()
    accepted_at = models.DateTimeField()
    url = models.URLField(max_length=1000)
    adds_holdings = models.BooleanField(help_text="An amendment that adds to the report, not restates it.")
    positions = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cik", "accession"], name="one_manager_report")]

    def __str__(self) -> str:
        return f"{self.form} {self.accession}"
