"""The stages of a tick: the trigger, the round, the chord, and recovery after a crash."""
