import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('debate', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Briefing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('outcome', models.CharField(choices=[('briefed', 'Briefed'), ('quiet', 'Quiet'), ('held_back', 'Held Back'), ('unjudged', 'Unjudged'), ('not_checked', 'Not Checked')], max_length=12)),
                ('reason', models.TextField()),
                ('text', models.TextField()),
                ('content', models.JSONField(help_text='The same briefing, in parts.')),
                ('cost_usd', models.DecimalField(decimal_places=6, max_digits=12)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('debate', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='debate.debate')),
            ],
        ),
        migrations.CreateModel(
            name='Judgement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('run', models.PositiveSmallIntegerField()),
                ('model', models.CharField(blank=True, max_length=100)),
                ('supported', models.FloatField(blank=True, null=True)),
                ('balanced', models.FloatField(blank=True, null=True)),
                ('worth_attention', models.FloatField(blank=True, null=True)),
                ('problems', models.JSONField(blank=True, default=list)),
                ('error', models.TextField(blank=True)),
                ('briefing', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='judgements', to='briefings.briefing')),
            ],
            options={
                'ordering': ['briefing_id', 'run'],
                'constraints': [models.UniqueConstraint(fields=('briefing', 'run'), name='one_judgement_a_run')],
            },
        ),
    ]
