"""Putting one attempt before the judge, in each of the three modes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import TypeAlias, TypeVar

from attrs import frozen

from bench.plugin import Attempt, Message, Params, Request, SampleError, Score, as_text
from bench_plugin_judge import _prompts
from bench_plugin_judge._verdicts import read_correctness, read_preference, read_rating
from bench_plugin_text import why_empty

T = TypeVar("T")
Evidence: TypeAlias = Mapping[str, Sequence[str]]

_ASKS = 3


@frozen
class Hearing:
    attempt: Attempt
    rubric: str | None
    params: Params

    async def equivalence(self, evidence: Evidence) -> Score:
        reply = self._reply(self._last)
        if not reply:
            return self._unanswered(False)
        texts = [*self._conversation(self._last), *_headed(evidence), ("reply", reply)]
        correct, grounds = await self._ask(_prompts.EQUIVALENCE, texts, read_correctness)
        verdict = "correct" if correct else "incorrect"
        return Score(correct, grounds, verdict, metrics={"judge_score": float(correct)})

    async def rating(self, evidence: Sequence[Evidence], lowest: int, highest: int) -> Score:
        turns = [await self._rate(*item, lowest, highest) for item in enumerate(evidence)]
        ratings = [rating for rating, _ in turns]
        mean = fmean(ratings)
        metrics = {"judge_score": (mean - lowest) / (highest - lowest)}
        no_answer = not all(map(self._reply, range(len(turns))))
        if len(turns) == 1:
            return Score(mean, turns[0][1], mean, no_answer, metrics)
        metrics |= {f"turn_{number}": rating for number, rating in enumerate(ratings, 1)}
        reason = "\n\n".join(f"Turn {number}: {why}" for number, (_, why) in enumerate(turns, 1))
        return Score(mean, reason, ratings, no_answer, metrics)

    async def pairwise(self, opponent: str) -> Score:
        reply, opponent = self._reply(self._last), opponent.strip()
        if not reply:
            return self._unanswered(0.0)
        if reply == opponent:
            reason = "the reply is the same as its opponent"
            return Score(0.5, reason, ["tie", "tie"], metrics={"judge_score": 0.5})
        outcomes, reasons = [], []
        for side, (a, b) in {"A": (reply, opponent), "B": (opponent, reply)}.items():
            texts = [*self._conversation(self._last), ("reply A", a), ("reply B", b)]
            winner, grounds = await self._ask(_prompts.PAIRWISE, texts, read_preference)
            outcomes.append({side: "win", "tie": "tie"}.get(winner, "loss"))
            reasons.append(f"Shown as {side}: {grounds}")
        share = fmean({"win": 1.0, "tie": 0.5, "loss": 0.0}[outcome] for outcome in outcomes)
        metrics = {"judge_score": share, "order_agreement": float(outcomes[0] == outcomes[1])}
        return Score(share, "\n\n".join(reasons), outcomes, metrics=metrics)

    async def _rate(
        self, turn: int, evidence: Evidence, lowest: int, highest: int
    ) -> tuple[float, str]:
        reply = self._reply(turn)
        if not reply:
            return float(lowest), why_empty(self.attempt.replies[turn])
        texts = [*self._conversation(turn), *_headed(evidence), ("reply", reply)]
        brief = _prompts.rating(lowest, highest)
        return await self._ask(brief, texts, lambda text: read_rating(text, lowest, highest))

    async def _ask(
        self,
        brief: _prompts.Brief,
        texts: Sequence[tuple[str, str]],
        read: Callable[[str], T | None],
    ) -> tuple[T, str]:
        """Return the verdict, and all that the judge said on the way to it."""
        if self.attempt.judge is None:
            raise SampleError("there is no judge. Name one with --judge BACKEND:NAME.")
        messages, said = _prompts.opening(brief, self.rubric, texts), []
        for _ in range(_ASKS):
            answer = await self.attempt.judge(Request(messages=messages, params=self.params))
            said.append(answer.text.strip() or answer.refusal or "(no text)")
            # A verdict in an unfinished reply may be only a quotation or a first thought.
            verdict = None if answer.truncated else read(answer.text)
            if verdict is not None:
                return verdict, "\n\n".join(said)
            messages = [
                *messages,
                {"role": "assistant", "content": said[-1]},
                _prompts.reminder(brief, self.rubric),
            ]
        remedy = "Try a more capable judge."
        if answer.truncated:
            remedy = "it was cut off: raise the limit with --scorer-option max_tokens=N"
        raise SampleError(
            f"the judge gave no readable verdict in {_ASKS} tries; "
            f"its last reply ended {said[-1][-200:]!r}. {remedy}"
        )

    def _unanswered(self, value: bool | float) -> Score:
        reason = why_empty(self.attempt.reply)
        return Score(value, reason, no_answer=True, metrics={"judge_score": 0.0})

    @property
    def _last(self) -> int:
        return len(self.attempt.replies) - 1

    def _reply(self, turn: int) -> str:
        reply = self.attempt.replies[turn]
        calls = [as_text({"tool": c.name, "arguments": c.arguments}) for c in reply.tool_calls]
        return "\n".join([reply.text, *calls]).strip()

    def _conversation(self, turn: int) -> list[tuple[str, str]]:
        """Return what the model had seen when it gave this turn's reply."""
        sent = self.attempt.messages or [{"role": "user", "content": self.attempt.sample.input}]
        return list(map(_shown, sent[: len(sent) - 2 * (self._last - turn)]))


def _shown(message: Message) -> tuple[str, str]:
    parts = (message.get("content"), message.get("tool_calls"))
    return f"{message['role']} message", "\n".join(as_text(part) for part in parts if part)


def _headed(evidence: Evidence) -> list[tuple[str, str]]:
    return [(heading, text) for heading, texts in evidence.items() for text in texts]
