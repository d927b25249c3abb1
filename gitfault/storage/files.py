"""The one way in which gitfault writes a file: whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(file: Path, *, mode: int | None = None) -> Iterator[BinaryIO]:
    """Yield a stream whose content replaces `file` once the block ends without an error.

    A link is followed, and the file keeps its permissions unless `mode` is given.
    """
    if file.exists() and not file.is_file():  # A pipe or a device, such as /dev/stdout, can't be replaced.
        with file.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(file))
    temporary = target.with_name(f".gitfault-{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as stream:
            yield stream
        if mode is not None or target.exists():
            temporary.chmod(target.stat().st_mode if mode is None else mode)
        temporary.replace(target)
    except OSError as error:
        error.filename, error.filename2 = str(file), None  # Users do not know the temporary name.
        raise
    finally:
        temporary.unlink(missing_ok=True)


def replace_file(file: Path, content: bytes, *, mode: int | None = None) -> None:
    with replacing(file, mode=mode) as stream:
        stream.write(content)
