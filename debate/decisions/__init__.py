"""Pure decisions over frozen types: no database, no clock, no network."""
