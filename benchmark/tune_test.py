"""Tests of the sweep's choices, on made-up times, and of its reading of the policies."""

import contextlib
import io
import itertools
import unittest
from collections import defaultdict
from collections.abc import Callable
from unittest import mock

import tune
from cases import HERE, Case, read_table
from sources import Policy, Setting, read_policies, read_settings

SMALL, LARGE = (Case("reduce", "f32", shape, "fn=ADD", "normal") for shape in ("9", "900"))
NARROW, WIDE = (Setting("block", n, f"static constexpr int kBlock = {n};") for n in (64, 512))
DEEP = Setting("depth", 8, "static constexpr int kDepth = 8;")
POLICY = Policy("ReducePolicy", ["reduce"], [NARROW, WIDE, DEEP])


def winners(time_of: Callable[[Case, tune.Choice], float | None]) -> dict[str, set[Setting]]:
    def timer(runs: list[tune.Run]) -> tune.Times:
        times = defaultdict(list)
        for run in runs:
            if time := time_of(*run):
                times[run].append(time)
        return times

    found = tune.tune(timer, POLICY, [SMALL, LARGE], 1.03)
    return {"+".join(case.shape for case in group): set(best.choice) for group, best in found}


class SweepTest(unittest.TestCase):
    def test_gains_of_different_fields_are_combined(self) -> None:
        found = winners(lambda _, choice: 10 - (WIDE in choice) - 2 * (DEEP in choice))
        self.assertEqual(found, {"9+900": {WIDE, DEEP}})

    def test_fields_that_clash_are_not(self) -> None:
        times: dict[tune.Choice, float] = {(): 10, (WIDE,): 9, (DEEP,): 8}
        self.assertEqual(winners(lambda _, choice: times.get(choice, 20)), {"9+900": {DEEP}})

    def test_cases_that_disagree_get_a_policy_each(self) -> None:
        best = {SMALL: NARROW, LARGE: WIDE}
        found = winners(lambda case, choice: 5 if choice == (best[case],) else 30 if choice else 10)
        self.assertEqual(found, {"9": {NARROW}, "900": {WIDE}})

    def test_a_gain_within_the_noise_is_ignored(self) -> None:
        self.assertEqual(winners(lambda _, choice: 9.8 if choice else 10), {})

    def test_a_gain_that_does_not_repeat_is_ignored(self) -> None:
        luck = {case: itertools.cycle([5, 5, 10]) for case in (SMALL, LARGE)}
        self.assertEqual(winners(lambda case, c: next(luck[case]) if c == (WIDE,) else 10), {})

    def test_a_setting_wins_nowhere_that_it_was_skipped(self) -> None:
        times = {SMALL: None, LARGE: 5}
        found = winners(lambda case, choice: times[case] if choice == (WIDE,) else 10)
        self.assertEqual(found, {"900": {WIDE}})

    def test_a_wrong_result_ends_the_sweep(self) -> None:
        results = [(tune.with_choice(SMALL, (WIDE,)), {"device": "any", "error": "failed: y[3]"})]
        with (
            mock.patch("tune.run_program", return_value=results),
            self.assertRaisesRegex(SystemExit, r"block=512/normal failed: y\[3\]"),
        ):
            tune.Device(HERE).time([(SMALL, (WIDE,))])

    def test_a_winner_is_printed_as_a_policy(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            tune.print_policy(POLICY, 2, [SMALL], tune.Winner((WIDE,), 2, 2))
        self.assertEqual(
            printed.getvalue().splitlines()[2:],
            [
                "struct TunedReducePolicy2 : wavekit::ReducePolicy {",
                "  static constexpr int kBlock = 512;",
                "};",
            ],
        )


class PoliciesTest(unittest.TestCase):
    LIBRARY = (
        "enum class Way {\n  kAny,\n  kFast,\n};\n"
        "struct P {\n  static constexpr int kTileBytes = 2 * 1024;\n"
        "  static constexpr Way kWay = Way::kAny;\n};\n"
    )
    LISTING = 'field("tile_bytes", t.tile_bytes, {512, 2048});\nfield("way", t.way, {1});\n'

    def test_defaults_are_left_out_and_enumerators_named(self) -> None:
        self.assertEqual(
            [each.declaration for each in read_settings("P", self.LISTING, self.LIBRARY)],
            [
                "static constexpr int kTileBytes = 512;",
                "static constexpr auto kWay = wavekit::Way::kFast;",
            ],
        )

    def test_a_field_on_one_side_only_is_named(self) -> None:
        with self.assertRaisesRegex(SystemExit, "no line for P::kWay"):
            read_settings("P", self.LISTING.splitlines()[0], self.LIBRARY)
        with self.assertRaisesRegex(SystemExit, "lacks: depth"):
            read_settings("P", self.LISTING + 'field("depth", t.depth, {1});', self.LIBRARY)

    def test_each_case_has_one_policy(self) -> None:
        ops = [op for policy in read_policies() for op in policy.ops]
        for case, _ in read_table(HERE / "cases.csv"):
            self.assertEqual(ops.count(case.op), 1, case)
