"""Times PyTorch, torch.compile, JAX and CUB on a case list, by the benchmark's own method."""

import argparse
import importlib
import sys
from pathlib import Path

from cases import Case, add_case_options, selected_cases, write_table
from run import run_program

# The module of peers/ and its function. They are imported on demand, which takes seconds.
TIMERS = {
    "torch": ("with_torch", "time_eager"),
    "compile": ("with_torch", "time_compiled"),
    "jax": ("with_jax", "time_jitted"),
    "extension": ("with_extension", "time_extension"),
}


def time_framework(peer: str, cases: list[Case]) -> dict[Case, float]:
    module, function = TIMERS[peer]
    timer = getattr(importlib.import_module(f"peers.{module}"), function)
    times = {}
    for case in cases:
        try:
            times[case] = timer(case)
            print(f"{times[case]:10.1f} us  {peer} {case}", flush=True)
        except Exception as error:  # A peer may lack an operation or type; the rest still count.
            print(f"{'no time':>13}  {peer} {case}: {error!r:.200}", flush=True)
    return times


def time_cub(program: Path, cases: list[Case]) -> dict[Case, float]:
    times = {}
    for case, row in run_program(program, cases, [""]):
        if not row["error"]:
            times[case] = float(row["time"])
            print(f"{times[case]:10.1f} us  cub {case}")
        elif not row["error"].startswith("skipped"):
            print(f"{'no time':>13}  cub {case}: {row['error']}")
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the CSV to write, for --peers of compare.py")
    add_case_options(parser)
    peers = ["torch", "compile", "jax", "cub"]
    parser.add_argument("--only", nargs="+", choices=[*TIMERS, "cub"], default=peers)
    parser.add_argument("--cub-program", type=Path, default=Path("build/cuda/bin/benchmark_cub"))
    options = parser.parse_args()
    if "cub" in options.only and not options.cub_program.exists():
        parser.error(f"{options.cub_program} is missing: build it, or leave cub out with --only")
    cases = selected_cases(options)
    columns: dict[Case, dict[str, str]] = {case: {} for case in cases}
    for peer in options.only:
        is_cub = peer == "cub"
        times = time_cub(options.cub_program, cases) if is_cub else time_framework(peer, cases)
        for case, time in times.items():
            columns[case][peer] = f"{time:.2f}"
        write_table(options.out, columns.items(), options.only)
    return 0 if any(columns.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
