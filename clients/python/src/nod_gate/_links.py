"""The symbolic links that a shell line may go through. nod itself never sees the disk."""

import glob
import itertools
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

MAX_LINKS = 256  # The API's limit.
MAX_PATHS = 5000
MAX_FOLDERS = 16


def links_in(command: str, workspace: str, cwd: str) -> dict[str, str] | None:
    """Return the real path of each word that is behind a link, or None if there are too many to check."""
    root, words = Path(workspace), _words(command)
    folders = [root / cwd]
    for before, word in itertools.pairwise(words):
        if before in ("cd", "pushd", "-C") and len(folders) <= MAX_FOLDERS:
            folders.append(folders[-1] / word)
    found = itertools.chain.from_iterable(_paths(folder, word) for folder in folders for word in set(words))
    paths = list(itertools.islice(found, MAX_PATHS + 1))
    if len(folders) > MAX_FOLDERS or len(paths) > MAX_PATHS:
        return None

    links, real_root = {}, os.path.realpath(root)
    for path in paths:
        real = Path(os.path.realpath(path))
        if real.is_relative_to(real_root):  # The workspace may itself lie behind a link.
            real = root / real.relative_to(real_root)
        if os.path.normpath(path) != str(real):
            links[os.path.normpath(path)] = str(real)
    return links if len(links) <= MAX_LINKS else None


def _paths(folder: Path, word: str) -> Iterator[Path]:
    """Yield what a word matches, and the folder in which it would be made."""
    for pattern in {word, word.rpartition("/")[0]} - {""}:
        for name in glob.iglob(pattern, root_dir=folder):
            yield folder / name


def _words(command: str) -> list[str]:
    """Split a line as a shell would, and also at every sign, for the words inside quotes and options."""
    loose = command.translate(str.maketrans("\"'`;&|<>()=\0", " " * 12)).split()
    try:
        quoted = [word for word in shlex.split(command) if " " in word and "\0" not in word]
    except ValueError:
        quoted = []
    return [word for word in loose + quoted if not word.startswith(("/dev/", "/proc/"))]
