"""cuFFT, through PyTorch, which keeps its plans and its memory."""
from collections.abc import Callable
from functools import partial
from typing import Any

import torch  # type: ignore

from harness.library import Array


class Cufft:
    name = "cuFFT"
    version = f"cuFFT of CUDA {torch.version.cuda}, through PyTorch {torch.__version__}"

    def place(self, array: Array) -> Any:
        return torch.from_numpy(array).cuda()

    def plan(self, data: Array, axes: tuple[int, ...]) -> Callable[[], Any]:
        return partial(torch.fft.fftn, self.place(data), dim=axes)

    def wait(self) -> None:
        torch.cuda.synchronize()
