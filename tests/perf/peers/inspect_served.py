"""inspect-ai against a server, with its display and live log off. FILE URL CONCURRENCY"""

import os
import sys

import inspect_ai
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import match

path, url, concurrency = sys.argv[1:]
os.environ.update(FAKE_BASE_URL=url, FAKE_API_KEY="none")
dataset = json_dataset(path, FieldSpec(input="input", target="expected_output"))
(log,) = inspect_ai.eval(
    inspect_ai.Task(dataset=dataset, scorer=match("exact")),
    model="openai-api/fake/fake",
    max_connections=int(concurrency),
    display="none",
    log_realtime=False,
    log_buffer=1000,
)
if log.status != "success":
    sys.exit(str(log.error))
print(log.results.scores[0].metrics["accuracy"].value)
