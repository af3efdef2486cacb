"""Time ours and a peer turn about, so that both meet the same machine."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Work = Callable[[], object] | Sequence[object]  # a call in this process, or a command

# A child inherits its parent's peak memory, so commands start from this small process.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Case:
    name: str
    ours: Work
    peer_name: str = ""
    peer: Work | None = None
    peer_scale: float = 1.0  # where the peer makes fewer draws than the job needs
    peer_extra: float = 0.0  # seconds of the peer's work that were measured apart
    times_faster: float | None = None  # the targets
    seconds: float | None = None
    megabytes: float | None = None
    rounds: int = 3


def measure(work: Work) -> tuple[float, float | None]:
    """Seconds and, for a command, peak megabytes."""
    if callable(work):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start, None
    done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *map(str, work)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{work} failed:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def run(case: Case) -> list[str]:
    """A row of the results table, from the best of the rounds."""
    rounds = [(measure(case.ours), measure(case.peer)[0] if case.peer else 0.0) for _ in range(case.rounds)]
    seconds, peak = min(ours for ours, _ in rounds)
    peer = min(theirs for _, theirs in rounds) * case.peer_scale + case.peer_extra
    if peak is None:
        tracemalloc.start()
        measure(case.ours)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()

    targets = []
    if case.times_faster:
        targets.append((f"{case.times_faster:.3g}x", peer / seconds >= case.times_faster))
    if case.seconds:
        targets.append((f"under {_duration(case.seconds)}", seconds < case.seconds))
    if case.megabytes:
        targets.append((f"under {case.megabytes:,.0f} MB", peak < case.megabytes))
    verdict = "; ".join(f"{text}: {'met' if met else '**missed**'}" for text, met in targets)
    ratio = f"{peer / seconds:,.{0 if peer > 20 * seconds else 2}f}x"
    beside = [f"{case.peer_name}: {_duration(peer)}", ratio] if peer else ["", ""]
    return [case.name, _duration(seconds), f"{peak:,.{1 if peak < 10 else 0}f}", *beside, verdict]


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.{2 if seconds < 100 else 0}f} s"
