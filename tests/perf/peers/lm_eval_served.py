"""lm-eval against a server, without indexing its own tasks. FILE URL CONCURRENCY"""

import json
import sys
from pathlib import Path

from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

path, url, concurrency = sys.argv[1:]
task = {
    "task": "sums",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": path}, "cache_dir": "datasets"},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "input",
    "doc_to_target": "expected_output",
    "generation_kwargs": {"until": [], "do_sample": False},
    "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
}
results = simple_evaluate(
    model="local-chat-completions",
    model_args={
        "model": "fake",
        "base_url": f"{url}/chat/completions",
        "num_concurrent": int(concurrency),
    },
    tasks=[task],
    task_manager=TaskManager(include_defaults=False),
    apply_chat_template=True,
    bootstrap_iters=0,
    torch_random_seed=None,
)
Path("results.json").write_text(json.dumps(results, default=str))
print(results["results"]["sums"]["exact_match,none"])
