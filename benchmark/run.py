"""Runs a benchmark program on a case list, and prints the comparison."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from cases import Case, Row, add_case_options, selected_cases, write_table
from compare import RESULT_COLUMNS, add_report_options, report


def run_once(program: Path, spellings: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out.json"
        command = [str(program.resolve()), f"--benchmark_out={out}", *spellings]
        try:
            process = subprocess.run(command, capture_output=True, text=True, check=False)
        except OSError as error:
            sys.exit(f"{program} can't be run: {error}")
        if process.returncode not in (0, 1) or not out.exists():
            sys.exit(f"{process.stdout}{process.stderr}{program} ended with {process.returncode}")
        return json.loads(out.read_text())


def run_program(program: Path, cases: list[Case], variants: list[str]) -> list[Row]:
    pending = [(case, variant) for case in cases for variant in variants]
    results = []
    # After a kernel faults, the remaining cases need a new process.
    while pending:
        spellings = [str(case._replace(args=f"{case.args} {variant}")) for case, variant in pending]
        output = run_once(program, spellings)
        context = output["context"]
        launch, rate = float(context["launch_us"]), float(context["stream_GBps"])
        print(f"{context['device']}: the floor is {launch:.2f} us + bytes at {rate:.0f} GB/s")
        attempted, pending = pending, []
        for (case, variant), entry in zip(attempted, output["benchmarks"], strict=True):
            error = entry.get("error_message", "")
            row = {"variant": variant, "device": context["device"], "error": error}
            if error.startswith("not run"):
                pending.append((case, variant))
                continue
            if not error:
                figures = {"time": "real_time", "floor": "floor_us", "GBps": "GBps"}
                row |= {column: f"{entry[key]:.6g}" for column, key in figures.items()}
            results.append((case, row))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/cuda/bin/benchmark_wavekit")
    add_case_options(parser)
    parser.add_argument(
        "--variant",
        action="append",
        metavar="ARGS",
        help="arguments to add to each case, such as offset=1; each use is a further run, "
        "and '' is the case as it stands",
    )
    parser.add_argument("--out", type=Path, help="where to keep the results, as CSV")
    add_report_options(parser)
    options = parser.parse_args()
    results = run_program(options.program, selected_cases(options), options.variant or [""])
    if options.out:
        write_table(options.out, results, RESULT_COLUMNS)
    return report(results, options.peers, options.worst)


if __name__ == "__main__":
    sys.exit(main())
