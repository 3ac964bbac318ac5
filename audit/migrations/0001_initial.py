from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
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
    ]
