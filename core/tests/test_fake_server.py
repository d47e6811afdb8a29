import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from bench.plugin import ToolCall
from bench.testing import FakeReply, FakeServer


def chat(text="What is 2 + 3?", **more):
    return {"model": "m", "messages": [{"role": "user", "content": text}], **more}


def connect(server, timeout=10):
    return closing(HTTPConnection("127.0.0.1", server.port, timeout=timeout))


def call(server, body, path="/v1/chat/completions", headers=None):
    with connect(server) as connection:
        connection.request("POST" if body else "GET", path, json.dumps(body), headers or {})
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read())


def answer(server, text="What is 2 + 3?"):
    return call(server, chat(text))[1]["choices"][0]["message"]["content"]


def test_it_adds_by_default_and_records_what_it_was_sent():
    with FakeServer() as server:
        assert answer(server, "What is 1 + 1? 2. What is -4 + 50?") == "46"
        call(server, chat(), "/v1/chat/completions?a=1", {"X-Team": "blue"})
    assert server.url == f"http://127.0.0.1:{server.port}/v1"
    assert (server.count, server.requests[1]) == (2, chat())
    assert (server.headers[1]["x-team"], server.targets[1]) == ("blue", "/v1/chat/completions?a=1")


def test_one_connection_carries_many_requests_of_any_size():
    with FakeServer(record=False) as server, connect(server) as connection:
        for size in (1, 2_000_000, 3):
            body = json.dumps(chat("x" * size + f"What is {size} + 1?"))
            connection.request("POST", "/v1/chat/completions", body)
            reply = json.load(connection.getresponse())
            assert reply["choices"][0]["message"]["content"] == str(size + 1)
    assert (server.count, server.requests) == (3, [])


def test_a_rich_reply_takes_the_shape_of_each_api():
    reply = FakeReply("Hi", reasoning="Hm", tool_calls=[ToolCall("f", {"x": 1})])
    with FakeServer(reply) as server:
        choice = call(server, chat())[1]["choices"][0]
        message = call(server, chat(max_tokens=5), "/v1/messages")[1]
    assert (choice["finish_reason"], choice["message"]["reasoning"]) == ("tool_calls", "Hm")
    assert choice["message"]["tool_calls"][0]["function"] == {"name": "f", "arguments": '{"x": 1}'}
    assert [block["type"] for block in message["content"]] == ["thinking", "text", "tool_use"]
    assert message["stop_reason"] == "tool_use"


def test_wrong_keys_models_and_paths_are_refused():
    key = {"Authorization": "Bearer k"}
    with FakeServer(api_key="k", models=["m"]) as server:
        assert call(server, chat(), headers=key)[0] == 200
        assert call(server, chat())[0] == 401
        assert call(server, chat(model="other"), headers=key)[0] == 404
        assert call(server, chat(), "/chat/completions", key)[0] == 404
        assert call(server, chat(), "/v1/messages", key)[0] == 400
        assert call(server, None, "/v1/models", key)[1]["data"][0]["id"] == "m"


def outcomes(seed):
    seen = []
    with FakeServer(faults=0.5, seed=seed) as server:
        for _ in range(120):
            try:
                status, body = call(server, chat())
                seen.append(body["choices"][0]["message"]["content"] if status == 200 else status)
            except ConnectionError:
                seen.append("dropped")
            except ValueError:
                seen.append("broken")
    return seen


def test_faults_are_of_every_kind_and_follow_the_seed():
    seen = outcomes(1)
    assert set(seen) == {"5", None, 429, 500, "dropped", "broken"}
    assert 40 < Counter(seen)["5"] < 80
    assert outcomes(1) == seen != outcomes(2)


def test_a_hung_request_gets_nothing():
    with FakeServer(FakeReply(fault="hang")) as server, connect(server, 0.1) as connection:
        connection.request("POST", "/v1/chat/completions", json.dumps(chat()))
        with pytest.raises(TimeoutError):
            connection.getresponse()


@pytest.mark.parametrize(("fault", "size"), [("trickle", 3), ("endless", 3_000_000)])
def test_some_replies_never_end(fault, size):
    with FakeServer(FakeReply(fault=fault)) as server, connect(server) as connection:
        connection.request("POST", "/v1/chat/completions", json.dumps(chat()))
        assert len(connection.getresponse().read(size)) == size


@pytest.mark.parametrize(
    ("echo", "tokens", "logprobs"),
    [(True, ["a", " bb", "x"], [None, -3, -1]), (False, ["x"], [-1])],
)
def test_completions_echo_the_prompt_or_silently_do_not(echo, tokens, logprobs):
    body = {"model": "m", "prompt": "a bb", "echo": True, "logprobs": 1, "max_tokens": 1}
    with FakeServer("x y", echo=echo) as server:
        table = call(server, body, "/v1/completions")[1]["choices"][0]["logprobs"]
    assert (table["tokens"], table["token_logprobs"]) == (tokens, logprobs)


def test_it_comes_back_on_the_same_port():
    with FakeServer() as server:
        url = server.url
        answer(server)
        server.stop()
        with pytest.raises(ConnectionRefusedError):
            answer(server)
        server.start()
        assert (answer(server), server.url, server.count) == ("5", url, 2)


def test_latency_does_not_hold_up_other_requests():
    with FakeServer(latency=0.5) as server, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(answer, [server] * 3)) == ["5"] * 3
    assert server.peak_concurrency == 3


def test_a_mistake_in_the_reply_function_fails_the_test():
    with pytest.raises(KeyError, match="absent"), FakeServer(lambda body: body["absent"]) as server:
        call(server, chat())


def test_it_runs_in_a_process_of_its_own():
    with FakeServer("Yes", record=False).in_own_process() as server:
        assert (answer(server), server.count) == ("Yes", 0)
    assert server.count == 1
    with pytest.raises(ConnectionRefusedError):
        answer(server)
