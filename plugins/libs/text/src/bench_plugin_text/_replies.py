"""Describing a reply in a verdict."""

from __future__ import annotations

from bench.plugin import Response


def excerpt(text: str, limit: int = 200) -> str:
    """Return the start of a text, short enough to keep with every verdict."""
    text = text.strip()
    return text if len(text) <= limit else text[: limit - 1] + "…"


def never_answered(reply: Response) -> bool:
    """Say whether the model stopped before it began to answer, rather than chose to say nothing."""
    said_nothing = not (reply.text.strip() or reply.tool_calls or reply.refusal)
    return said_nothing and bool(reply.truncated or reply.reasoning)


def why_empty(reply: Response) -> str:
    """Return the reason to record for a reply that has no text."""
    if reply.refusal:
        return "the model refused"
    if reply.tool_calls:
        return "the reply is a tool call, with no text"
    if reply.truncated:
        return "the reply was cut off before any answer"
    if reply.reasoning:
        return "the reply holds only reasoning"
    return "the reply is empty"
