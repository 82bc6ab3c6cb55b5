"""Sweeps the named policies' fields on a case list, and prints the policies that beat them."""

import argparse
import contextlib
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cases import Case, add_case_options, selected_cases
from run import run_program
from sources import Policy, Setting, read_policies

ROUNDS = 3

Choice = tuple[Setting, ...]  # The empty one is the defaults.
Run = tuple[Case, Choice]
Times = dict[Run, list[float]]
Timer = Callable[[list[Run]], Times]


class Winner(NamedTuple):
    choice: Choice
    gain: float
    worst_gain: float


class Device:
    """Times runs on the benchmark program, which checks each one's results."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.name = ""

    def time(self, runs: list[Run]) -> Times:
        """A run that the program skips has no times. One that fails ends the sweep."""
        runs_by_case = {with_choice(*run): run for run in runs}
        with contextlib.redirect_stdout(sys.stderr):
            results = run_program(self.program, [with_choice(*run) for run in runs], [""])
        times: Times = defaultdict(list)
        failures = set()
        for case, row in results:
            self.name = row["device"]
            if not row["error"]:
                times[runs_by_case[case]].append(float(row["time"]))
            elif not row["error"].startswith("skipped"):
                failures.add(f"{case} {row['error']}")
        if failures:
            sys.exit("\n".join([*sorted(failures), "Every policy must give right results."]))
        return times


def with_choice(case: Case, choice: Choice) -> Case:
    return case._replace(args=" ".join([case.args, *(f"{s.field}={s.value}" for s in choice)]))


def gains(times: Times, cases: list[Case], choice: Choice) -> list[float]:
    """For each case, the defaults' best time over the choice's worst: 0 if either has none."""
    pairs = [(times.get((case, ())), times.get((case, choice))) for case in cases]
    return [min(before) / max(after) if before and after else 0 for before, after in pairs]


def mean_gain(times: Times, cases: list[Case], choice: Choice) -> float:
    each = gains(times, cases, choice)
    return statistics.geometric_mean(each) if all(each) else 0


def propose(times: Times, cases: list[Case], policy: Policy, least_gain: float) -> list[Choice]:
    """The best setting alone, and the best of every field together: fields can interact."""
    best: dict[str, Setting] = {}
    for setting in sorted(policy.settings, key=lambda each: -mean_gain(times, cases, (each,))):
        if mean_gain(times, cases, (setting,)) > least_gain:
            best.setdefault(setting.field, setting)
    together = tuple(best.values())
    return list(dict.fromkeys([together[:1], together])) if best else []


def tune(
    timer: Timer, policy: Policy, cases: list[Case], least_gain: float
) -> list[tuple[list[Case], Winner]]:
    """What wins over all the cases together, and then over each by a further margin."""
    sweep: list[Choice] = [(), *((setting,) for setting in policy.settings), ()]
    times = timer([(case, choice) for case in cases for choice in sweep])
    cases = [case for case in cases if (case, ()) in times]
    if not cases:
        sys.exit(f"no case of {policy.name} ran: was the program built for their types?")
    groups = [cases] * (len(cases) > 1) + [[case] for case in cases]
    proposals = [(group, propose(times, group, policy, least_gain)) for group in groups]
    # The best of many noisy times flatters itself, so the proposals are timed afresh, in turns.
    runs = [(case, c) for group, some in proposals if some for case in group for c in [(), *some]]
    times = timer(list(dict.fromkeys(runs)) * ROUNDS) if runs else {}

    winners: list[tuple[list[Case], Winner]] = []
    general: Choice = ()
    for group, choices in proposals:
        bar = least_gain * max(1, mean_gain(times, group, general) if general else 1)
        winner = None
        for choice in choices:
            if (gain := mean_gain(times, group, choice)) > bar:
                winner = Winner(choice, gain, min(gains(times, group, choice)))
                bar = gain * least_gain
        if winner:
            winners.append((group, winner))
            general = winner.choice if len(group) > 1 else general
    return winners


def print_policy(policy: Policy, number: int, group: list[Case], winner: Winner) -> None:
    if len(group) > 1:
        print(f"\n// {winner.gain:.2f} times as fast over {len(group)} cases,", end=" ")
        print(f"and {winner.worst_gain:.2f} on the one that gains least.")
    else:
        print(f"\n// {winner.gain:.2f} times as fast on {group[0]}.")
    print(f"struct Tuned{policy.name}{number} : wavekit::{policy.name} {{")
    print(*(f"  {setting.declaration}" for setting in winner.choice), "};", sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/hip/bin/benchmark_wavekit")
    add_case_options(parser)
    parser.add_argument("--quick", action="store_true", help="only each operation's first case")
    parser.add_argument(
        "--noise", type=float, default=3, metavar="PERCENT", help="ignore smaller gains (default 3)"
    )
    options = parser.parse_args()
    if not options.noise >= 0:
        parser.error("--noise must be 0 or more")
    cases = selected_cases(options)
    if options.quick:
        cases = [next(c for c in cases if c.op == op) for op in dict.fromkeys(c.op for c in cases)]
    device = Device(options.program)
    table = []
    for policy in read_policies():
        if own := [case for case in cases if case.op in policy.ops]:
            print(
                f"{policy.name}: {len(policy.settings)} settings on {len(own)} cases",
                file=sys.stderr,
            )
            table.append((policy, tune(device.time, policy, own, 1 + options.noise / 100)))
    if not table:
        sys.exit("none of these cases is of an operation that takes a policy")
    print(f"// Tuned on {device.name}. Pass one to a call, as in wavekit::softmax<Policy>(...).")
    for policy, winners in table:
        for number, (group, winner) in enumerate(winners, 1):
            print_policy(policy, number, group, winner)
        if not winners:
            print(f"\n// Nothing beat {policy.name} by over {options.noise:g}%.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
