import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('research', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Pool',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('as_of', models.DateTimeField(db_index=True)),
                ('hash', models.CharField(db_index=True, max_length=64)),
                ('text', models.TextField()),
                ('items', models.JSONField()),
                ('gaps', models.JSONField(blank=True, default=list)),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
            ],
        ),
        migrations.CreateModel(
            name='Debate',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(help_text="The company's name and ticker at the time.", max_length=230)),
                ('as_of', models.DateTimeField(db_index=True)),
                ('historical', models.BooleanField(default=False, help_text='Run for another date: kept apart, never pushed.')),
                ('trigger', models.TextField()),
                ('events', models.JSONField(blank=True, default=list, help_text='The fresh material events: key, kind, text.')),
                ('failed_checks', models.JSONField(blank=True, default=list)),
                ('last_told', models.JSONField(blank=True, help_text='What the owner had last been told.', null=True)),
                ('routes', models.JSONField(help_text="Each slot's first-choice model.")),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('deadline', models.DateTimeField()),
                ('closed_at', models.DateTimeField(blank=True, db_index=True, null=True)),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
                ('pool', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='debate.pool')),
            ],
        ),
        migrations.CreateModel(
            name='Thesis',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('company', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
            ],
            options={
                'verbose_name_plural': 'theses',
            },
        ),
        migrations.CreateModel(
            name='Tripwire',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('measure', models.CharField(max_length=30)),
                ('below', models.BooleanField()),
                ('threshold', models.DecimalField(decimal_places=6, max_digits=21)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('removed_at', models.DateTimeField(blank=True, null=True)),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Crossing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('historical', models.BooleanField(default=False)),
                ('began_at', models.DateTimeField()),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('text', models.TextField()),
                ('source', models.CharField(max_length=200)),
                ('origin', models.CharField(blank=True, max_length=100)),
                ('tripwire', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='crossings', to='debate.tripwire')),
            ],
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('strength', models.CharField(max_length=12)),
                ('direction', models.CharField(blank=True, max_length=10)),
                ('veto', models.BooleanField()),
                ('contested_by', models.JSONField(blank=True, default=list)),
                ('passes', models.BooleanField()),
                ('rules', models.JSONField(help_text='The rules that fired, in order.')),
                ('debate', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='debate.debate')),
            ],
        ),
        migrations.CreateModel(
            name='Check',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('as_of', models.DateTimeField(db_index=True)),
                ('historical', models.BooleanField(default=False)),
                ('outcome', models.CharField(choices=[('quiet', 'Quiet'), ('not_checked', 'Not Checked'), ('debated', 'Debated')], max_length=12)),
                ('reason', models.TextField()),
                ('events', models.JSONField(blank=True, default=list)),
                ('gaps', models.JSONField(blank=True, default=list)),
                ('measures', models.JSONField(blank=True, default=dict, help_text='The figures that tripwires can watch.')),
                ('reused', models.BooleanField(default=False, help_text='An earlier look had already opened that debate.')),
                ('company', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='research.company')),
                ('debate', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='checks', to='debate.debate')),
            ],
            options={
                'indexes': [models.Index(fields=['company', 'as_of'], name='debate_chec_company_792cfa_idx')],
            },
        ),
        migrations.CreateModel(
            name='Lookup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('persona', models.CharField(max_length=20)),
                ('query', models.TextField()),
                ('answered_from', models.CharField(help_text='pool, documents or live', max_length=10)),
                ('items', models.JSONField(blank=True, default=list)),
                ('debate', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='lookups', to='debate.debate')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(fields=('debate', 'persona', 'query'), name='one_lookup')],
            },
        ),
        migrations.CreateModel(
            name='Opinion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('persona', models.CharField(max_length=20)),
                ('model', models.CharField(blank=True, db_index=True, max_length=100)),
                ('answer', models.JSONField(blank=True, help_text='As given, before the claim check.', null=True)),
                ('claims', models.JSONField(blank=True, default=list, help_text='As checked, the struck ones included.')),
                ('stance', models.CharField(blank=True, db_index=True, max_length=10)),
                ('conviction', models.CharField(blank=True, db_index=True, max_length=10)),
                ('veto', models.BooleanField(default=False)),
                ('would_change_mind', models.TextField(blank=True)),
                ('abstention', models.TextField(blank=True, help_text='Why this is no vote; empty for a valid opinion.')),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('debate', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='opinions', to='debate.debate')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('debate', 'persona'), name='one_opinion_each')],
            },
        ),
        migrations.AddIndex(
            model_name='debate',
            index=models.Index(fields=['company', 'as_of'], name='debate_deba_company_5a616a_idx'),
        ),
    ]
