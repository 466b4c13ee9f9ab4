"""Times sunder-cli against scikit-learn and SciPy, as interleaved whole processes, and prints Markdown rows."""

import argparse
import bisect
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
SOURCES = ("speech", "noise")
BEST_MINI_BATCH = ("--batch-size", "256", "--forget-factor", "1e-100")


@dataclass
class RunResult:
    seconds: float
    megabytes: float
    output: str


def run_command(command: Command) -> RunResult:
    # These variables restrict OpenBLAS to slower kernels on some machines.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return RunResult(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, output)


def parse_mean_divergence(result: RunResult) -> float:
    """Returns the KL divergence per unit of magnitude, averaged over both sources."""
    report = json.loads(result.output)
    errors = [report[source] for source in SOURCES]
    return statistics.fmean(error["own_error"] if isinstance(error, dict) else error for error in errors)


def print_comparison(peer: Command, sunder_commands: dict[str, Command], rounds: int) -> None:
    """Runs the peer and each Sunder command in turn, and prints the medians of the times and of each round's ratio."""
    results = [[run_command(command) for command in (peer, *sunder_commands.values())] for _ in range(rounds)]
    for column, name in enumerate(sunder_commands, start=1):
        ratio = statistics.median(row[0].seconds / row[column].seconds for row in results)
        cells = []
        for runs in ([row[column] for row in results], [row[0] for row in results]):
            divergence = f", KL {parse_mean_divergence(runs[0]):.4f}" if runs[0].output.startswith("{") else ""
            cells.append(f"{statistics.median(r.seconds for r in runs):.2f} s, {runs[0].megabytes:.0f} MB{divergence}")
        print(f"| {name} | {cells[0]} | {cells[1]} | {ratio:.1f}x |", flush=True)


def find_min_passes(train: Command, target: float) -> tuple[int, Command]:
    """Returns the minimum pass count whose divergence is at most `target`, and its command."""

    def make_command(passes: int) -> Command:
        return [*train, "--iterations", str(passes)]

    def reaches_target(passes: int) -> bool:
        return parse_mean_divergence(run_command(make_command(passes))) <= target

    max_passes = 40
    passes = bisect.bisect_left(range(max_passes + 1), True, lo=1, key=reaches_target)
    if passes > max_passes:
        raise SystemExit(f"does not reach divergence {target} in {max_passes} passes: {' '.join(map(str, train))}")
    return passes, make_command(passes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", type=Path, help="sunder-cli")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    speech, noise = arguments.corpus / "speech/train", arguments.corpus / "noise/babble/train.flac"
    peers: Command = [sys.executable, Path(__file__).with_name("peers.py")]

    with tempfile.TemporaryDirectory() as temporary_path:
        directory = Path(temporary_path)
        model = directory / "model.npz"
        train: Command = [arguments.cli, "train", "--speech", speech, "--noise", noise, "-o", model, "--force"]
        train = [*train, "--preset", "paper", "--method", "standard", "--quiet", "--json"]
        peer_train: Command = [*peers, "train", speech, noise, directory / "peer.npz"]
        target = parse_mean_divergence(run_command(peer_train))
        sunder_passes, batches = find_min_passes([*train, "--solver", "minibatch"], target)
        peer_passes, peer_batches = find_min_passes([*peer_train, *BEST_MINI_BATCH], target)

        print("| Work | Sunder | Peer | Speedup |\n| --- | --- | --- | --- |")
        name = f"`train --solver minibatch` ({sunder_passes} passes)"
        print_comparison(peer_batches, {f"{name} and `MiniBatchNMF` ({peer_passes} passes)": batches}, arguments.rounds)
        sunder_commands = {
            f"{name} and `NMF`": batches,
            "`train --precision float32` and `NMF`, 100 iterations": [*train, "--precision", "float32"],
            "`train` and `NMF`, 100 iterations": train,
        }
        print_comparison(peer_train, sunder_commands, arguments.rounds)
        for size, recording in (("4 s", min((arguments.corpus / "speech/test").iterdir())), ("2 min", noise)):
            separate = [arguments.cli, "separate", model, recording, "-o", directory, "--force", "--quiet"]
            peer_separate = [*peers, "separate", model, recording, directory]
            print_comparison(peer_separate, {f"`separate`, {size}": separate}, arguments.rounds)


if __name__ == "__main__":
    main()
