"""Runs the peers on an NVIDIA GPU: PyTorch's, and the CUDA kernels through CuPy."""
import math
import runpy
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import cupy  # type: ignore
import numpy as np
import torch  # type: ignore

from harness.inputs import Input
from harness.library import Array, DeviceArray, Shape
from harness.race import Job, Peer
from harness.suite import SUITES, Entry
from harness.workloads import COMPARED

from .pytorch import FUNCTIONS, Function, Tensor

# By the number of axes. The fastest counts.
BLOCK_SHAPES: dict[int, list[Shape]] = {
    1: [(64,), (128,), (256,), (512,)], 2: [(256, 1), (64, 4), (32, 8), (32, 4), (16, 16), (8, 32)]}
# A launch along one axis takes the product.
PROGRAM_BLOCK_SHAPES: list[Shape] = [(32, 4), (32, 8), (64, 8), (128, 2), (256, 1)]


def finish(function: Function, *arguments: Any) -> Sequence[Tensor]:
    outputs = function(*arguments)
    torch.cuda.synchronize()
    return outputs if isinstance(outputs, tuple) else [outputs]


def launch(kernel: Any, grid: Any, block: Any, arguments: Any, inputs: list[Any],
           outputs: list[Tensor]) -> Sequence[Tensor]:
    """`arguments` has only addresses, so the tensors come too, to stay alive."""
    kernel(grid, block, arguments)
    torch.cuda.synchronize()
    return outputs


@cache
def suite_peers(folder: Path) -> tuple[Any, Any]:
    """A suite's CUDA kernels, and its functions of PyTorch."""
    source = (SUITES / "peers.cuh").read_text() + (folder / "peers.cu").read_text()
    return cupy.RawModule(code=source), runpy.run_path(str(folder / "pytorch.py"))["FUNCTIONS"]


@cache
def program_peers(folder: Path) -> tuple[Any, Any]:
    """A suite's CUDA kernels, and the functions that launch them."""
    files = SUITES / "peers.cuh", SUITES / "programs.cuh", folder / "peers.cu"
    source = "".join(file.read_text() for file in files)
    return cupy.RawModule(code=source), runpy.run_path(str(folder / "launches.py"))


def launch_by_name(kernels: Any, real: Any, name: str, extent: Shape, *values: Any, block: Shape) -> None:
    """On PyTorch's stream, which a graph may be recording."""
    block = (*block, 1) if len(extent) > 1 else (math.prod(block),)
    grid = tuple(math.ceil(cells / threads) for cells, threads in zip(extent, block))
    arguments = tuple(real(a) if isinstance(a, float) else np.int32(a) if isinstance(a, int)
                      else np.uint64(a.data_ptr()) for a in values)
    with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
        kernels.get_function(name)(grid, block, arguments)


def recorded(program: Callable[[], Tensor]) -> Callable[[], Sequence[Tensor]]:
    """Replays the program's launches as a CUDA graph, so that Python is not timed."""
    finish(program)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = program()

    def replay(_inputs: object) -> Tensor:
        graph.replay()
        return output

    return partial(finish, replay, program)  # `program` keeps the inputs alive


def cuda_peers(kernel: Any, inputs: list[Any], like: Sequence[DeviceArray], sizes: Shape,
               extent: Shape) -> list[Peer]:
    outputs = [torch.zeros(output.shape, dtype=getattr(torch, output.dtype), device="cuda")
               for output in like]
    real = np.float64 if like[0].dtype == "float64" else np.float32
    values = [np.uint64(a.data_ptr()) if torch.is_tensor(a) else real(a) for a in inputs + outputs]
    arguments = (*values, *(np.int32(size) for size in sizes))
    peers: list[Peer] = []
    for block in BLOCK_SHAPES[min(len(extent), 2)]:
        if math.prod(block) > kernel.max_threads_per_block:
            continue
        grid = tuple(math.ceil(cells / threads) for cells, threads in zip(extent, (*block, 1)))
        peers.append(("CUDA kernel", partial(launch, kernel, grid, block, arguments, inputs, outputs)))
    return peers


class GpuPeers:
    def __init__(self) -> None:
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        warnings.filterwarnings("ignore", "TensorFloat32|.*ExternalStream")
        self.source = Path(__file__).with_name("workloads.cu").read_text()
        self.versions = f"PyTorch {torch.__version__}, CuPy {cupy.__version__}"

    def place(self, array: Array) -> Tensor:
        return torch.from_numpy(array).cuda()

    def repeated(self, source: Input) -> Tensor:
        pattern, count = self.place(source.pattern()), math.prod(source.shape)
        return pattern.repeat(count // len(pattern) + 1)[:count].reshape(source.shape).clone()

    def for_job(self, job: Job) -> list[Peer]:
        torch.cuda.empty_cache()
        inputs = [self.repeated(a) if isinstance(a, Input) else a for a in job.arguments]
        peers: list[Peer] = [(name, partial(finish, function, *inputs, *job.sizes))
                             for name, function in FUNCTIONS[job.name].items()]
        if job.name not in COMPARED:
            return peers
        kernel = cupy.RawKernel(self.source, job.name.replace("-", "_"))
        return peers + cuda_peers(kernel, inputs, job.outputs, job.sizes, job.extent)

    def for_entry(self, entry: Entry, outputs: Sequence[DeviceArray]) -> list[Peer]:
        torch.cuda.empty_cache()
        kernels, functions = suite_peers(entry.folder)
        inputs = [a if isinstance(a, float) else self.place(a)
                  for a in entry.arguments if not isinstance(a, int)]
        sizes = tuple(entry.sizes.values())
        peers: list[Peer] = [(f"PyTorch {name}", partial(finish, function, *inputs, *sizes))
                             for name, function in functions.get(entry.name, {}).items()]
        if entry.fields.get("has_cuda", True):
            peers += cuda_peers(kernels.get_function(entry.symbol), inputs, outputs, sizes, entry.extent)
        return peers

    def for_program(self, entry: Entry, output: Array) -> list[Peer]:
        torch.cuda.empty_cache()
        kernels, functions = program_peers(entry.folder)
        inputs = [a if isinstance(a, float) else self.place(a)
                  for a in entry.arguments if not isinstance(a, int)]
        real = np.float64 if output.dtype == "float64" else np.float32
        launchers = [partial(launch_by_name, kernels, real, block=block) for block in PROGRAM_BLOCK_SHAPES]
        function, sizes = functions[entry.symbol], entry.sizes.values()
        return [("CUDA graph", recorded(partial(function, each, *inputs, *sizes))) for each in launchers]
