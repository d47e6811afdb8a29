import asyncio
import os

import pytest

from bench_plugin_http import Client, Endpoint, Service

SERVICE = Service(url="https://api.test/v1", url_variable="TEST_URL", key_variable="TEST_KEY")


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or name.startswith("SSL_CERT"):
            monkeypatch.delenv(name)


@pytest.fixture
def endpoint():
    return lambda url=None, key_variable=None: Endpoint.of(SERVICE, url, key_variable)


@pytest.fixture
def post(endpoint):
    """Posts a sum in each round, as many at once as the round says, and returns the last reply."""

    def send(url, parameters=None, *, rounds=(1,), key_variable=None, **settings):
        prompt = {"model": "m", "messages": [{"role": "user", "content": "What is 1 + 2?"}]}
        settings = {"extra_body": {}, **settings}

        async def run():
            async with Client(endpoint(url, key_variable)) as client:
                for size in rounds:
                    calls = (
                        client.post("/chat/completions", prompt, parameters or {}, **settings)
                        for _ in range(size)
                    )
                    replies = await asyncio.gather(*calls)
            return replies[-1]

        return asyncio.run(run())

    return send
