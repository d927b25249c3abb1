"""`python -m gitfault` is `git fault`. The hook starts it so where PATH lacks the tool."""

from gitfault.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
