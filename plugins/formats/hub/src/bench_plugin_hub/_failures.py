"""What went wrong with the Hub, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import constants, errors

from bench.plugin import BenchError

_LOG_IN = "run `hf auth login` or set HF_TOKEN"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _status(error: BaseException) -> int | None:
    answers = (e.response for e in _causes(error) if isinstance(e, errors.HfHubHTTPError))
    return next((answer.status_code for answer in answers), None)


def is_outage(error: BaseException) -> bool:
    """Say whether the Hub gave no answer about the data set, as against refusing it."""
    if status := _status(error):
        return status == 429 or status >= 500
    # The HTTP library differs between versions of huggingface_hub, but not this class's name.
    return any(
        isinstance(cause, (ConnectionError, TimeoutError, errors.LocalEntryNotFoundError))
        or any(kind.__name__ == "TransportError" for kind in type(cause).__mro__)
        for cause in _causes(error)
    )


def explain(error: Exception, id: str, revision: str | None) -> BenchError | None:
    """Return the user's view of an error that comes from the Hub, or `None` for any other."""
    page = f"{constants.ENDPOINT}/datasets/{id}"
    kinds = {type(cause) for cause in _causes(error)}
    if errors.GatedRepoError in kinds:
        return BenchError(f"{id} is gated.", remedy=f"Accept its terms at {page}, then {_LOG_IN}.")
    if errors.RevisionNotFoundError in kinds:
        return BenchError(
            f"{id} has no revision {revision}.",
            remedy="Update bench, or set BENCH_HUB_MIRROR to a folder with a copy.",
        )
    if is_outage(error):
        reason = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else "it does not answer"
        if status := _status(error):
            reason = f"it answers with status {status}"
        return BenchError(
            f"{id} cannot be fetched from the Hub at {constants.ENDPOINT}: {reason}.",
            remedy="Try again with a connection, or set BENCH_HUB_MIRROR to a folder with a copy.",
        )
    if status := _status(error):
        return BenchError(
            f"the Hub has no data set {id}, or will not show it to you (status {status}).",
            remedy=f"Check {page}. If it is private or gated, {_LOG_IN}.",
        )
    return None


@contextmanager
def explained(id: str, revision: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if found := explain(error, id, revision):
            raise found from error
        if isinstance(error, OSError):
            raise BenchError(
                f"{id} cannot be saved in the cache: {error}",
                remedy="Free some space, or set HF_HOME to a folder that can be written.",
            ) from error
        raise
