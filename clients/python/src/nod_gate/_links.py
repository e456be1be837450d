"""The symbolic links that a shell line may go through. nod itself never sees the disk."""

import glob
import itertools
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from string import Template

MAX_LINKS = 256  # The API's limit.
MAX_PATHS = 20_000
MAX_FOLDERS = 16
MAX_BUILT_WORDS = 2000
MAX_APPENDED = 8
MAX_PATH_CHARS = 4096
MAX_BRACES = 16  # More are data, such as JSON.

SIGNS = re.compile(r"[\s\"'`;&|<>()=]+")
SEPARATORS = re.compile(r"[\s\"'`;&|<>()]+")
VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def links_in(command: str, workspace: str, cwd: str) -> dict[str, str] | None:
    """Return the real path of each word that is behind a link, or None if there are too many to check."""
    root, command = Path(workspace), command.replace("\0", " ")
    whole, parts = _shell_words(command), SIGNS.split(command)
    words = [word for word in whole + parts if word and not word.startswith(("/dev/", "/proc/"))]
    built = _built_from_variables(whole + _words_inside(whole))
    if built is None:
        return None
    folders = {root / cwd}
    for before, word in itertools.pairwise(words):
        for name in built.get(word, [word]):
            if before in ("cd", "pushd", "-C") and len(folders) <= MAX_FOLDERS:
                entered = {Path(os.path.normpath(folder / name)) for folder in folders if os.path.isdir(folder / name)}
                folders |= {folder for folder in entered if name != ".." or folder.is_relative_to(root)}
    patterns = {word for word in set(words) if _has_bare_wildcard(word, command)}.union(*built.values())
    names = patterns.union(words)
    found = (path for folder in folders for name in names for path in _paths(folder, name, name in patterns))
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


def _shell_words(command: str) -> list[str]:
    """Split a line as a shell would, or at every separator where that fails."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:  # A quote is not closed, as in a here-document.
        return [word for word in SEPARATORS.split(command.replace('"', "")) if word]


def _words_inside(words: list[str]) -> list[str]:
    """Return the words of the quoted ones that may be lines themselves, as after sh -c."""
    lines = [word for word in words if not word.partition("=")[0].isidentifier() or ";" in word or "(" in word]
    return [part for line in lines if SEPARATORS.search(line) for part in SEPARATORS.split(line) if part]


def _built_from_variables(words: list[str]) -> dict[str, set[str]] | None:
    """Return what each word may become with the values that the line gives its variables, or None if too much."""
    values: dict[str, set[str]] = {}
    plain: dict[str, set[str]] = {}  # Those of the values that no append has made.
    built: dict[str, set[str]] = {}
    loop_variable, count = "", 0
    for at, word in enumerate(words):
        spellings = set(itertools.islice(_substituted(word, values), MAX_BUILT_WORDS + 1))
        if spellings != {word}:
            built.setdefault(word, set()).update(part for text in spellings for part in [text, *text.split()])
            count += len(spellings)
        if count > MAX_BUILT_WORDS or any(len(text) > len(word) + MAX_PATH_CHARS for text in spellings):
            return None
        name, equals, _ = word.partition("=")
        if word == "do":
            loop_variable = ""
        elif word == "in" and at >= 2 and words[at - 2] == "for":
            loop_variable = words[at - 1]
        elif loop_variable and word != ";":
            plain.setdefault(loop_variable, set()).update(spellings)
            values.setdefault(loop_variable, set()).update(spellings)
        elif equals and name.isidentifier():
            given = {text.partition("=")[2] for text in spellings}
            if name in {bare or braced for bare, braced in VARIABLE.findall(word)}:  # Or each append would double them.
                kept = max(MAX_APPENDED, len(plain.get(name, set())))
                values[name] = plain.get(name, set()) | set(sorted(given, key=len)[-kept:])
            else:
                plain.setdefault(name, set()).update(given)
                values.setdefault(name, set()).update(given)
    return built


def _substituted(word: str, values: dict[str, set[str]]) -> Iterator[str]:
    names = sorted({bare or braced for bare, braced in VARIABLE.findall(word)} & values.keys())
    for picked in itertools.product(*(values[name] for name in names)):
        yield Template(word).safe_substitute(dict(zip(names, picked, strict=True))) if names else word


def _has_bare_wildcard(word: str, command: str) -> bool:
    """Tell a word that the shell expands from one that is quoted whole, as find's patterns are."""
    if not any(sign in word for sign in "*?[{"):
        return False
    quoted = command.count(f"'{word}'") + command.count(f'"{word}"')
    return quoted == 0 or quoted < command.count(word)


def _paths(folder: Path, word: str, expands: bool) -> Iterator[Path]:
    yield folder / word
    if expands and (braces := BRACES.search(word)) and word.count("{") <= MAX_BRACES:
        for part in braces[1].split(","):
            yield from _paths(folder, word[: braces.start()] + part + word[braces.end() :], expands)
    elif expands:
        for pattern in {word, word.rpartition("/")[0]}:  # A file that is yet to be made matches nothing.
            yield from (folder / name for name in glob.iglob(pattern, root_dir=folder))
