"""What runs, comparisons and checks return, and how reports write their figures."""

from bench._api.sources import Inspection
from bench._evaluate.evaluation import EvalResult
from bench._evaluate.exchange import Example
from bench._evaluate.rows import EvalRow
from bench._figures import (
    cost_text,
    gap_text,
    interval_text,
    p_value_text,
    score_text,
    seconds_text,
)
from bench._results.comparison import BenchmarkComparison, Change, Comparison, Flip, Suspect
from bench._results.gates import Gate
from bench._results.pareto import pareto_front, pareto_ranks
from bench._results.records import Result, Slice, Summary
from bench._results.report import Report
from bench._results.runs import Run
from bench._results.wording import (
    caveats,
    metric_text,
    one_line,
    question_of,
    run_labels,
    usage_text,
    why_incomplete,
)
from bench._run.validation import Validation

__all__ = [
    "BenchmarkComparison",
    "Change",
    "Comparison",
    "EvalResult",
    "EvalRow",
    "Example",
    "Flip",
    "Gate",
    "Inspection",
    "Report",
    "Result",
    "Run",
    "Slice",
    "Summary",
    "Suspect",
    "Validation",
    "caveats",
    "cost_text",
    "gap_text",
    "interval_text",
    "metric_text",
    "one_line",
    "p_value_text",
    "pareto_front",
    "pareto_ranks",
    "question_of",
    "run_labels",
    "score_text",
    "seconds_text",
    "usage_text",
    "why_incomplete",
]
