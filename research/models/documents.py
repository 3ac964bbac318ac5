from bisect import bisect_right
from datetime import datetime

from django.db import models
from django.utils import timezone

from research.models.companies import Company
from research.parsed import OWN_KINDS, Arrival, Authority, Part


def visible_at(as_of: datetime, prefix: str = "") -> models.Q:
    """Returns a filter for documents public at `as_of`. An undated one counts from when it was fetched."""
    undated = {f"{prefix}published_at": None, f"{prefix}fetched_at__lte": as_of}
    return models.Q(**{f"{prefix}published_at__lte": as_of}) | models.Q(**undated)


def about(company: Company) -> models.Exists:
    """Returns a filter for the company's documents, for use in a query narrowed by date or form.

    With a join instead, SQLite reads all the company's documents.
    """
    links = Document.companies.through.objects.filter(document=models.OuterRef("pk"), company=company)
    return models.Exists(links)


class Document(models.Model):
    """A stored text. Signals point into it by offset, so it never changes."""

    class Kind(models.TextChoices):
        FILING = "filing"
        RELEASE = "release"
        TRANSCRIPT = "transcript"
        NEWS = "news"
        NEWSLETTER = "newsletter"
        PODCAST = "podcast"
        OTHER = "other"

    OWN_KINDS = OWN_KINDS

    kind = models.CharField(max_length=20, choices=Kind, db_index=True)
    title = models.CharField(max_length=300)
    publisher = models.CharField(max_length=200, blank=True)
    url = models.URLField(max_length=1000, blank=True)
    external_id = models.CharField(max_length=500, blank=True, db_index=True)
    content_hash = models.CharField(max_length=64)
    form = models.CharField(max_length=20, blank=True, db_index=True, help_text="An SEC form, such as 10-Q.")
    items = models.JSONField(default=list, blank=True, help_text="An 8-K's item numbers, such as 2.02.")
    period = models.DateField(null=True, blank=True, help_text="The end of the period reported on.")
    story = models.CharField(max_length=64, blank=True, help_text="Shared by documents that are one source.")
    companies = models.ManyToManyField(Company, related_name="documents")
    published_at = models.DateTimeField(null=True, blank=True, db_index=True)
    fetched_at = models.DateTimeField(default=timezone.now)
    needs_reading = models.BooleanField(default=True, help_text="False when code computes all its signals.")
    arrival = models.CharField(
        max_length=20,
        choices=[(each.value, each.value.replace("_", " ")) for each in Arrival],
        default=Arrival.OWNER.value,
        help_text="How it came, which decides what it may be.",
    )
    sender = models.CharField(max_length=253, blank=True, help_text="The domain that it came from.")
    # The large columns come last, so that SQLite can reach the others without reading through them.
    text = models.TextField()
    parts = models.JSONField(
        default=list,
        blank=True,
        help_text="Sections, speakers' turns or timed cues: start, end, label, role.",
    )

    class Meta:
        # Someone else's copy of a company's text is a document of its own, under another kind.
        constraints = [models.UniqueConstraint(fields=["content_hash", "kind"], name="one_document_a_text")]

    def __str__(self) -> str:
        return self.title

    @property
    def authority(self) -> Authority:
        """An article is someone else's words, even from the owner's own file."""
        return Arrival(self.arrival).authority if self.kind in OWN_KINDS else Authority.OTHERS

    def part_at(self, offset: int) -> Part:
        begun = bisect_right(self.parts, offset, key=lambda part: part["start"])
        inside = begun and offset < self.parts[begun - 1]["end"]
        return Part(**self.parts[begun - 1]) if inside else Part(0, 0, "")


class TableLayout(models.Model):
    """Where the cells of a document's tables stand. Its text has no empty cells, so it cannot say."""

    document = models.OneToOneField(Document, on_delete=models.PROTECT, related_name="+")
    tables = models.JSONField(help_text="Each cell is its start and end in the text, row, column and width.")

    def __str__(self) -> str:
        return f"Tables of document {self.document_id}"


class Signal(models.Model):
    """One thing that a document says about one company, with the words that say it."""

    class Type(models.TextChoices):
        FACT = "fact"
        INFERENCE = "inference"
        SENTIMENT = "sentiment"
        ALLEGATION = "allegation"

    class Topic(models.TextChoices):
        RESULTS = "results"
        GUIDANCE = "guidance"
        MANAGEMENT = "management"
        LEGAL = "legal"
        RISK = "risk"
        CAPITAL = "capital"
        PRODUCT = "product"
        DEAL = "deal"
        INSIDER = "insider"
        OWNERSHIP = "ownership"
        ANALYST = "analyst"
        OTHER = "other"

    document = models.ForeignKey(Document, on_delete=models.PROTECT, related_name="signals")
    company = models.ForeignKey(Company, on_delete=models.PROTECT, related_name="signals")
    type = models.CharField(max_length=10, choices=Type)
    topic = models.CharField(max_length=12, choices=Topic)
    text = models.TextField()
    quote = models.TextField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    confidence = models.FloatField()
    importance = models.FloatField(help_text="From 0 to 1: how much a holder would care.")
    direction = models.SmallIntegerField(default=0, help_text="For a holder: 1 good, -1 bad, 0 neither.")
    material = models.BooleanField(default=False, help_text="Worth a debate by itself.")
    locator = models.CharField(max_length=200, blank=True, help_text="The section, speaker or timestamp.")
    headings = models.CharField(max_length=300, blank=True, help_text="A table row's caption and columns.")
    unit = models.CharField(max_length=100, blank=True, help_text="A table row's unit.")
    reader = models.CharField(max_length=100, help_text="A model's name, `rules`, or `code` if computed.")
    superseded = models.BooleanField(default=False, help_text="A better reader has since read the document.")

    class Meta:
        indexes = [models.Index(fields=["company", "document"])]

    def __str__(self) -> str:
        return self.text[:80]


class Reading(models.Model):
    """How far a document has been read for one company. It exists once the rules have read it."""

    class State(models.TextChoices):
        WAITING = "waiting", "read by the rules only"
        READ = "read", "read by a model"
        GIVEN_UP = "given_up", "a model could not read all of it"

    document = models.ForeignKey(Document, on_delete=models.PROTECT, related_name="readings")
    company = models.ForeignKey(Company, on_delete=models.PROTECT, related_name="readings")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    sections_read = models.JSONField(default=list, blank=True)
    failures = models.JSONField(default=dict, blank=True, help_text="The failed tries of each section.")
    tried_by = models.TextField(blank=True, help_text="The models that failed. Others start afresh.")
    dropped = models.PositiveIntegerField(default=0, help_text="A model's quotes that were not in the text.")
    error = models.TextField(blank=True)
    events_version = models.PositiveSmallIntegerField(
        default=0, help_text="Of the rules that read its events."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "company"], name="one_reading")]

    def __str__(self) -> str:
        return f"Document {self.document_id}: {self.get_state_display()}"


class DateReading(models.Model):
    """The coming dates that one document names for one company. It exists once the document is read."""

    document = models.ForeignKey(Document, on_delete=models.PROTECT)
    company = models.ForeignKey(Company, on_delete=models.PROTECT)
    last_day = models.DateField(null=True, blank=True, db_index=True, help_text="Empty if it names none.")
    events = models.JSONField(default=list, blank=True, help_text="Each date, as an event's term.")
    version = models.PositiveSmallIntegerField(default=0, help_text="Of the rules that read it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "company"], name="one_date_reading")]

    def __str__(self) -> str:
        return f"Dates in document {self.document_id}"
