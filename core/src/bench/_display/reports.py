"""Whole reports, as each command ends with."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bench._contract.samples import as_text
from bench._display.comparisons import show_comparison, show_gates
from bench._display.page import Page
from bench._display.samples import show_first_failures
from bench._display.scores import show_scores, show_side_by_side
from bench._figures import cost_text
from bench._results.report import Report
from bench._results.runs import Run
from bench._results.wording import (
    one_line,
)

_LONGEST_PROMPT = 3000


def show_report(page: Page, report: Report, *, scores: bool = True) -> None:
    for run in report.runs if scores else ():
        show_scores(page, run, brief=True)
        if not report.comparison:
            show_first_failures(page, run)
    if scores and len(report.runs) > 1:
        show_side_by_side(page, report.runs)
    if report.comparison:
        show_comparison(page, report.comparison, report.runs)
    for note in report.notes:
        page.line((note, "yellow"))
    if report.gates:
        show_gates(page, report.gates)


def show_run(page: Page, run: Run) -> None:
    """Show one run in full, with what explains it."""
    show_scores(page, run, brief=False)
    details = run.details
    facts = [
        ("started", f"{run.created.astimezone():%Y-%m-%d %H:%M}"),
        ("stopped", details["stopped_because"]),
        ("rescore of", details["parent"]),
        ("endpoint", details["model"] and details["model"]["endpoint"]),
        ("judge", details["judge"] and details["judge"]["label"]),
        *(("sent", as_text(sent)) for sent in details["sent"]),
        *(("warning", f"{text} ({count:,} times)") for text, count in details["warnings"].items()),
        (
            "versions",
            ", ".join(f"{name} {version}" for name, version in details["versions"].items()),
        ),
    ]
    page.heading("Set-up")
    page.pairs((name, value) for name, value in facts if value)
    for record in details["benchmarks"]:
        scorers = (f"{name} v{scorer['version']}" for name, scorer in record["scorers"].items())
        facts = [
            ("source", record["source"]),
            ("data hash", record["data_hash"][:39]),
            *((key, one_line(value, 200)) for key, value in record["metadata"].items()),
            ("scorers", ", ".join(scorers)),
            ("system prompt", record["system_prompt"]),
            ("template", record["prompt_template"]),
        ]
        page.line((record["name"], "bold"))
        page.pairs((name, value) for name, value in facts if value)
    show_first_failures(page, run)


def show_dry_run(page: Page, estimate: Mapping[str, Any]) -> None:
    for benchmark in estimate["runs"][0]["benchmarks"]:
        for prompt in benchmark["prompts"]:
            page.heading(benchmark["name"], (f" · {prompt['id']}", "dim"))
            parts = [
                (m["role"], m.get("content") or m.get("tool_calls"))
                for m in prompt.get("messages", ())
            ]
            parts += [("then user", turn) for turn in prompt.get("turns", ())]
            pairs = prompt.get("continuations", ())
            if len({context for context, _ in pairs}) == 1:
                parts += [("context", pairs[0][0]), ("choices", [ending for _, ending in pairs])]
            else:
                parts += [("weighed", "".join(pair)) for pair in pairs]
            parts += [(key, prompt[key]) for key in ("tools", "params") if prompt.get(key)]
            for role, content in parts:
                text, half = as_text(content), _LONGEST_PROMPT // 2
                if len(text) > _LONGEST_PROMPT:
                    text = f"{text[:half]}\n[… --output json has it all …]\n{text[-half:]}"
                page.line((f"[{role}]", "dim"))
                page.line(text)
    page.line()
    for run in estimate["runs"]:
        cost = run["estimated_cost"]
        page.line(
            (f"{run['model']}: ", "bold"),
            f"{run['requests']:,} requests, about {run['estimated_input_tokens']:,} tokens in "
            f"and {run['estimated_output_tokens']:,} out"
            + ("" if cost is None else f", costing about {cost_text(cost)}")
            + (", and the judge's requests besides." if run["uses_judge"] else "."),
        )
    page.line("Nothing was sent.")
