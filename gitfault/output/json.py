"""The envelope of every JSON result."""

import json
from collections.abc import Mapping

VERSION = 1


def document(fields: Mapping[str, object]) -> str:
    """Return a versioned object in pure ASCII, so that any encoding and any path survive."""
    # With `indent`, Python leaves its C encoder, and takes five times as long.
    return json.dumps({"version": VERSION, **fields}, allow_nan=False) + "\n"
