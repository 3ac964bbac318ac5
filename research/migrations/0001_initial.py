import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Company',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ticker', models.CharField(max_length=20, unique=True)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('cik', models.PositiveIntegerField(blank=True, db_index=True, null=True, verbose_name='CIK')),
                ('is_fund', models.BooleanField(default=False)),
                ('currency', models.CharField(default='USD', max_length=3)),
                ('aliases', models.JSONField(blank=True, default=list, help_text='Other names that documents use for it.')),
            ],
            options={
                'verbose_name_plural': 'companies',
                'ordering': ['ticker'],
            },
        ),
        migrations.CreateModel(
            name='InboxFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField(unique=True)),
                ('version', models.CharField(max_length=100)),
                ('error', models.TextField(blank=True)),
                ('seen_at', models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name='Manager',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cik', models.PositiveIntegerField(help_text="Its number in the SEC's EDGAR search.", unique=True, verbose_name='CIK')),
                ('name', models.CharField(blank=True, help_text="Left empty, the SEC's name is used.", max_length=200)),
                ('last_success', models.DateTimeField(blank=True, editable=False, null=True)),
                ('last_error', models.TextField(blank=True, editable=False)),
            ],
            options={
                'ordering': ['name', 'cik'],
            },
        ),
        migrations.CreateModel(
            name='PortfolioSnapshot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('date', models.DateField(unique=True)),
                ('taken_at', models.DateTimeField()),
                ('value', models.DecimalField(blank=True, decimal_places=2, help_text='Of what could be valued; no cash.', max_digits=24, null=True)),
                ('cash', models.DecimalField(blank=True, decimal_places=2, help_text='In the Alpaca paper account.', max_digits=24, null=True)),
                ('gain', models.FloatField(blank=True, help_text="What the previous snapshot's positions have made since: 0.01 is 1%.", null=True)),
                ('positions', models.JSONField(default=list, help_text="Each one's ticker, quantity, price and priced_on.")),
                ('gaps', models.JSONField(blank=True, default=list, help_text='What was left out or is out of date, and why.')),
                ('complete', models.BooleanField(default=True, help_text='No price or reply is still awaited.')),
            ],
            options={
                'ordering': ['-date'],
            },
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('filing', 'Filing'), ('release', 'Release'), ('transcript', 'Transcript'), ('news', 'News'), ('newsletter', 'Newsletter'), ('podcast', 'Podcast'), ('other', 'Other')], db_index=True, max_length=20)),
                ('title', models.CharField(max_length=300)),
                ('publisher', models.CharField(blank=True, max_length=200)),
                ('url', models.URLField(blank=True, max_length=1000)),
                ('external_id', models.CharField(blank=True, db_index=True, max_length=500)),
                ('content_hash', models.CharField(max_length=64, unique=True)),
                ('form', models.CharField(blank=True, db_index=True, help_text='An SEC form, such as 10-Q.', max_length=20)),
                ('items', models.JSONField(blank=True, default=list, help_text="An 8-K's item numbers, such as 2.02.")),
                ('period', models.DateField(blank=True, help_text='The end of the period reported on.', null=True)),
                ('story', models.CharField(blank=True, help_text='Shared by documents that are one source.', max_length=64)),
                ('published_at', models.DateTimeField(blank=True, db_index=True, null=True)),
                ('fetched_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('needs_reading', models.BooleanField(default=True, help_text='False when code computes all its signals.')),
                ('text', models.TextField()),
                ('parts', models.JSONField(blank=True, default=list, help_text="Sections, speakers' turns or timed cues: start, end, label, role.")),
                ('companies', models.ManyToManyField(related_name='documents', to='research.company')),
            ],
        ),
        migrations.CreateModel(
            name='Comparison',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sections', models.JSONField(default=list, help_text='The sections that either report has.')),
                ('superseded', models.BooleanField(default=False, help_text='A closer report has since arrived.')),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
                ('annual', models.ForeignKey(blank=True, help_text='The 10-K before a 10-Q: what it already said is not news.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='research.document')),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='research.document')),
                ('previous', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='research.document')),
            ],
        ),
        migrations.CreateModel(
            name='Feed',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.URLField(max_length=1000, unique=True, verbose_name='address')),
                ('title', models.CharField(blank=True, help_text="Left empty, the feed's own is used.", max_length=200)),
                ('etag', models.TextField(blank=True, editable=False)),
                ('last_modified', models.TextField(blank=True, editable=False)),
                ('company', models.ForeignKey(blank=True, help_text='If every entry is about one.', null=True, on_delete=django.db.models.deletion.PROTECT, to='research.company')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='FeedItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64)),
                ('title', models.TextField(blank=True)),
                ('link', models.TextField(blank=True)),
                ('published_at', models.DateTimeField(blank=True, null=True)),
                ('body', models.TextField(blank=True)),
                ('audio', models.TextField(blank=True)),
                ('transcripts', models.JSONField(blank=True, default=list)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('stored', 'Stored'), ('skipped', 'Skipped'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('found_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('feed', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='research.feed')),
            ],
        ),
        migrations.CreateModel(
            name='FigureReading',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reports_results', models.BooleanField()),
                ('quarter', models.PositiveSmallIntegerField(blank=True, help_text='The fiscal quarter reported.', null=True)),
                ('year', models.PositiveSmallIntegerField(blank=True, help_text='The fiscal year reported.', null=True)),
                ('uses_adjusted', models.BooleanField(help_text='It speaks of non-GAAP figures.')),
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='research.document')),
            ],
        ),
        migrations.CreateModel(
            name='FilingCursor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('checked_to', models.DateTimeField()),
                ('company', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='research.company')),
            ],
        ),
        migrations.CreateModel(
            name='Holding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('quantity', models.DecimalField(blank=True, decimal_places=6, help_text='Negative if short; empty to watch.', max_digits=20, null=True)),
                ('added_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('counted_on', models.DateField(default=django.utils.timezone.localdate, editable=False, help_text='A split after this day changes the quantity.')),
                ('company', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
            ],
            options={
                'ordering': ['company__ticker'],
            },
        ),
        migrations.CreateModel(
            name='LastFetch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('service', models.CharField(max_length=20)),
                ('kind', models.CharField(max_length=20)),
                ('subject', models.CharField(max_length=200)),
                ('attempted_at', models.DateTimeField()),
                ('succeeded_at', models.DateTimeField(blank=True, null=True)),
                ('error', models.TextField(blank=True)),
                ('rest_until', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'verbose_name_plural': 'last fetches',
                'constraints': [models.UniqueConstraint(fields=('service', 'kind', 'subject'), name='one_last_fetch')],
            },
        ),
        migrations.CreateModel(
            name='LatestCall',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('quarter', models.CharField(blank=True, help_text='Fiscal, such as 2025Q3.', max_length=6)),
                ('period', models.DateField(blank=True, null=True)),
                ('held_on', models.DateField(blank=True, null=True)),
                ('stored', models.BooleanField(default=False)),
                ('asked_at', models.DateTimeField(blank=True, null=True)),
                ('company', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='research.company')),
            ],
        ),
        migrations.CreateModel(
            name='ManagerReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cik', models.PositiveIntegerField(db_index=True, verbose_name='CIK')),
                ('accession', models.CharField(max_length=20)),
                ('form', models.CharField(max_length=20)),
                ('period', models.DateField()),
                ('accepted_at', models.DateTimeField()),
                ('url', models.URLField(max_length=1000)),
                ('adds_holdings', models.BooleanField(help_text='An amendment that adds to the report, not restates it.')),
                ('positions', models.JSONField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('cik', 'accession'), name='one_manager_report')],
            },
        ),
        migrations.CreateModel(
            name='MarketSnapshot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(db_index=True, max_length=20)),
                ('as_of', models.DateTimeField(db_index=True, help_text='The time that it describes.')),
                ('fetched_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('data', models.JSONField()),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
            ],
        ),
        migrations.CreateModel(
            name='PriceBar',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('date', models.DateField(db_index=True)),
                ('open', models.DecimalField(blank=True, decimal_places=6, max_digits=18, null=True)),
                ('close', models.DecimalField(decimal_places=6, max_digits=18)),
                ('volume', models.BigIntegerField(blank=True, null=True)),
                ('dividend', models.DecimalField(blank=True, decimal_places=6, max_digits=18, null=True)),
                ('split', models.DecimalField(blank=True, decimal_places=6, help_text='New shares for each old one.', max_digits=18, null=True)),
                ('source', models.CharField(max_length=40)),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
            ],
        ),
        migrations.CreateModel(
            name='Reading',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('waiting', 'read by the rules only'), ('read', 'read by a model'), ('given_up', 'a model could not read all of it')], db_index=True, default='waiting', max_length=10)),
                ('sections_read', models.JSONField(blank=True, default=list)),
                ('failures', models.JSONField(blank=True, default=dict, help_text='The failed tries of each section.')),
                ('tried_by', models.TextField(blank=True, help_text='The models that failed. Others start afresh.')),
                ('dropped', models.PositiveIntegerField(default=0, help_text="A model's quotes that were not in the text.")),
                ('error', models.TextField(blank=True)),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='readings', to='research.company')),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='readings', to='research.document')),
            ],
        ),
        migrations.CreateModel(
            name='ReportedFigure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('measure', models.CharField(max_length=30)),
                ('start', models.DateField(help_text='For a balance, the same as the end.')),
                ('end', models.DateField()),
                ('value', models.DecimalField(decimal_places=4, max_digits=22)),
                ('form', models.CharField(max_length=20)),
                ('filed', models.DateField(db_index=True)),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
            ],
        ),
        migrations.CreateModel(
            name='Signal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('type', models.CharField(choices=[('fact', 'Fact'), ('inference', 'Inference'), ('sentiment', 'Sentiment')], max_length=10)),
                ('topic', models.CharField(choices=[('results', 'Results'), ('guidance', 'Guidance'), ('management', 'Management'), ('legal', 'Legal'), ('risk', 'Risk'), ('capital', 'Capital'), ('product', 'Product'), ('deal', 'Deal'), ('insider', 'Insider'), ('ownership', 'Ownership'), ('analyst', 'Analyst'), ('other', 'Other')], max_length=12)),
                ('text', models.TextField()),
                ('quote', models.TextField()),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('confidence', models.FloatField()),
                ('importance', models.FloatField(help_text='From 0 to 1: how much a holder would care.')),
                ('direction', models.SmallIntegerField(default=0, help_text='For a holder: 1 good, -1 bad, 0 neither.')),
                ('material', models.BooleanField(default=False, help_text='Worth a debate by itself.')),
                ('locator', models.CharField(blank=True, help_text='The section, speaker or timestamp.', max_length=200)),
                ('headings', models.CharField(blank=True, help_text="A table row's caption and columns.", max_length=300)),
                ('unit', models.CharField(blank=True, help_text="A table row's unit.", max_length=100)),
                ('reader', models.CharField(help_text="A model's name, `rules`, or `code` if computed.", max_length=100)),
                ('superseded', models.BooleanField(default=False, help_text='A better reader has since read the document.')),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='signals', to='research.company')),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='signals', to='research.document')),
            ],
        ),
        migrations.CreateModel(
            name='Change',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('section', models.CharField(max_length=30)),
                ('heading', models.CharField(blank=True, max_length=200)),
                ('kind', models.CharField(choices=[('added', 'Added'), ('removed', 'Removed'), ('reworded', 'Reworded')], max_length=10)),
                ('redline', models.JSONField(help_text='Pairs of `same`, `added` or `removed`, and the words.')),
                ('weight', models.FloatField(help_text='From 0 to 1: how much a holder would care.')),
                ('note', models.CharField(blank=True, max_length=200)),
                ('was', models.TextField(blank=True, help_text='The sentence that matters most, in the previous report.')),
                ('now', models.TextField(blank=True, help_text='The same sentence in the newer report.')),
                ('start', models.PositiveIntegerField(help_text='In the newer report, unless the sentence was removed.')),
                ('end', models.PositiveIntegerField()),
                ('comparison', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='changes', to='research.comparison')),
                ('signal', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, to='research.signal')),
            ],
            options={
                'ordering': ['-weight', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='StatedFigure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_guidance', models.BooleanField()),
                ('measure', models.CharField(max_length=20)),
                ('basis', models.CharField(blank=True, help_text='Empty for GAAP; `adjusted` or `unclear`.', max_length=10)),
                ('period', models.CharField(help_text='As the document names it: Q2, June quarter, FY2026.', max_length=20)),
                ('low', models.DecimalField(decimal_places=4, help_text='For a result, allows for rounding.', max_digits=20)),
                ('high', models.DecimalField(decimal_places=4, max_digits=20)),
                ('worded', models.CharField(blank=True, help_text='Such as: low to mid single digits.', max_length=60)),
                ('unit', models.CharField(max_length=20)),
                ('quote', models.TextField()),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('reading', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='figures', to='research.figurereading')),
            ],
        ),
        migrations.CreateModel(
            name='SyncedHolding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('holding', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='synced', to='research.holding')),
            ],
        ),
        migrations.CreateModel(
            name='WantedFiling',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('accession', models.CharField(max_length=20)),
                ('form', models.CharField(max_length=20)),
                ('accepted_at', models.DateTimeField()),
                ('period', models.DateField(blank=True, null=True)),
                ('items', models.JSONField(blank=True, default=list)),
                ('stored', models.BooleanField(default=False)),
                ('failures', models.PositiveIntegerField(default=0)),
                ('failed_at', models.DateTimeField(blank=True, null=True)),
                ('error', models.TextField(blank=True)),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='research.company')),
            ],
        ),
        migrations.AddConstraint(
            model_name='comparison',
            constraint=models.UniqueConstraint(condition=models.Q(('superseded', False)), fields=('company', 'document'), name='one_comparison'),
        ),
        migrations.AddConstraint(
            model_name='feeditem',
            constraint=models.UniqueConstraint(fields=('feed', 'key'), name='one_item_a_key'),
        ),
        migrations.AddConstraint(
            model_name='marketsnapshot',
            constraint=models.UniqueConstraint(fields=('company', 'kind', 'as_of'), name='one_snapshot'),
        ),
        migrations.AddConstraint(
            model_name='pricebar',
            constraint=models.UniqueConstraint(fields=('company', 'date'), name='one_bar_a_day'),
        ),
        migrations.AddConstraint(
            model_name='reading',
            constraint=models.UniqueConstraint(fields=('document', 'company'), name='one_reading'),
        ),
        migrations.AddConstraint(
            model_name='reportedfigure',
            constraint=models.UniqueConstraint(fields=('company', 'measure', 'start', 'end', 'filed'), name='one_figure'),
        ),
        migrations.AddIndex(
            model_name='signal',
            index=models.Index(fields=['company', 'document'], name='research_si_company_19737a_idx'),
        ),
        migrations.AddConstraint(
            model_name='wantedfiling',
            constraint=models.UniqueConstraint(fields=('company', 'accession'), name='wanted_once'),
        ),
    ]
