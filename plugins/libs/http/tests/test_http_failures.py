import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.plugin import BenchError, SampleError, TransientError
from bench.testing import FakeReply, FakeServer


def failing(status, message="No.", headers=None, **fields):
    body = {"error": {"message": message, **fields}}
    return FakeReply(status=status, body=body, headers=headers or {})


@pytest.fixture
def error_for(post):
    def send(reply, *parameters, **settings):
        with FakeServer(reply) as server, pytest.raises((BenchError, SampleError)) as caught:
            post(server.url, *parameters, **settings)
        return caught.value

    return send


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (failing(401), "TEST_KEY"),
        (failing(403), "TEST_KEY"),
        (FakeReply(status=400, body=[{"error": {"message": "API key not valid."}}]), "TEST_KEY"),
        (failing(429, type="insufficient_quota"), "Add credit"),
        (failing(429, code="credit_balance_exhausted"), "Add credit"),
        (failing(429, code="billing_not_active"), "Add credit"),
        (failing(429, code="project_spend_limit_exceeded"), "Add credit"),
        (failing(429, details={"error_code": "enforced_spend_limit_reached"}), "Add credit"),
        (failing(400, "You have reached your specified API usage limits."), "Add credit"),
        (failing(402), "Add credit"),
        (failing(200, code=402), "Add credit"),
        (failing(404, "model 'm' not found"), "It has: fake"),
        (failing(404, "model: m", type="not_found_error"), "no model 'm'"),
        (failing(400, "m is not a valid model ID"), "no model 'm'"),
        (failing(404, code="DeploymentNotFound"), "no model 'm'"),
        (FakeReply(status=404, body="404 page not found"), "--base-url"),
        (FakeReply(status=501, body="<h1>Unsupported method</h1>"), "--base-url"),
        (FakeReply(status=308, body="", headers={"Location": "/v2/chat"}), "/v2/chat"),
        (FakeReply(body="<p>Hello", headers={"Content-Type": "text/html"}), "a web page"),
        (failing(400, "tool choice requires --enable-auto-tool-choice"), "cannot call tools"),
    ],
)
def test_what_dooms_every_request_stops_the_run(reply, said, error_for):
    error = error_for(reply)
    assert isinstance(error, BenchError)
    assert said in str(error)


LONG, BLOCKED = "--max-input-tokens", "content policy"


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (failing(400, code="context_length_exceeded"), LONG),
        (FakeReply(status=400, body={"message": "The maximum context length is 9."}), LONG),
        (failing(400, "max_tokens is too large for the maximum context length"), LONG),
        (failing(400, type="exceed_context_size_error"), LONG),
        (failing(500, "Context size has been exceeded."), LONG),
        (failing(400, "the input length exceeds the context length"), LONG),
        (failing(400, "prompt is too long: 9 tokens > 8 maximum"), LONG),
        (failing(429, "Request too large for m on tokens per min"), LONG),
        (FakeReply(status=413, body=""), LONG),
        (failing(400, code="invalid_prompt"), BLOCKED),
        (failing(400, code="content_policy_violation"), BLOCKED),
        (failing(400, code="cyber_policy"), BLOCKED),
        (failing(400, innererror={"code": "ResponsibleAIPolicyViolation"}), BLOCKED),
        (failing(200, "This model requires moderation", code=403), BLOCKED),
        (failing(400, "Provider error", metadata={"raw": "Roles must alternate"}), "alternate"),
        (failing(400, "tools.0.properties.max_tokens: not allowed"), "not allowed"),
        (failing(500, headers={"x-should-retry": "false"}), "HTTP 500"),
        (FakeReply(fault="endless"), "32 MB"),
    ],
)
def test_what_dooms_one_sample_is_not_retried(reply, said, error_for):
    error = error_for(reply, {"max_tokens": 5})
    assert type(error) is SampleError
    assert said in str(error)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        *((failing(status), "fault") for status in (408, 409, 500, 504)),
        *((failing(status), "unavailable") for status in (502, 503)),
        *((FakeReply(fault=fault), "fault") for fault in ("drop", "broken_json")),
        (failing(429, "You exceeded your current quota"), "rate_limit"),
        (failing(529, type="overloaded_error"), "rate_limit"),
        (failing(503, "server busy, please try again"), "rate_limit"),
        (failing(200, code=429), "rate_limit"),
        (failing(503, "Loading model", type="unavailable_error"), "starting"),
        (failing(200), "unavailable"),
        (FakeReply(body={"choices": [{"error": {"code": 502}}]}), "unavailable"),
        (failing(400, headers={"x-should-retry": "true"}), "fault"),
        (FakeReply(body="not gzip", headers={"Content-Encoding": "gzip"}), "fault"),
        (FakeReply(body="{}", headers={"Content-Length": "many"}), "fault"),
    ],
)
def test_what_may_pass_is_transient(reply, kind, error_for):
    assert error_for(reply).kind == kind


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "1.5"}, 1.5),
        ({"Retry-After": "9", "retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}, 0),
        ({"Retry-After": "-3"}, 0),
        ({"Retry-After": "inf"}, None),
        ({"Retry-After": "soon"}, None),
    ],
)
def test_retry_after_is_read_in_every_form(headers, seconds, error_for):
    assert error_for(failing(429, headers=headers)).retry_after == seconds


