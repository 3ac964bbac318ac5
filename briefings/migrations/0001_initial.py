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
            name='Evaluation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('routes', models.JSONField(help_text="Each slot's first-choice model.")),
                ('answered_by', models.JSONField(blank=True, default=list, help_text='The models that did answer.')),
                ('planned', models.PositiveSmallIntegerField(help_text='How many scenarios were to be run.')),
                ('stopped', models.TextField(blank=True, help_text='Why it ended early, if it did.')),
                ('failures', models.JSONField(blank=True, default=list)),
                ('contestants', models.JSONField(blank=True, default=list, help_text="The owner's configuration first.")),
                ('judge', models.JSONField(help_text='How the judge did on ready-made briefings.')),
                ('cost_usd', models.DecimalField(decimal_places=6, help_text='Of all its answers.', max_digits=12)),
                ('spent_usd', models.DecimalField(decimal_places=6, help_text='Of those not stored before.', max_digits=12)),
                ('scenarios', models.JSONField(blank=True, default=list)),
            ],
        ),
        migrations.CreateModel(
            name='Notice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('morning', 'morning status'), ('red_flag', 'Red Flag'), ('test', 'Test')], max_length=10)),
                ('key', models.CharField(help_text='What makes it go out only once.', max_length=100, unique=True)),
                ('title', models.TextField()),
                ('body', models.TextField()),
                ('path', models.CharField(help_text='The page that a tap opens.', max_length=100)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Baseline',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('strength', models.CharField(max_length=12)),
                ('direction', models.CharField(blank=True, max_length=10)),
                ('debate', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='debate.debate')),
            ],
        ),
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
            name='Feedback',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rating', models.CharField(choices=[('useful', 'Useful'), ('noise', 'Noise')], max_length=10)),
                ('given_at', models.DateTimeField(auto_now=True)),
                ('briefing', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='briefings.briefing')),
            ],
            options={
                'verbose_name_plural': 'feedback',
            },
        ),
        migrations.CreateModel(
            name='Note',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('author', models.CharField(max_length=150)),
                ('text', models.TextField(max_length=5000)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('debate', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='notes', to='debate.debate')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Judgement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('hearing', models.PositiveSmallIntegerField(default=0, help_text='How often the judge had been asked in vain before.')),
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
                'ordering': ['briefing_id', 'hearing', 'run'],
                'constraints': [models.UniqueConstraint(fields=('briefing', 'hearing', 'run'), name='one_judgement_a_run')],
            },
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('channel', models.CharField(max_length=10)),
                ('recipient', models.CharField(help_text="A device's number, or a URL's fingerprint.", max_length=64)),
                ('label', models.CharField(help_text='What the owner calls that recipient.', max_length=255)),
                ('state', models.CharField(choices=[('pending', 'Pending'), ('sent', 'Sent'), ('failed', 'Failed'), ('expired', 'Expired')], default='pending', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('error', models.TextField(blank=True, help_text='Why the latest attempt failed.')),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(help_text='When it is next tried.')),
                ('expires_at', models.DateTimeField()),
                ('sent_at', models.DateTimeField(blank=True, null=True)),
                ('briefing', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='deliveries', to='briefings.briefing')),
                ('notice', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='deliveries', to='briefings.notice')),
            ],
            options={
                'verbose_name_plural': 'deliveries',
                'indexes': [models.Index(fields=['state', 'due_at'], name='briefings_d_state_f56e93_idx')],
                'constraints': [models.UniqueConstraint(fields=('briefing', 'channel', 'recipient'), name='one_push_a_briefing'), models.UniqueConstraint(fields=('notice', 'channel', 'recipient'), name='one_push_a_notice'), models.CheckConstraint(condition=models.Q(('briefing', None), ('notice', None), _connector='XOR'), name='a_briefing_or_a_notice')],
            },
        ),
    ]
