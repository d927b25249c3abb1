"""The one way in which gitfault writes a file: whole or not at all. Also how it decodes a user's file."""

import errno
import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# These lead to a stream that is already open, which may be a log that the shell appends to.
_OPEN_STREAM = re.compile(r"/dev/(?:stdout|stderr|fd/)|/proc/self/fd/")


@contextmanager
def replacing(file: Path, *, mode: int | None = None, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a stream whose content replaces `file` once the block ends without an error.

    A link is followed, and the file keeps its permissions unless `mode` is given.
    A `durable` file is also whole after a power cut, which costs a wait for the disk.
    """
    if _OPEN_STREAM.match(file.as_posix()) or (file.exists() and not file.is_file()):  # such as a pipe
        with file.open("ab") as stream:
            yield stream
        return
    target = Path(os.path.realpath(file))
    if mode is None and target.exists():
        if not os.access(target, os.W_OK):  # A rename would not ask.
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(file))
        mode = target.stat().st_mode
    temporary = target.with_name(f".gitfault-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            if mode is not None:
                temporary.chmod(mode)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        temporary.replace(target)
    except OSError as error:
        if error.filename in (None, str(temporary)):  # Users do not know the temporary name.
            error.filename, error.filename2 = str(file), None
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def replace_file(file: Path, content: bytes, *, mode: int | None = None, durable: bool = True) -> None:
    with replacing(file, mode=mode, durable=durable) as stream:
        stream.write(content)


def decode_text(content: bytes) -> str:
    """Read UTF-8, or the UTF-16 that PowerShell's `>` writes."""
    return content.decode("utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig", "replace")
