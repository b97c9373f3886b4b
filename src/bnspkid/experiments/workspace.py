"""A recipe's output folder, which knows what each of its files was made from."""

from dataclasses import dataclass
from pathlib import Path

from bnspkid.storage.atomic import write_atomically
from bnspkid.storage.digests import digest, file_digest


@dataclass(frozen=True)
class Product:
    """A file or folder below `out`, and its key as the runner makes them, or None if it has none.

    Unlike the cache, the folder is the user's to keep, so it is never trimmed.
    """

    out: Path
    path: Path
    key: str | None

    @property
    def fresh(self) -> bool:
        """Tell whether it was finished from these very inputs, and has not changed since."""
        known = self.key is not None and self.path.exists() and self._stamp.is_file()
        return known and self._stamp.read_text("utf-8") == self._seal()

    def finish(self) -> None:
        write_atomically(self._stamp, self._seal())

    @property
    def _stamp(self) -> Path:
        return self.out / ".made" / digest(self.path.relative_to(self.out).as_posix())

    def _seal(self) -> str:
        return digest(self.key, file_digest(self.path))
