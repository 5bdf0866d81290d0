"""The jobs that a library does, and the reductions of peers.cu, which need a launch of their own.
A function takes the kernel's arguments, then the sizes."""
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cupy  # type: ignore
import numpy as np
import torch  # type: ignore

FOLDER = Path(__file__).resolve().parent
BLOCKS = 8 * 132  # enough to fill each multiprocessor of an H100
functional = torch.nn.functional


@cache
def compiled(name: str) -> Any:
    source = (FOLDER.parent / "peers.cuh").read_text() + (FOLDER / "peers.cu").read_text()
    return cupy.RawKernel(source, name)


def stride_over(name: str, tensors: list[Any], *sizes: int) -> None:
    addresses = [np.uint64(tensor.data_ptr()) for tensor in tensors]
    compiled(name)((BLOCKS,), (256,), (*addresses, *map(np.int32, sizes)))


@cache
def adam_state(weights: Any, m: Any, v: Any, step: int) -> Any:
    return weights.clone(), m.clone(), v.clone(), weights.new_full((), step)


def adam(weights: Any, gradient: Any, m: Any, v: Any, rate: float, n: int, step: int) -> Any:
    """The library works in place, on copies that are made once. The first call is the one that is checked."""
    weights, m, v, steps = adam_state(weights, m, v, step)
    torch._fused_adam_([weights], [gradient], [m], [v], [], [steps], lr=rate, beta1=0.9, beta2=0.999,
                       weight_decay=0.0, eps=1e-8, amsgrad=False, maximize=False)
    return weights, m, v


def layer_norm(features: Any, gain: Any, bias: Any, batch: int, tokens: int, d: int) -> Any:
    return functional.layer_norm(features, (d,), gain, bias, 1e-5)


@cache
def full_weights(device: Any) -> Any:
    line = torch.tensor([0.25, 0.5, 0.25], dtype=torch.float64, device=device)
    return (line[:, None, None] * line[:, None] * line)[None, None]


def restriction(fine: Any, d: int, h: int, w: int) -> Any:
    return functional.conv3d(fine[None, None], full_weights(fine.device), stride=2)[0, 0]


def ising_eager(spins: Any, h: int, w: int) -> Any:
    return -(spins * (spins.roll(-1, 1) + spins.roll(-1, 0))).sum().float(), spins.sum().float()


def ising_cuda(spins: Any, h: int, w: int) -> Any:
    partial = spins.new_empty((BLOCKS, 2))
    stride_over("ising", [spins, partial], h, w)
    return tuple(partial.sum(0, dtype=torch.float32))


def norms_eager(computed: Any, exact: Any, volume: Any, n: int) -> Any:
    error = computed - exact
    return torch.dot(volume * error, error), torch.linalg.vector_norm(error, float("inf"))


def norms_cuda(computed: Any, exact: Any, volume: Any, n: int) -> Any:
    partial = computed.new_empty((BLOCKS, 2))
    stride_over("error_norms", [computed, exact, volume, partial], n)
    return partial[:, 0].sum(), partial[:, 1].max()


def pairs_eager(image: Any, h: int, w: int) -> Any:
    levels = (image >> 3).short()
    return torch.bincount((levels[:, :-1] * 32 + levels[:, 1:]).flatten(), minlength=1024).float()


def pairs_cuda(image: Any, h: int, w: int) -> Any:
    counts = image.new_zeros(1024, dtype=torch.int32)
    stride_over("co_occurrence", [image, counts], h, w)
    return counts.float()


def attention_scores(queries: Any, keys: Any, heads: int, n: int, d: int) -> Any:
    return queries.new_empty((heads, n, n)).baddbmm_(queries, keys.transpose(1, 2), beta=0, alpha=d ** -0.5)


def block_dct(image: Any, basis: Any, h: int, w: int) -> Any:
    columns = basis @ image.float().sub_(128).view(h // 8, 8, w)
    return (columns.reshape(-1, 8) @ basis.T).view(h, w)


def template_match(image: Any, patch: Any, h: int, w: int, side: int) -> Any:
    picture = image[None, None]
    mean, square = (functional.avg_pool2d(values, side, 1) for values in (picture, picture * picture))
    cross = functional.conv2d(picture, patch[None, None])
    return cross.mul_(square.addcmul_(mean, mean, value=-1).rsqrt_()).div_(side)[0, 0]


def mixture(points: Any, means: Any, deviations: Any, weights: Any, n: int, k: int, d: int) -> Any:
    """The square is multiplied out, so that the distances are two products."""
    precisions = deviations ** -2
    offsets = weights.log() - 0.5 * (means * means * precisions).sum(1)
    scores = torch.addmm(offsets, points, (means * precisions).T)
    return scores.addmm_(points * points, precisions.T, alpha=-0.5).logsumexp(1)


def mvt(a: Any, x1: Any, y1: Any, x2: Any, y2: Any, n: int) -> Any:
    return torch.addmv(x1, a, y1), torch.addmv(x2, a.T, y2)


FUNCTIONS: dict[str, dict[str, Callable[..., Any]]] = {
    "adam": {"fused": adam},
    "layer-norm": {"eager": layer_norm},
    "restriction": {"eager": restriction},
    "ising": {"eager": ising_eager, "CUDA": ising_cuda},
    "error-norms": {"eager": norms_eager, "CUDA": norms_cuda},
    "co-occurrence": {"eager": pairs_eager, "CUDA": pairs_cuda},
    "attention-scores": {"eager": attention_scores},
    "block-dct": {"eager": block_dct},
    "template-match": {"eager": template_match},
    "embedding-bag": {"eager": lambda table, words, *_: functional.embedding_bag(words, table, mode="mean")},
    "mixture": {"eager": mixture},
    "mvt": {"eager": mvt},
}
