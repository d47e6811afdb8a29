"""Does this model do my task, and did my change make it better?"""

from bench._errors import BenchError
from bench._plugins.markers import hookimpl

__all__ = ["BenchError", "hookimpl"]
