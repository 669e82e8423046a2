"""The folder's LMDB database. It is opened only under the folder's lock, and after a check."""

from collections.abc import Iterator
from contextlib import contextmanager

import lmdb
import lmdb.verify

from passframe.common.errors import SetupError
from passframe.services.matcher.stores.errors import damaged
from passframe.services.matcher.stores.folder.files import DATABASE, NEW_DATABASE, Files
from passframe.services.matcher.stores.folder.state import State
from passframe.services.matcher.stores.store import FORMAT_VERSION

META, FORMAT, STATE = b"meta", b"format", b"state"
_ROOM_BYTES = 2**20  # a commit writes only a few pages
_TABLES = 3  # in format 1
_DAMAGE = (lmdb.CorruptedError, lmdb.InvalidError, lmdb.PageNotFoundError, lmdb.IncompatibleError)


def environment(files: Files, readonly: bool, name: str = DATABASE, lock: bool = False) -> lmdb.Environment:
    """With `lock`, LMDB uses its own lock file."""
    return lmdb.open(
        files.path("" if lock else name),
        map_size=2 * files.size(name) + _ROOM_BYTES,
        subdir=lock,
        readonly=readonly,
        lock=lock,
        mode=0o600,
        create=False,
        max_dbs=_TABLES,
        lib_version=0,
    )


def check_pages(files: Files) -> None:
    """LMDB trusts its pages: a bad one can kill the process, or be written over a good one."""
    try:
        sound = not lmdb.verify.verify(files.path(DATABASE), subdir=False)  # type: ignore[no-untyped-call]
    except (lmdb.verify.VerifyError, FileNotFoundError):
        sound = False
    if not sound:
        raise damaged(DATABASE)


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, lmdb.NotFoundError, lmdb.VersionMismatchError, lmdb.MemoryError) as error:
        raise damaged(DATABASE) from error


def read_meta(files: Files) -> tuple[str, bytes]:
    """The format's number, and the state as that format writes it."""
    check_pages(files)
    with reporting_damage(), environment(files, readonly=True) as database:
        try:
            meta = database.open_db(META, create=False)
        except lmdb.NotFoundError:
            if any(name.endswith(".bin") for name in files.names()[0]):
                raise
            cause = "The folder holds another program's LMDB database."
            raise SetupError("NOT_A_GALLERY", cause, "Choose another folder.") from None
        with database.begin(meta) as transaction:
            return transaction.get(FORMAT, b"").decode("latin-1"), transaction.get(STATE, b"")


def write_state(files: Files, state: State, name: str = DATABASE) -> None:
    with (
        reporting_damage(),
        environment(files, readonly=False, name=name) as database,
        database.begin(write=True) as transaction,
    ):
        meta = database.open_db(META, transaction)
        transaction.put(FORMAT, str(FORMAT_VERSION).encode(), db=meta)
        transaction.put(STATE, state.line(), db=meta)


def install(files: Files, state: State) -> None:
    """Put a new database in place, whole or not at all."""
    files.remove(NEW_DATABASE)
    files.create(NEW_DATABASE)
    write_state(files, state, NEW_DATABASE)
    (files.folder / NEW_DATABASE).replace(files.folder / DATABASE)
    files.sync()
