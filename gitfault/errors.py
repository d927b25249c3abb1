"""The errors that a user can act on. Any other exception is a fault of gitfault's own."""


class GitfaultError(Exception):
    """The message names the cause, and the hint says what to do next."""

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.hint = hint

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process sends its error pickled. The default would call `__init__` without the hint."""
        return _blank_error, (type(self), str(self)), vars(self)


class UsageError(GitfaultError):
    """An option or argument is wrong or ambiguous."""


class AmbiguousError(UsageError):
    """A name fits several things. Each of `choices` can be given in its place."""

    def __init__(self, message: str, choices: list[str], *, hint: str) -> None:
        super().__init__(message, hint=hint)
        self.choices = choices


class InputError(GitfaultError):
    """The repository, a revision or an input file can't be used."""


def _blank_error(kind: type[GitfaultError], message: str) -> GitfaultError:
    return kind.__new__(kind, message)
