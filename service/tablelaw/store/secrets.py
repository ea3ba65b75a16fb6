"""The store's own key. A plain digest of a few values would give them away to whoever guessed."""

import hashlib
from secrets import token_hex

from sqlalchemy import Connection, select

from tablelaw.findings.history import Digest
from tablelaw.findings.identity import RowKey
from tablelaw.store.inserts import insert_if_absent
from tablelaw.store.tables import secrets
from tablelaw.store.types import to_json

_SECRET = select(secrets.c.secret)


def digest_of(connection: Connection, *, create: bool = False) -> Digest:
    """A store without a key has digested nothing yet. Whoever writes must `create` one."""
    secret = connection.scalar(_SECRET)
    if secret is None and create:
        insert_if_absent(connection, secrets, name="fingerprints", secret=token_hex(32))
        secret = connection.scalar(_SECRET)
    return Digest() if secret is None else Digest(bytes.fromhex(secret))


def sealed(digest: Digest, row_key: RowKey, fingerprint: str) -> str:
    """The stored fingerprint of a row that is known by its name."""
    return keyed(digest, f"{to_json(row_key)}{fingerprint}", 16)


def keyed(digest: Digest, text: str, size_bytes: int) -> str:
    return hashlib.blake2b(text.encode(), key=digest.key, digest_size=size_bytes).hexdigest()
