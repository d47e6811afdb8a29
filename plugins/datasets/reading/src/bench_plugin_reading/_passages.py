"""What the benchmarks that answer from several passages share."""

from __future__ import annotations

from collections.abc import Iterable

FROM_PASSAGES = (
    "{{context}}\n\nQuestion: {{question}}\n\n"
    "Use the passages above. Reply with the answer alone, in as few words as will do."
)


def titled(passages: Iterable[tuple[str | None, str]]) -> str:
    """Join `(title, text)` pairs into one context."""
    blocks = (f"{title}\n{text}" if title else text for title, text in passages)
    return "\n\n".join(block.strip() for block in blocks if block.strip())


def distinct(answers: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, answers))))
