"""Faster matrix products on AMD processors."""

from __future__ import annotations

import platform
from pathlib import Path
from typing import Any, cast

import torch


class _OneDNNLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return _product(input, self.weight, self.bias)


def speed_up(network: Any) -> None:
    """Use oneDNN for float32 layers. torch's default, Intel's MKL, is half as fast on AMD."""
    if network.device.type == "cpu" and _is_amd() and _works():
        for module in network.modules():
            if type(module) is torch.nn.Linear and module.weight.dtype == torch.float32:
                module.__class__ = _OneDNNLinear


def _product(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return cast("torch.Tensor", torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], ""))


def _works() -> bool:
    # The operator is the one that torch.compile emits, and is not promised to stay.
    x, weight, bias = torch.ones(1, 2, 3), torch.arange(12.0).view(4, 3), torch.arange(4.0)
    try:
        return torch.equal(_product(x, weight, bias), x @ weight.T + bias)
    except (AttributeError, RuntimeError):
        return False


def _is_amd() -> bool:
    try:
        return "AuthenticAMD" in Path("/proc/cpuinfo").read_text(errors="replace")
    except OSError:
        return "AuthenticAMD" in platform.processor()
