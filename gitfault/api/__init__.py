"""The only place that wires the stages together. `gitfault` itself exports the functions that are meant for users."""
