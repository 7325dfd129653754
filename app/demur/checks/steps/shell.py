"""Splitting a command line into the programs that it runs. Nothing here executes anything."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py")
SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ash"))

_QUOTED = r"""'[^']*'?|"(?:[^"\\]|\\.)*+"?"""
_TOKEN = re.compile(
    rf"""(?P<comment>\#[^\n]*)
    |(?P<heredoc>(?<!<)<<-?[ \t]*['"\\]?(?P<end>[A-Za-z_]\w*)['"]?)
    |(?P<placeholder><[A-Za-z][\w./: -]{{0,60}}(?<!\ )>)
    |(?P<redirect>&?\d?[<>]{{1,3}}&?[ \t]*[^\s;&|()<>'"]*)
    |(?P<joint>&&|\|\||[;|&\n])
    |(?P<word>(?:{_QUOTED}|\\[^\n]|[^\s;&|()<>'"\\])++)
    |\\\n""",
    re.VERBOSE | re.DOTALL,
)
_QUOTES = re.compile(_QUOTED, re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_DURATION = re.compile(r"\.?\d[\d.]*[smh]?")
_WRAPPERS = frozenset(
    "sudo env time timeout nice nohup stdbuf xvfb-run xargs exec npx bunx pnpx uvx cross-env "
    "if then else elif do while ! { $".split()
)
_WRAPPING_PAIRS = frozenset(
    [(tool, "run") for tool in "uv poetry pipenv pdm hatch rye pixi pipx conda mamba".split()]
    + [(tool, verb) for tool in ("npm", "pnpm", "yarn", "bundle") for verb in ("exec", "dlx")]
    + [("coverage", "run"), ("micromamba", "run")]
)
_TAKES_A_VALUE = frozenset(
    "-n --name -u --user -p --package --prefix --with --python --extra --group --project "
    "--directory -k -s --signal -W -X --source".split()
)
_CONTAINERS = frozenset(("docker", "docker-compose", "podman", "kubectl"))
_CONTAINER_OPTIONS = _TAKES_A_VALUE | set("-v --volume -w --workdir -e --env --network".split())
# Options of build tools whose value is a path or a module, not a task.
_NAMES_A_PLACE = frozenset("-C --prefix --cwd --dir --workspace --filter -pl --projects".split())
_DEEPEST = 3
_MOST_WRAPPERS = 12


@dataclass(frozen=True)
class Command:
    """One program and its arguments, wrappers taken off: `python -m pytest` is `pytest`."""

    path: str
    arguments: tuple[str, ...] = ()
    # What joins it to the command before: `&&`, `||`, `|`, `;` or nothing.
    joint: str = ""
    wrappers: tuple[str, ...] = ()
    placeholder: str | None = None

    @property
    def program(self) -> str:
        return base_name(self.path)

    @property
    def operands(self) -> list[str]:
        return operands(self.arguments)


def operands(arguments: Sequence[str]) -> list[str]:
    return [
        word
        for before, word in pairwise(("", *arguments))
        if not word.startswith(("-", "+")) and before not in _NAMES_A_PLACE
    ]


def base_name(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".exe")


def split_commands(line: str, depth: int = 0) -> list[Command]:
    return [
        command
        for joint, words, placeholder in _segments(line)
        for command in unwrap(words, joint, placeholder, depth)
    ]


def _segments(line: str) -> Iterator[tuple[str, list[str], str | None]]:
    words: list[str] = []
    joint, placeholder, heredoc, at = "", None, None, 0
    while token := _TOKEN.search(line, at):
        at = token.end()
        if token["word"]:
            words.append(_QUOTES.sub(lambda quoted: quoted[0][1:-1], token["word"]))
        elif token["heredoc"]:
            heredoc = token["end"]
        elif token["placeholder"]:
            placeholder = placeholder or token[0]
        elif token["joint"]:
            if words or placeholder:
                yield joint, words or [placeholder or ""], placeholder
                joint, words, placeholder = token[0].strip() or ";", [], None
            if heredoc and token[0] == "\n":
                at, heredoc = _past_heredoc(line, at, heredoc), None
    if words or placeholder:
        yield joint, words or [placeholder or ""], placeholder


def _past_heredoc(line: str, at: int, end: str) -> int:
    """What a here-document holds is a file's text, not commands."""
    while (stop := line.find("\n", at)) >= 0:
        if line[at:stop].strip() == end:
            return stop + 1
        at = stop + 1
    return len(line)


def unwrap(
    words: Sequence[str], joint: str = "", placeholder: str | None = None, depth: int = 0
) -> list[Command]:
    wrappers: list[str] = []
    words = _past_options(words)
    while words and len(wrappers) < _MOST_WRAPPERS and (inner := _wrapped(words)):
        wrappers.append(base_name(words[0]))
        words = inner
    if not words:
        return []
    if base_name(words[0]) in SHELLS and len(words) > 2 and depth < _DEEPEST:
        flags = [at for at, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]{0,4}c", word)]
        if flags:
            return split_commands(words[flags[0] + 1], depth + 1)
    return [Command(words[0], tuple(words[1:]), joint, tuple(wrappers), placeholder)]


def _wrapped(words: Sequence[str]) -> Sequence[str]:
    program, rest = base_name(words[0]), words[1:]
    if program in _WRAPPERS:
        return _past_options(rest)
    if rest and (program, rest[0]) in _WRAPPING_PAIRS:
        return _past_options(rest[1:])
    if program in _CONTAINERS and (verbs := [v for v in rest[:2] if v in ("exec", "run")]):
        container_on = _past_options(rest[rest.index(verbs[0]) + 1 :], _CONTAINER_OPTIONS)
        return _past_options(container_on[1:])
    if PYTHON.fullmatch(program) and "-m" in rest[:5]:
        before = rest[: rest.index("-m")]
        return () if _past_options(before) else rest[len(before) + 1 :]
    return ()


def _past_options(words: Sequence[str], valued: frozenset[str] = _TAKES_A_VALUE) -> Sequence[str]:
    at = 0
    while at < len(words):
        word = words[at]
        if not (word.startswith("-") or _ASSIGNMENT.match(word) or _DURATION.fullmatch(word)):
            break
        at += 2 if word in valued else 1
    return words[at:]
