"""What the backends for HTTP services share. httpx is imported only when a client is opened."""

from bench_plugin_http._client import Client, Reply
from bench_plugin_http._endpoint import Endpoint, Service
from bench_plugin_http._tools import ToolNames, parsed_arguments

__all__ = ["Client", "Endpoint", "Reply", "Service", "ToolNames", "parsed_arguments"]
