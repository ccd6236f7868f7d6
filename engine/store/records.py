"""Digests, and cache files that are either whole or treated as absent."""

import hashlib
import os
import pickle
import stat
import zlib
from pathlib import Path
from typing import Any

Signature = tuple[int, int, int, int]


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest(*parts: object) -> str:
    """A digest of values whose `repr` is the same in every process (so: no sets)."""
    return digest_bytes(repr(parts).encode())


def save(path: Path, value: object) -> None:
    payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # Never through a link, nor into a copy's hard-linked file.
    # No rename is needed: a write that is cut short fails the checksum.
    path.write_bytes(_checksum(payload) + payload)


def load(path: Path) -> Any:
    """The saved value, or None if it is missing, damaged or from an incompatible version."""
    try:
        content = memoryview(path.read_bytes())
        return pickle.loads(content[4:]) if content[:4] == _checksum(content[4:]) else None
    except (OSError, pickle.UnpicklingError, EOFError, ImportError, AttributeError, TypeError):
        return None


def file_signature(path: str, *, regular_file: bool = False) -> Signature | None:
    """Change time and inode reveal an edit that keeps the size and the modification time."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode) and (regular_file or not stat.S_ISDIR(status.st_mode)):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _checksum(payload: bytes | memoryview) -> bytes:
    return zlib.crc32(payload).to_bytes(4, "big")
