"""The commands, as Typer functions. Each reads its options, calls the API and passes the result to a writer."""
