from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('debate', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Tick',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(unique=True)),
                ('historical', models.BooleanField(default=False, help_text='Run for another date, and kept apart.')),
                ('open', models.BooleanField(help_text='Whether debates could start.')),
                ('reason', models.TextField()),
                ('tickers', models.JSONField(blank=True, default=list, help_text='To check, and to debate if need be.')),
                ('deferred', models.JSONField(blank=True, default=dict, help_text='To check but not debate, and why.')),
                ('boost', models.BooleanField(default=False, help_text='Opened by fresh news, outside the windows.')),
                ('progressed_at', models.DateTimeField(blank=True, help_text="The round's last sign of life.", null=True)),
                ('finished_at', models.DateTimeField(blank=True, db_index=True, null=True)),
                ('last_window_start', models.DateTimeField(blank=True, null=True)),
                ('last_window_end', models.DateTimeField(blank=True, null=True)),
                ('checks', models.ManyToManyField(blank=True, related_name='ticks', to='debate.check')),
            ],
        ),
    ]
