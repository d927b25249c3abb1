"""Keeps what was learnt from reading source files, so that the next search reads only what has changed."""

import json
from collections.abc import Callable
from typing import Any

from gitfault.storage.cache import Cache, Entry, fingerprint

_KIND, _NAME = "unfixed-comparisons", "latest"


class Memo:
    """Values come back as JSON gives them, whether they were stored or not. Without a cache, nothing is kept."""

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache
        entry = cache.read(_KIND, _NAME) if cache else None
        self._stored: dict[str, Any] = entry.values if entry else {}
        self._used: dict[str, Any] = {}

    def value(self, key: object, compute: Callable[..., object], *arguments: object) -> Any:
        """The key must hold all that the value depends on."""
        name = fingerprint(key)
        if name not in self._used:
            self._used[name] = (
                self._stored[name] if name in self._stored else json.loads(json.dumps(compute(*arguments)))
            )
        return self._used[name]

    def save(self) -> None:
        """Keep only what this search used."""
        if self._cache and self._used.keys() != self._stored.keys():
            self._cache.write(_KIND, _NAME, Entry(self._used))
