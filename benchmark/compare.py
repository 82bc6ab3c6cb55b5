"""Prints results against the floor, the targets and the peers, worst first."""

import argparse
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cases import HERE, Case, Row, read_table

# By their columns in a table of times.
PEERS = {
    "torch": "PyTorch",
    "compile": "torch.compile",
    "cudnn": "cuDNN",
    "jax": "JAX",
    "cupy": "CuPy",
    "cub": "CUB",
    "raft": "RAFT",
    "flashinfer": "FlashInfer",
}
RESULT_COLUMNS = ("variant", "device", "time", "floor", "GBps", "error")
STORED_PEERS = HERE / "h100_peers.csv"
STORED_DEVICE = "H100 80GB HBM3"
RATIOS = ("share", "2 reads", "/target", "x best", "x eager", "/normal", "as op")
LEGEND = """share: floor / time.  /target, /normal: our time over the target's, or normal data's.
2 reads: for rows too long for the chip, the share of a floor that reads the inputs twice.
x best, x eager: how many times as fast as the best peer, or PyTorch eager.
as op: the time through our PyTorch operator over that of the direct call."""

PeerTimes = dict[Case, dict[str, float]]


@dataclass
class Score:
    case: Case
    variant: str
    time: float
    gigabytes_per_second: float
    ratios: dict[str, float]
    best_peer: str

    @property
    def fair_share(self) -> float:
        return self.ratios.get("2 reads", self.ratios["share"])

    @property
    def group(self) -> str:
        by_columns = self.case.op == "topk" and self.case.axes != [len(self.case.lengths) - 1]
        return f"{self.case.op}{' (columns)' if by_columns else ''} {self.variant}".strip()


def read_peers(paths: Iterable[Path]) -> PeerTimes:
    """A later file's time for a peer replaces an earlier one's."""
    times: PeerTimes = defaultdict(dict)
    for path in paths:
        for case, row in read_table(path):
            names = (*PEERS, "target", "extension")
            times[case] |= {name: float(row[name]) for name in names if row.get(name)}
    return times


def score(results: list[Row], peers: PeerTimes) -> list[Score]:
    """The timed results, worst first: against the target if all have one, else the floor."""
    timed = {(case, row["variant"]): row for case, row in results if not row["error"]}
    scores = []
    for (case, variant), row in timed.items():
        time = float(row["time"])
        known = peers.get(case, {})
        best_time, best = min(((known[p], p) for p in PEERS if p in known), default=(0, ""))
        ratios = {"share": float(row["floor"]) / time}
        if case.second_read_factor > 1:
            ratios["2 reads"] = ratios["share"] * case.second_read_factor
        if "target" in known:
            ratios["/target"] = time / known["target"]
        if best:
            ratios["x best"] = best_time / time
        if "torch" in known:
            ratios["x eager"] = known["torch"] / time
        if "extension" in known:
            ratios["as op"] = known["extension"] / time
        if case.data != "normal" and (twin := timed.get((case._replace(data="normal"), variant))):
            ratios["/normal"] = time / float(twin["time"])
        scores.append(Score(case, variant, time, float(row["GBps"]), ratios, best))
    if all("/target" in each.ratios for each in scores):
        return sorted(scores, key=lambda each: -each.ratios["/target"])
    return sorted(scores, key=lambda each: each.fair_share)


def geometric_means(scores: list[Score]) -> dict[str, float]:
    columns = {name: [s.ratios[name] for s in scores if name in s.ratios] for name in RATIOS}
    return {name: statistics.geometric_mean(values) for name, values in columns.items() if values}


def print_scores(scores: list[Score], worst: int | None) -> None:
    shown = list(geometric_means(scores))

    def cells(ratios: dict[str, float]) -> str:
        return "".join(f"{ratios[name]:8.2f}" if name in ratios else " " * 8 for name in shown)

    heading = "".join(f"{name:>8}" for name in shown)
    print(f"{LEGEND}\n\n{'us':>8}{'GB/s':>6}{heading}  case (best peer)")
    for each in scores[:worst]:
        notes = (str(each.case), each.variant, each.best_peer and f"({each.best_peer})")
        print(
            f"{each.time:8.1f}{each.gigabytes_per_second:6.0f}{cells(each.ratios)} ",
            *filter(None, notes),
        )
    groups = defaultdict(list)
    for each in scores:
        groups[each.group].append(each)
    print("\nGeometric means, then the median and lowest share, on two reads where that applies")
    print(f"{'cases':>14}{heading}")
    for name, members in [*sorted(groups.items()), ("all", scores)]:
        shares = [each.fair_share for each in members]
        print(
            f"{len(members):14}{cells(geometric_means(members))}"
            f"  {statistics.median(shares):.2f} {min(shares):.2f}  {name}"
        )


def report(results: list[Row], peer_files: list[Path], worst: int | None) -> int:
    """Returns the exit status: 0 if something was timed and nothing failed."""
    if all(STORED_DEVICE in row["device"] for _, row in results):
        print(f"Peers' times and targets are from {STORED_PEERS.name}, except where given anew.")
        peer_files = [STORED_PEERS, *peer_files]
    scores = score(results, read_peers(peer_files))
    if scores:
        print_scores(scores, worst)
    errors = [(case, row) for case, row in results if row["error"]]
    skipped = [row["error"] for _, row in errors if row["error"].startswith("skipped")]
    for case, row in errors:
        if row["error"] not in skipped:
            print(case, row["variant"], row["error"])
    for reason in sorted(set(skipped)):
        print(skipped.count(reason), reason)
    failures = len(errors) - len(skipped)
    print(f"{len(scores)} passed, {failures} failed, {len(skipped)} skipped")
    return 0 if scores and not failures else 1


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--peers", type=Path, action="append", default=[], help="times from time_peers.py"
    )
    parser.add_argument("--worst", type=int, metavar="N", help="list only the N worst cases")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="files from run.py --out")
    add_report_options(parser)
    options = parser.parse_args()
    results = [row for path in options.results for row in read_table(path, *RESULT_COLUMNS)]
    return report(results, options.peers, options.worst)


if __name__ == "__main__":
    sys.exit(main())
