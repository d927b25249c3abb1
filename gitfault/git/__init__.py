"""The only code that talks to git: refs, commits, objects, the working tree and config."""
