"""The public functions: a module for each command, or for a few related ones. `gitfault` itself exports them."""
