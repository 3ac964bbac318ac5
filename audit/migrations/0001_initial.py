from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Pause',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('paused_at', models.DateTimeField(auto_now_add=True)),
                ('reason', models.CharField(blank=True, max_length=200)),
                ('resumed_at', models.DateTimeField(blank=True, editable=False, null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(db_index=True)),
                ('kind', models.CharField(max_length=40)),
                ('ticker', models.CharField(blank=True, db_index=True, max_length=20)),
                ('debate_id', models.BigIntegerField(blank=True, db_index=True, null=True)),
                ('payload', models.JSONField()),
                ('previous_hash', models.CharField(max_length=64)),
                ('hash', models.CharField(max_length=64)),
            ],
            options={
                'indexes': [models.Index(fields=['kind', 'at'], name='audit_event_kind_ec28c4_idx')],
            },
        ),
        migrations.CreateModel(
            name='LangfuseExchange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField()),
                ('kind', models.CharField(choices=[('send', 'Send generations'), ('total', "Read the day's total")], max_length=10)),
                ('total_usd', models.DecimalField(blank=True, decimal_places=9, max_digits=15, null=True)),
                ('error', models.TextField(blank=True)),
            ],
            options={
                'indexes': [models.Index(fields=['kind', 'at'], name='audit_langf_kind_7bb422_idx')],
            },
        ),
        migrations.CreateModel(
            name='ModelCall',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(db_index=True, max_length=200)),
                ('slot', models.CharField(db_index=True, max_length=20)),
                ('model', models.CharField(blank=True, db_index=True, max_length=200)),
                ('provider', models.CharField(blank=True, max_length=20)),
                ('ticker', models.CharField(blank=True, max_length=20)),
                ('debate_id', models.BigIntegerField(blank=True, db_index=True, null=True)),
                ('backlog', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('reserved', 'Reserved'), ('sent', 'Sent'), ('answered', 'Answered'), ('released', 'Not charged'), ('unknown', 'Outcome unknown, charged in full')], db_index=True, default='reserved', max_length=10)),
                ('day', models.DateField(db_index=True, help_text='The New York day of the reservation.')),
                ('reserved_usd', models.DecimalField(decimal_places=9, default=0, max_digits=15)),
                ('cost_usd', models.DecimalField(decimal_places=9, default=0, help_text='What counts against the cap: the reservation, until the call is settled.', max_digits=15)),
                ('input_tokens', models.PositiveIntegerField(default=0, help_text='Without cache reads and writes.')),
                ('output_tokens', models.PositiveIntegerField(default=0)),
                ('cache_write_tokens', models.PositiveIntegerField(default=0)),
                ('cache_read_tokens', models.PositiveIntegerField(default=0)),
                ('temperature', models.FloatField(blank=True, help_text='As sent; empty if none was.', null=True)),
                ('reserved_at', models.DateTimeField()),
                ('deadline', models.DateTimeField()),
                ('sent_at', models.DateTimeField(blank=True, null=True)),
                ('first_token_at', models.DateTimeField(blank=True, null=True)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('exported_at', models.DateTimeField(blank=True, db_index=True, help_text='When Langfuse accepted it.', null=True)),
                ('process_id', models.PositiveIntegerField(blank=True, help_text='The process that sent it.', null=True)),
                ('monotonic_deadline', models.FloatField(blank=True, help_text='By the clock that is never set, and that stops in sleep.', null=True)),
                ('error', models.TextField(blank=True)),
                ('outage', models.BooleanField(default=False, help_text='The provider was down, slow or rate-limiting.')),
                ('status', models.PositiveSmallIntegerField(blank=True, help_text="A refusal's HTTP status.", null=True)),
                ('request', models.JSONField(blank=True, null=True)),
                ('reply', models.JSONField(blank=True, null=True)),
            ],
            options={
                'indexes': [models.Index(fields=['provider', 'ended_at'], name='audit_model_provide_6c9251_idx')],
                'constraints': [models.UniqueConstraint(condition=models.Q(('state__in', ['reserved', 'sent', 'answered'])), fields=('key',), name='one_live_call_per_key')],
            },
        ),
    ]
