"""Times gpucl beside its peers, prints the table, and saves it."""
import argparse
import json
import math
import os
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

from .case import median_ms
from .inputs import Input
from .library import Array, Context, DeviceArray, Failure, Shape
from .options import is_chosen, new_parser, positive
from .suite import Entry

ROW = "{:36} {:>9}{}  {:14} {:>9} {:>6} {:>9} {:7}  {}"
Row = TypeVar("Row")

# A name, and a call that runs to completion and returns the outputs. Variants of one peer share a name.
Peer = tuple[str, Callable[[], Sequence[Any]]]


@dataclass
class Job:
    """What the peers are asked to do."""

    name: str
    arguments: Sequence[int | float | Input]
    outputs: Sequence[DeviceArray]  # gpucl's, for their types and shapes
    sizes: Shape
    extent: Shape = ()


class Peers(Protocol):
    versions: str

    def place(self, array: Array) -> Any:
        """The array as the peers' outputs are held."""

    def for_job(self, job: Job) -> list[Peer]:
        ...

    def for_entry(self, entry: Entry, outputs: Sequence[DeviceArray]) -> list[Peer]:
        ...

    def for_program(self, entry: Entry, output: Array) -> list[Peer]:
        """`output` is gpucl's, for its type and shape."""


@dataclass
class Result:
    name: str
    sizes: Shape
    ms: float
    peers: dict[str, float]
    work: float
    unit: str
    counts_in_mean: bool = False
    unfused_ms: float | None = None

    @property
    def best_peer(self) -> str:
        return min(self.peers, key=lambda peer: self.peers[peer])

    @property
    def ratio(self) -> float:
        return self.peers[self.best_peer] / self.ms

    @property
    def rate(self) -> float:
        return self.work / self.ms / 1e6


def print_row(result: Result) -> None:
    every_peer = ", ".join(f"{peer} {ms:.3f}" for peer, ms in result.peers.items())
    unfused = "" if result.unfused_ms is None else f" {result.unfused_ms:9.3f}"
    print(ROW.format(result.name, f"{result.ms:.3f}", unfused, result.best_peer,
                     f"{min(result.peers.values()):.3f}", f"{result.ratio:.2f}", f"{result.rate:.1f}",
                     result.unit, every_peer), flush=True)


def summary(results: list[Result]) -> str:
    """A line for each suite, which is the part of a name before its slash."""
    suites: dict[str, dict[str, float]] = {}
    for result in results:
        if result.counts_in_mean:
            suite, _, name = result.name.rpartition("/")
            suites.setdefault(f"{suite}: " if suite else "", {})[name] = result.ratio
    return "\n".join(f"{suite}geometric mean of {len(ratios)}: "
                     f"{statistics.geometric_mean(ratios.values()):.2f}; "
                     f"worst: {min(ratios.values()):.2f} ({min(ratios, key=ratios.__getitem__)})"
                     for suite, ratios in suites.items())


def open_peers(mode: str) -> Peers:
    """Imported late, because each side needs packages that the other does not."""
    if mode == "gpu":
        from peers.gpu import GpuPeers
        return GpuPeers()
    from peers.cpu import CpuPeers
    return CpuPeers()


class Race:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.is_gpu = options, options.mode == "gpu"
        os.environ["GPUCL_REQUIRE_OPENCL"] = "1"  # the C loop is timed only when it is asked for
        self.context = Context(options.library, options.mode)
        self.peers = open_peers(options.mode)

    def times(self, job: Job, run: Callable[[], None], check: Callable[[str, Any, Any], None],
              timer: Callable[[Callable[[], object]], float] = median_ms) -> tuple[float, dict[str, float]]:
        return self.times_against(self.peers.for_job(job), job.outputs, run, check, timer)

    def times_against(self, peers: list[Peer], outputs: Sequence[DeviceArray], run: Callable[[], None],
                      check: Callable[[str, Any, Any], None],
                      timer: Callable[[Callable[[], object]], float]) -> tuple[float, dict[str, float]]:
        """Of gpucl, which has run already, and of each peer, whose every cell must agree with gpucl's."""
        ours = [self.peers.place(output.read()) for output in outputs]
        for name, peer in peers:
            for theirs, mine in zip(peer(), ours, strict=True):
                check(f"{name}, or else gpucl,", theirs, mine)
        del ours

        best: dict[str, float] = {}
        latest = [0.0] * (len(peers) + 1)
        for _ in range(self.options.rounds):
            for i, (name, call) in enumerate([("gpucl", run), *peers]):
                if i == 0 or latest[i] <= 2 * min(latest[1:]):  # the others cannot be the best peer
                    time.sleep(0 if self.is_gpu else 0.1)  # for the last one's threads to stop spinning
                    latest[i] = timer(call)
                    best[name] = min(best.get(name, math.inf), latest[i])
        return best.pop("gpucl"), best

    def run(self, rows: dict[str, Callable[["Race", str], Result]]) -> int:
        def measure(name: str) -> Result:
            try:
                return rows[name](self, name)
            finally:
                self.context.trim()

        about = {"device": self.context.device_name, "driver": self.context.driver,
                 "peers": self.peers.versions}
        return tabulate(rows, measure, about, self.options.json)


def tabulate(names: Iterable[str], measure: Callable[[str], Result], about: dict[str, str], path: Path | None,
             has_unfused: bool = False) -> int:
    """Prints and saves each row as it is measured, and gives the exit status."""
    print(f"device: {about['device']}; peers: {about['peers']}")
    print(ROW.format("workload", "gpucl ms", "unfused".rjust(10) if has_unfused else "", "best peer",
                     "peer ms", "ratio", "rate", "", "all peers"))
    results, failed = [], []
    for name in names:
        try:
            result = measure(name)
        except Exception as error:  # PyTorch and CuPy raise kinds of their own
            print(f"{name:36} FAILED: {type(error).__name__}: {error}", flush=True)
            failed.append(name)
        else:
            results.append(result)
            print_row(result)
        if path:
            path.write_text(json.dumps(about | {
                "cores": len(os.sched_getaffinity(0)), "results": [asdict(result) for result in results],
                "failed": failed}, indent=1) + "\n")
    if closing := f"FAILED: {' '.join(failed)}" if failed else summary(results):
        print(closing)
    return 1 if failed else 0


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=positive, default=2, metavar="N",
                        help="how often to take turns; raise it on a busy machine (default: 2)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the results, for bench/report")


def choose(known: dict[str, Row], parser: argparse.ArgumentParser,
           options: argparse.Namespace) -> dict[str, Row]:
    chosen = {name: row for name, row in known.items() if is_chosen(name, options)}
    if not chosen:
        parser.error(f"the names are: {' '.join(known)}")
    return chosen


def main(description: str | None, rows: Callable[[bool], dict[str, Callable[[Race, str], Result]]]) -> int:
    """A whole command. `rows` is told whether the device is a GPU."""
    parser = new_parser(description)
    add_options(parser)
    options = parser.parse_args()
    chosen = choose(rows(options.mode == "gpu"), parser, options)
    try:
        return Race(options).run(chosen)
    except (Failure, ImportError, OSError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
