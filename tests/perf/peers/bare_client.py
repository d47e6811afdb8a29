"""The floor: asks and counts, with no checks, retries or storage. FILE URL CONCURRENCY"""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def main(path, url, concurrency):
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    waiting = iter(rows)

    async def work(session):
        right = 0
        for row in waiting:
            body = {"model": "fake", "messages": [{"role": "user", "content": row["input"]}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                reply = await response.json()
            right += reply["choices"][0]["message"]["content"] == row["expected_output"]
        return right

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        counts = await asyncio.gather(*(work(session) for _ in range(int(concurrency))))
    print(sum(counts) / len(rows))


asyncio.run(main(*sys.argv[1:]))
