"""Times one rank's work in a sharded call, against the unsharded call on the same shard."""

import argparse
import sys
from pathlib import Path

from cases import HERE, add_case_options, selected_cases
from run import run_program

READ_TWICE = ("softmax", "cross_entropy")
LEGEND = """Times are in us, without the transport. The allowance is 10% and 5 us over the unsharded
call, to which softmax and cross-entropy add half its floor for their second read."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/cuda/bin/benchmark_wavekit")
    add_case_options(parser)
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 8], help="group sizes")
    parser.set_defaults(cases=HERE / "sharded_cases.csv")
    options = parser.parse_args()
    cases = selected_cases(options)
    sharded = {
        case: [
            case._replace(op=f"sharded_{case.op}", args=f"{case.args} ranks={ranks}")
            for ranks in options.ranks
        ]
        for case in cases
    }
    everything = [each for case in cases for each in (case, *sharded[case])]
    results = dict(run_program(options.program, everything, [""]))

    sizes = "".join(f"{f'{ranks} ranks':>11}" for ranks in options.ranks)
    print(f"{'':52}{'unsharded':>10}{'allowance':>10}{sizes}")
    for case in cases:
        rows = [results[each] for each in (case, *sharded[case])]
        if errors := [row["error"] for row in rows if row["error"]]:
            print(f"{case!s:52}{errors[0]}")
            continue
        plain, *times = (float(row["time"]) for row in rows)
        second_read = float(rows[0]["floor"]) / 2 if case.op in READ_TWICE else 0
        allowance = 1.1 * (plain + second_read) + 5
        cells = "".join(f"{time:10.1f}{'!' if time > allowance else ' '}" for time in times)
        print(f"{case!s:52}{plain:10.1f}{allowance:10.1f}{cells}")
    print(LEGEND)
    return int(any(row["error"].startswith("failed") for row in results.values()))


if __name__ == "__main__":
    sys.exit(main())
