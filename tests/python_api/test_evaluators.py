import math

import pytest

import bench
from bench import evaluators as named
from bench.metrics import MeanScore
from bench.registry import find_scorer
from bench.testing import FakeServer

CHOICE = {"choices": ["red", "blue"], "correct_letter": "B", "answer": "blue"}
TESTS = {"test": "def check(f):\n    assert f(2) == 4", "entry_point": "double"}
RULES = {"instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]}
CASES = [
    (named.AnswerQuality, {"answer": "Lima"}, "Lima", "Quito", "f1 exact_match recall contains"),
    (named.AnswerQuality, CHOICE, "blue", "B", "f1 exact_match recall contains"),
    (named.MultipleChoiceAccuracy, CHOICE, "Answer: B", "Answer: A", "mc_accuracy"),
    (named.MathEquivalence, {"answer": "0.5"}, r"\boxed{\frac{1}{2}}", "-0.5", "math_equiv"),
    (named.CodeExecution, TESTS, "def double(x): return 2 * x", "def double(x): 0", "pass_at_1"),
    (named.SummarizationQuality, {"answer": "It rained"}, "It rained", "Sun shone", "rouge_l_f1"),
    (named.NLILabelMatch, {"answer": "entailment"}, "Entailment.", "neutral", "nli_accuracy"),
    (named.IFEvalChecker, RULES, "No comma", "One, two", "ifeval_strict ifeval_loose"),
]


@pytest.mark.parametrize(("kind", "keys", "right", "wrong", "fields"), CASES)
def test_each_name_gives_its_scores(kind, keys, right, wrong, fields):
    example = {"id": 1, "context": "Some text.", **keys}
    result = bench.evaluate([lambda e: right, lambda e: wrong], [example], [kind()])
    for row, expected in zip(result.rows, (1, 0), strict=True):
        assert {row.scores[field] for field in fields.split()} == {expected}
        assert row.score == expected
        assert kind().score(example, {"response": row.response}) == row.scores


def test_the_judge_is_asked_where_it_is_named_and_its_failure_is_no_zero(capitals, reader):
    def verdict(body):
        return "I cannot say." if "Peru" in str(body) else "Verdict: [[correct]]"

    with FakeServer(verdict) as judge:
        evaluators = [named.LLMJudge(judge.url, model="judge"), named.AnswerQuality()]
        result = bench.evaluate(reader, capitals, evaluators, MeanScore("judge_score"))
    figures = result.summary["first_word"]
    assert (figures["mean_score"], figures["n"], figures["errors"]) == (1, 3, 1)
    assert {request["model"] for request in judge.requests} == {"judge"}


def test_what_a_scorer_cannot_score_is_unscored(capitals):
    rows = [{"id": "c", "context": "Which colour?", **CHOICE}, *capitals, {"context": "No answer"}]
    evaluators = [named.AnswerQuality(), named.MultipleChoiceAccuracy(), named.IFEvalChecker()]
    result = bench.evaluate(lambda e: "B", rows, evaluators, MeanScore("mc_accuracy"))
    figures = result.summary["lambda"]
    assert (figures["mean_score"], figures["n"], figures["unscored"]) == (1, 1, 5)
    assert result.rows[-1].scores == {}
    result = bench.evaluate(lambda e: "B", rows, evaluators, MeanScore("ifeval_strict"))
    assert result.summary["lambda"]["mean_score"] is None


def test_nothing_is_asked_if_the_only_evaluator_can_score_nothing(capitals):
    calls = []
    with pytest.raises(bench.BenchError, match="instruction_id_list"):
        bench.evaluate(calls.append, capitals, named.IFEvalChecker())
    assert not calls


def test_own_evaluators_give_every_key_on_any_scale(capitals, reader):
    class Sizes:
        name = "sizes"

        def score(self, original, processed):
            return {"letters": len(processed["response"]), "f1": -original["id"], "gap": math.nan}

    async def same(original, processed):
        return original["answer"] == processed["response"]

    evaluators = [named.AnswerQuality(), Sizes(), same, lambda o, p: 7, lambda o, p: None]
    row = bench.evaluate(reader, capitals, evaluators).rows[0]
    quality = dict.fromkeys(["f1", "exact_match", "recall", "contains"], 1)
    assert row.scores == {**quality, "letters": 5, "sizes.f1": -1, "same": 1, "score": 7}


@pytest.mark.parametrize("evaluator", [lambda o, p: 1 / 0, lambda o, p: "1", lambda o, p: math.inf])
def test_an_evaluator_that_fails_gives_an_error_and_no_score(evaluator, capitals, reader):
    figures = bench.evaluate(reader, capitals, evaluator).summary["first_word"]
    assert (figures["mean_score"], figures["errors"]) == (None, 4)


def test_scorers_serve_by_name_and_as_objects(capitals, reader):
    for evaluator in ("qa", find_scorer("qa")):
        result = bench.evaluate(reader, capitals, evaluator)
        assert result.rows[0].scores["accuracy"] == 1
        assert bench.rescore(result.report.runs[0]).runs[0].benchmarks[0].score == 1


def test_an_unknown_score_field_lists_those_given(capitals, reader):
    calls = []
    with pytest.raises(bench.BenchError, match="They give: f1, exact_match, recall, contains"):
        bench.evaluate(calls.append, capitals, named.AnswerQuality(), MeanScore("F1"))
    assert not calls
    with pytest.raises(bench.BenchError, match="They give: mine"):
        bench.evaluate(reader, capitals, lambda o, p: {"mine": 1}, MeanScore("f1"))
