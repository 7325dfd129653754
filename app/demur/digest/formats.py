"""A digest as Markdown, and as the plain text of a message. `address` is where demur is found."""

import re

from demur.digest.contents import Digest

# Users' words must not become markup. None starts a line, so `#` and `-` are safe.
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$@]")


def as_markdown(digest: Digest, address: str) -> str:
    blocks = [f"# {_escaped(digest.title)}", f"{_escaped(digest.scope)}."]
    for section in digest.sections:
        entries = (
            f"- **[{_escaped(each.title)}]({address}{each.link})** — {_escaped(each.text)}"
            for each in section.entries
        )
        blocks += [f"## {section.heading}", "\n".join(entries) or section.if_empty]
    return "\n\n".join(blocks) + "\n"


def as_text(digest: Digest, address: str) -> str:
    blocks = [f"{digest.scope}."]
    for section in digest.sections:
        entries = [f"• {each.title} — {each.text} {address}{each.link}" for each in section.entries]
        blocks.append("\n".join([f"{section.heading}:", *(entries or [section.if_empty])]))
    return "\n\n".join(blocks)


def _escaped(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable.split()))
