"""The models, and the peers' environments: one each, so that none imports another's packages."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from measuring import Invalid

HERE = Path(__file__).resolve().parent
CACHE = HERE.parent.parent / ".nox" / "perf-cache"
LM_EVAL, INSPECT, AIOHTTP = "0.4.13", "0.3.298", "3.14.5"
BASE_MODEL, CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M", "HuggingFaceTB/SmolLM2-135M-Instruct"


def _requirements(name):
    if name == "lm-eval-hf":
        shared = [
            f"{each}=={version(each).partition('+')[0]}" for each in ("torch", "transformers")
        ]
        return [f"lm-eval[hf]=={LM_EVAL}", "datasets==5.2.0", *shared]
    return {
        "lm-eval-api": [f"lm-eval[api]=={LM_EVAL}", "datasets==5.2.0", f"aiohttp=={AIOHTTP}"],
        "inspect-ai": [f"inspect-ai=={INSPECT}", "openai==3.76.1"],
        "aiohttp": [f"aiohttp=={AIOHTTP}"],
    }[name]


def tool(name, command="python"):
    return CACHE / name / "bin" / command


def script(environment, name):
    return tool(environment), HERE / "peers" / name


def install(name):
    requirements, stamp = _requirements(name), CACHE / name / "installed.txt"
    wanted = "\n".join([sys.version, *requirements])
    if tool(name).exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    if not (uv := shutil.which("uv")):
        raise Invalid("The peers are installed with uv, which is not on PATH: pip install uv.")
    print(f"Installing {' '.join(requirements)}", file=sys.stderr)
    links = [f"--find-links={link}" for link in os.environ.get("PIP_FIND_LINKS", "").split()]
    uv = [uv, "--quiet"]
    subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, CACHE / name], check=True)
    subprocess.run(
        [
            *uv,
            "pip",
            "install",
            "--python",
            tool(name),
            "--compile-bytecode",
            *links,
            *requirements,
        ],
        check=True,
    )
    stamp.write_text(wanted)


def download(model):
    from huggingface_hub import snapshot_download

    snapshot_download(model, allow_patterns=["*.json", "*.safetensors", "*.txt"])
