"""What scripts need to know of the C++: the benchmark's operations, and the policies' fields."""

import math
import re
import sys
from pathlib import Path
from typing import NamedTuple

from cases import HERE

INCLUDE = HERE.parent / "include"


class Setting(NamedTuple):
    """A field of a policy, at a value other than its default."""

    field: str
    value: int
    declaration: str


class Policy(NamedTuple):
    name: str
    ops: list[str]
    settings: list[Setting]


def ops_by_source() -> dict[Path, list[str]]:
    sources = sorted((HERE / "ops").glob("*.cpp"))
    return {path: re.findall(r'Registration \w+\("(\w+)"', path.read_text()) for path in sources}


def body_of(heading: str, code: str) -> str:
    return code.split(f"{heading} {{")[1].split("\n};")[0]


def read_settings(policy: str, listing: str, library: str) -> list[Setting]:
    """Joins the values that policies.hpp lists to the library's declarations of the fields."""
    members = re.findall(r"constexpr (\w+) (k\w+) = ([^;]+);", body_of(f"struct {policy}", library))
    listed = dict(re.findall(r'field\("(\w+)", [\w.]+,\s+\{([^}]*)\}', listing))
    settings = []
    for kind, name, default in members:
        field = re.sub("([A-Z])", r"_\1", name).removeprefix("k_").lower()
        if field not in listed:
            sys.exit(f"policies.hpp has no line for {policy}::{name}")
        for value in map(int, listed.pop(field).split(",")):
            if kind != "int":
                enumerator = re.findall(r"k\w+", body_of(f"enum class {kind}", library))[value]
                declaration = f"auto {name} = wavekit::{kind}::{enumerator}"
            elif value != math.prod(map(int, default.split("*"))):
                declaration = f"int {name} = {value}"
            else:
                continue
            settings.append(Setting(field, value, f"static constexpr {declaration};"))
    if listed:
        sys.exit(f"policies.hpp lists what {policy} lacks: {', '.join(listed)}")
    return settings


def read_policies() -> list[Policy]:
    code = (HERE / "policies.hpp").read_text()
    headers = re.findall(r'#include "(wavekit/.*)"', code)
    library = "".join((INCLUDE / header).read_text() for header in headers)
    policies = []
    for heading, tunable, name in re.findall(r"(struct (\w+) : wavekit::(\w+))", code):
        users = [ops for path, ops in ops_by_source().items() if tunable in path.read_text()]
        settings = read_settings(name, body_of(heading, code), library)
        policies.append(Policy(name, [op for ops in users for op in ops], settings))
    return policies
