"""Reading a page as its user would."""

import html
import re


def visible_text(page):
    bare = re.sub(r"(?s)<head>.*?</head>|<[^>]+>", " ", page)
    return re.sub(r" (?=[,.:;)])", "", " ".join(html.unescape(bare).split()))


def addresses(page):
    found = re.findall(r'\b(?:href|src|action|hx-post|data-document)="([^"#][^"]*)"', page)
    return [html.unescape(address) for address in found]
