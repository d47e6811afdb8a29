"""All that a plugin builds on. `hookimpl` is `bench.hookimpl`, which is quicker to import."""

from bench._contract.configs import ConfigReader
from bench._contract.executors import Executor, Workers
from bench._contract.exports import Export, Serializer
from bench._contract.models import Backend, BackendTraits, Request, Response, Session, ToolCall
from bench._contract.samples import Message, Params, Sample, as_text
from bench._contract.scoring import (
    Aggregate,
    Attempt,
    Corpus,
    Grid,
    Score,
    Scorer,
    ScorerTraits,
    Totals,
)
from bench._contract.sources import (
    Dataset,
    DatasetInfo,
    DatasetQuery,
    InputSerializer,
    Loader,
    Row,
    Source,
    SourceFile,
)
from bench._data.prompts import render_prompt
from bench._data.sources import data_files
from bench._errors import BenchError, Problem, SampleError, TransientError, did_you_mean
from bench._files import atomic_write
from bench._settings import SETTING_NAMES, checked_settings

__all__ = [
    "SETTING_NAMES",
    "Aggregate",
    "Attempt",
    "Backend",
    "BackendTraits",
    "BenchError",
    "ConfigReader",
    "Corpus",
    "Dataset",
    "DatasetInfo",
    "DatasetQuery",
    "Executor",
    "Export",
    "Grid",
    "InputSerializer",
    "Loader",
    "Message",
    "Params",
    "Problem",
    "Request",
    "Response",
    "Row",
    "Sample",
    "SampleError",
    "Score",
    "Scorer",
    "ScorerTraits",
    "Serializer",
    "Session",
    "Source",
    "SourceFile",
    "ToolCall",
    "Totals",
    "TransientError",
    "Workers",
    "as_text",
    "atomic_write",
    "checked_settings",
    "data_files",
    "did_you_mean",
    "render_prompt",
]
