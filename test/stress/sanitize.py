"""Runs the tests of a CUDA build under compute-sanitizer's four tools.

It also counts the kernels that each tool saw, against all of the library's in the program.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TOOLS = {
    "racecheck": [],
    # A test's copies to the host include the undefined gaps between elements.
    "initcheck": ["--check-api-memory-access", "no"],
    # NCCL probes for kernels that it lacks. A failed call of ours throws, and so fails its test.
    "memcheck": ["--report-api-errors", "no"],
    "synccheck": [],
}
PROGRAMS = ["test_stress", "test_collective", "test_sharded", "test_wavekit"]


@dataclass(frozen=True)
class Outcome:
    passed: bool
    output: str
    seconds: float
    launches: list[int]


def kernels_in(program: Path) -> dict[int, str]:
    """The library's kernels, by their place in the program. Two units may repeat one."""
    table = subprocess.run(["nm", program], check=True, capture_output=True, text=True).stdout
    symbols = [(int(at, 16), name) for at, name in re.findall(r"^(\w+) \w (\S+)$", table, re.M)]
    start = next(at for at, name in symbols if name == "__executable_start")
    is_kernel = re.compile(r"_ZN7wavekit\d+abi\d+_cuda8platformL?12kernel_entryINS0_6detail").match
    return {at - start: name for at, name in symbols if is_kernel(name)}


def filters_for(program: Path, wanted: str) -> list[str]:
    """Each is a process of its own, for each tool."""
    if program.name == "test_stress":
        return [f"*ExactAllocations*/{part}" for part in range(4)]
    return [wanted]


def run(tool: str, program: Path, tests: str) -> Outcome:
    command = ["compute-sanitizer", "--tool", tool, *TOOLS[tool], "--error-exitcode", "1"]
    command += ["--print-limit", "10", "--show-backtrace", "device", "--max-connections", "64"]
    with tempfile.NamedTemporaryFile("r") as log:
        begin = time.monotonic()
        done = subprocess.run(
            [*command, program, "--gtest_brief=1", f"--gtest_filter={tests}"],
            env=os.environ | {"WAVEKIT_LAUNCH_LOG": log.name},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        launches = [int(address, 16) for address in log.read().split()]
    passed = done.returncode == 0 and bool(launches)
    return Outcome(passed, done.stdout, time.monotonic() - begin, launches)


def report(tool: str, program: Path, outcomes: list[Outcome]) -> set[str]:
    """Prints a line, and the output of any failure. Returns the kernels that never ran."""
    kernels = kernels_in(program)
    launches = [address for outcome in outcomes for address in outcome.launches]
    names = set(kernels.values())
    missed = names - {kernels.get(address) for address in launches}
    failures = [outcome.output for outcome in outcomes if not outcome.passed]
    share = f"{len(names) - len(missed)} of {len(names)} kernels, " if names else ""
    print(
        *failures,
        f"{program.name:13} {tool:10} {'FAILED' if failures else 'clean':6} "
        f"{share}{len(launches)} launches, {max(outcome.seconds for outcome in outcomes):.0f} s",
        sep="\n",
        flush=True,
    )
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the programs are: build/cuda/bin")
    parser.add_argument("--programs", nargs="+", default=PROGRAMS, help="any tests' programs")
    parser.add_argument("--filter", default="-*Large*", help="their tests, but for test_stress")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--list", action="store_true", help="name the kernels that never ran")
    options = parser.parse_args()
    programs = [options.directory.resolve() / name for name in options.programs]
    for program in programs:
        if not program.is_file():
            parser.error(f"{program} is missing: build it first")
    if shutil.which("compute-sanitizer") is None:
        parser.error("compute-sanitizer, from the CUDA toolkit, is not on the PATH")

    missed: set[str] = set()
    with ThreadPoolExecutor(int(os.environ.get("JOBS", 0)) or os.cpu_count()) as pool:
        jobs = {
            (tool, program): [
                pool.submit(run, tool, program, part)
                for part in filters_for(program, options.filter)
            ]
            for program in programs
            for tool in options.tools
        }
        for (tool, program), parts in jobs.items():
            missed |= report(tool, program, [part.result() for part in parts])
    if options.list:
        names = "\n".join(sorted(missed))
        subprocess.run(["c++filt", "--no-recurse-limit", "-p"], input=names, check=True, text=True)
    return 0 if all(part.result().passed for parts in jobs.values() for part in parts) else 1


if __name__ == "__main__":
    sys.exit(main())