def test_a_date_to_retry_at_becomes_seconds(error_for):
    headers = {"Retry-After": formatdate(time.time() + 3600, usegmt=True)}
    assert 3000 < error_for(failing(429, headers=headers)).retry_after <= 3600


def test_a_server_that_is_down_is_unreachable(post):
    with FakeServer() as server:
        pass
    with pytest.raises(TransientError, match=f"{server.url}: Connection refused$") as caught:
        post(server.url)
    assert (caught.value.kind, "--base-url" in caught.value.remedy) == ("unreachable", True)


def test_a_403_after_a_success_concerns_one_prompt(post):
    replies = iter(["3", failing(403)])
    with FakeServer(lambda _: next(replies)) as server, pytest.raises(SampleError, match="403"):
        post(server.url, rounds=(1, 1))


KEYS = ["error", "message", "detail", "code", "type", "param", "metadata", "choices", "object"]
JSON = st.recursive(
    st.none() | st.integers(0, 600) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


@given(st.sampled_from([400, 404, 429, 500]), JSON)
def test_any_error_body_gives_one_of_our_errors(error_for, status, body):
    assert f"HTTP {status}" in str(error_for(FakeReply(status=status, body=body)))


def picky(body):
    if "max_tokens" in body:
        message = "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        return failing(400, message, code="unsupported_parameter", param="max_tokens")
    if "temperature" in body:
        return failing(400, "Only 1 will do.", code="unsupported_value", param="temperature")
    return "3"


def test_refused_parameters_are_changed_once_for_all_and_reported(post):
    with FakeServer(picky, latency=0.01) as server:
        reply = post(server.url, {"temperature": 0, "max_tokens": 9, "top_p": 1}, rounds=(8, 8))
    assert reply.sent == {"max_completion_tokens": 9, "top_p": 1}
    assert ["max_completion_tokens" in w for w in reply.warnings] == [True, False]
    assert "temperature=0" in reply.warnings[1]
    assert server.count == 3 * 8 + 8


@pytest.mark.parametrize(
    "refusal",
    [
        failing(400, "`temperature` is deprecated for this model."),
        FakeReply(
            status=422,
            body={"detail": [{"loc": ["body", "temperature"], "msg": "Not permitted"}]},
        ),
    ],
)
def test_a_parameter_named_only_in_the_message_is_dropped(refusal, post):
    with FakeServer(lambda body: refusal if "temperature" in body else "3") as server:
        assert post(server.url, {"top_p": 1, "temperature": 0.5}).sent == {"top_p": 1}


def test_a_wrong_value_is_the_users_to_mend_unless_it_was_our_default(post):
    refusal = failing(400, "temperature must be between 0.1 and 2")
    with FakeServer(lambda body: refusal if "temperature" in body else "3") as server:
        assert post(server.url, {"temperature": 0}, assumed=["temperature"]).sent == {}
        with pytest.raises(BenchError, match="--temperature"):
            post(server.url, {"temperature": 7})


def test_the_output_limit_is_never_dropped(error_for):
    def refuse(body):
        return failing(400, f"Unknown field {next(key for key in body if 'max' in key)}")

    assert "--max-tokens" in str(error_for(refuse, {"max_tokens": 9}))


def test_the_extra_body_overrides_and_is_never_changed(post):
    ours = {"temperature": 0, "max_tokens": 9}
    with FakeServer(picky) as server:
        extra = {"temperature": None, "max_completion_tokens": 4, "seed": 1}
        assert post(server.url, ours, extra_body=extra).sent == {
            "max_completion_tokens": 4,
            "seed": 1,
        }
        for extra in ({"temperature": 0}, {"stream": True}, {"model": "other"}):
            with pytest.raises(BenchError, match="--extra-body"):
                post(server.url, ours, extra_body=extra)
