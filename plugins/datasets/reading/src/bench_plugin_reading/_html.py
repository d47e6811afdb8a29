"""The words of an HTML article, a paragraph at a time."""

from __future__ import annotations

from html.parser import HTMLParser

_BLOCKS = frozenset("p div hr h1 h2 h3 h4 h5 h6 li tr blockquote pre table".split())  # noqa: SIM905
_UNSEEN = frozenset({"script", "style", "title"})


class _Paragraphs(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[list[str]] = [[]]
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)
        self._hidden = tag in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag in _BLOCKS:
            self.paragraphs.append([])
        elif tag in ("br", "td"):
            self.paragraphs[-1].append(" ")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.paragraphs[-1].append(data)


def plain_text(html: str) -> str:
    parser = _Paragraphs()
    parser.feed(html)
    parser.close()
    texts = (" ".join("".join(pieces).split()) for pieces in parser.paragraphs)
    return "\n\n".join(filter(None, texts))
