"""Loading a tokenizer and weights, with errors that say what to do."""

from __future__ import annotations

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
import transformers
from huggingface_hub import errors as hub_errors
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.utils.tqdm import enable_progress_bars

from bench.plugin import BenchError
from bench_plugin_transformers._kernels import speed_up

if TYPE_CHECKING:
    from bench_plugin_transformers._backend import HuggingFace

_GENERATORS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration", "ForMultimodalLM")
_SERVE = "Serve it with an OpenAI-compatible server, and use openai: with --base-url."


def load_tokenizer(options: HuggingFace) -> Any:
    with _quiet(), _explained(options):
        _load_config(options)
        return _load(transformers.AutoTokenizer, options)


def load_model(options: HuggingFace) -> Any:
    placement = _placement(options.device)
    # Half precision is slow on most CPUs, and its rounding makes replies depend on their batch.
    dtype = "float32" if options.dtype == "auto" and placement is None else options.dtype
    with _quiet(), _explained(options):
        model, report = _load(
            transformers.AutoModelForCausalLM,
            options,
            dtype=dtype,
            device_map=placement,
            output_loading_info=True,
        )
    if missing := sorted(report["missing_keys"]):
        raise BenchError(
            f"{options.model} lacks {len(missing)} of its weights, such as {missing[0]}.",
            remedy="They would be random. Use a complete checkpoint of a language model.",
        )
    speed_up(model)
    return model.eval()


def commit_of(options: HuggingFace) -> str | None:
    """Return the commit of a downloaded model, which names its folder in the Hub's cache."""
    if Path(options.model).expanduser().is_dir():
        return None
    config = try_to_load_from_cache(options.model, "config.json", revision=options.revision)
    return Path(config).parent.name if isinstance(config, str) else None


def is_out_of_memory(error: BaseException) -> bool:
    said = ("out of memory", "can't allocate memory", "not enough memory")
    return isinstance(error, (MemoryError, torch.OutOfMemoryError)) or (
        isinstance(error, RuntimeError) and any(words in str(error) for words in said)
    )


def _load(auto_class: Any, options: HuggingFace, **settings: Any) -> Any:
    folder = Path(options.model).expanduser()
    name = str(folder) if folder.is_dir() else options.model
    return auto_class.from_pretrained(
        name, revision=options.revision, trust_remote_code=False, **settings
    )


def _load_config(options: HuggingFace) -> None:
    """Refuse, before any large download, a model that would load but only talk nonsense."""
    if not options.model:
        raise BenchError("No model is named.", remedy="Write --model hf:OWNER/NAME or hf:FOLDER.")
    if options.model.startswith((".", "/", "~")) and not Path(options.model).expanduser().is_dir():
        raise BenchError(f"There is no folder {options.model}.", remedy="Check the path.")
    config = _load(transformers.AutoConfig, options)
    kinds = config.architectures or _GENERATORS
    if config.is_encoder_decoder or not any(kind.endswith(_GENERATORS) for kind in kinds):
        raise BenchError(
            f"{options.model} is a {config.model_type} model of a kind that hf: does not run.",
            remedy="Choose a decoder-only language model, or wrap this one with python:.",
        )


def _placement(device: str) -> str | None:
    """Return the `device_map`, which is `None` for the CPU."""
    if device == "auto":
        if torch.cuda.is_available():
            return "auto"
        return "mps" if torch.backends.mps.is_available() else None
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise BenchError(
            f"The device {device!r} cannot be used: {_first_line(error)}",
            remedy="Set --backend-option device= to auto, cpu, cuda, cuda:N or mps.",
        ) from error
    return None if device == "cpu" else device


@contextmanager
def _quiet() -> Iterator[None]:
    logs: Any = transformers.logging
    had_bars = logs.is_progress_bar_enabled()
    loggers = [logging.getLogger(name) for name in ("transformers", "huggingface_hub")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.ERROR)
    logs.disable_progress_bar()
    if had_bars and sys.stderr.isatty():
        # The download's bar stays: it may take minutes.
        enable_progress_bars()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
        if had_bars:
            logs.enable_progress_bar()


@contextmanager
def _explained(options: HuggingFace) -> Iterator[None]:
    try:
        yield
    except BenchError:
        raise
    # Each file format and each model's own code has its own exceptions.
    except Exception as error:
        what, remedy = _diagnosis(error, options)
        raise BenchError(f"Cannot load {options.model}: {what}", remedy=remedy) from error


def _diagnosis(error: BaseException, options: HuggingFace) -> tuple[str, str]:
    cause: BaseException | None = error
    while cause:
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if isinstance(cause, hub_errors.GatedRepoError):
            return "it is gated.", "Accept its terms on its Hub page, and export HF_TOKEN."
        if isinstance(cause, hub_errors.RevisionNotFoundError):
            return f"it has no revision {options.revision!r}.", "Give a branch, tag or commit."
        if status in (401, 403, 404) or isinstance(cause, hub_errors.HFValidationError):
            return (
                "it is neither a folder nor a model that the Hub will give.",
                "Check the name (OWNER/NAME). For a private model, export HF_TOKEN.",
            )
        cause = cause.__cause__
    said = str(error)
    if isinstance(error.__cause__, hub_errors.LocalEntryNotFoundError) or "connect" in said:
        return (
            "it is not downloaded yet, and the Hub cannot be reached.",
            "Check the network, the proxy and HF_HUB_OFFLINE, or name a folder: hf:./FOLDER.",
        )
    if "trust_remote_code" in said:
        return "it needs code from its repository, which bench never runs.", _SERVE
    if is_out_of_memory(error):
        return "it does not fit in memory.", "Try --backend-option dtype=bfloat16."
    return _first_line(error), "Check that it is a whole model in the format of transformers."


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
