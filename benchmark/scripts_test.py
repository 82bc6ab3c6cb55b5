"""Tests of the scripts that read case lists, make sweeps, and compare and publish results."""

import contextlib
import io
import math
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import compare
import publish
import sweep
from cases import ELEMENT_BYTES, HERE, Case, Row, read_table

CLEAN = "op,dtype,shape,args,data\ntopk,f32,4x9,axis=1 k=2,ties\n"


def read(contents: bytes) -> list[Case]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cases.csv"
        path.write_bytes(contents)
        return [case for case, _ in read_table(path)]


def result(case: Case, time: float, error: str = "") -> Row:
    figures = {"time": str(time), "floor": "10", "GBps": "1"}
    return case, {"variant": "", "device": "any", "error": error, **figures}


class CaseListTest(unittest.TestCase):
    def test_a_spreadsheet_export_reads_like_a_clean_file(self) -> None:
        exported = (CLEAN + ",,,,\n\n").replace("\n", "\r\n").encode("utf-8-sig")
        self.assertEqual([str(case) for case in read(exported)], ["topk/f32/4x9/axis=1,k=2/ties"])

    def test_delimiters_capitals_and_titles_make_no_difference(self) -> None:
        clean = CLEAN + "reduce,bf16,4x9,fn=MAX axes=0:1,normal\n"
        for saved in [
            clean.replace(",", ";"),
            clean.replace(",", "\t"),
            clean.upper(),
            clean.title(),
            "Cases by op, dtype, shape, args and data\n\n" + clean,
            "sep=;\n" + clean.replace(",", ";"),
        ]:
            self.assertEqual(read(saved.encode()), read(clean.encode()), saved)
        self.assertEqual(read(clean.lower().encode())[1].args, "fn=MAX axes=0:1")

    def test_an_unusable_file_gets_its_cause(self) -> None:
        for contents, cause in [
            (CLEAN.encode("utf-16"), "UTF-8"),
            (CLEAN.replace("dtype", "type").encode(), "no line names all"),
            (CLEAN.replace("4x9", "4*9").encode(), r":2: 'topk/f32/4\*9"),
        ]:
            with self.assertRaisesRegex(SystemExit, cause):
                read(contents)

    def test_every_case_has_a_stored_target(self) -> None:
        stored = compare.read_peers([compare.STORED_PEERS])
        for case, _ in read_table(HERE / "cases.csv"):
            self.assertIn("target", stored[case])


class SweepTest(unittest.TestCase):
    def test_the_seed_decides_the_cases(self) -> None:
        first, again, other = (
            sweep.generate(sweep.parse(["topk", "-", "--seed", seed])) for seed in "112"
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_cases_are_valid_and_large_enough(self) -> None:
        for family in sweep.FAMILIES:
            for case in sweep.generate(sweep.parse([family, "-", "--count", "1000"])):
                size = math.prod(case.lengths) * ELEMENT_BYTES[case.dtype]
                self.assertTrue(64e6 <= size <= 512e6, case)
                length = case.lengths[case.axes[0]]
                self.assertTrue(1 <= int(case.text("k", "1")) <= length, case)
                self.assertEqual(sum(case.integers("sizes") or [length]), length)
                if perm := case.integers("perm"):
                    self.assertEqual(sorted(perm), list(range(len(case.lengths))))


class CompareTest(unittest.TestCase):
    NORMAL = Case("topk", "f32", "4x9", "k=2", "normal")
    TIES = NORMAL._replace(data="ties")

    def test_ratios_order_and_means(self) -> None:
        peers = {
            self.NORMAL: {"torch": 160.0, "cub": 40.0, "target": 10.0},
            self.TIES: {"torch": 80.0, "target": 80.0},
        }
        scores = compare.score([result(self.TIES, 40), result(self.NORMAL, 20)], peers)
        self.assertEqual([each.best_peer for each in scores], ["cub", "torch"])
        self.assertEqual(scores[0].ratios, {"share": 0.5, "/target": 2, "x best": 2, "x eager": 8})
        self.assertEqual(scores[1].ratios["/normal"], 2)
        self.assertAlmostEqual(compare.geometric_means(scores)["x eager"], 4)

    def test_only_rows_too_long_for_the_chip_are_judged_on_two_reads(self) -> None:
        for op, shape, axes, share in [
            ("softmax", "9x524288", "1", 0.5),
            ("softmax", "9x524289", "1", 0.75),
            ("softmax", "16384x1000", "0", 0.5),
            ("softmax", "16385x1000", "0", 0.75),
            ("softmax", "100000x5", "0", 0.5),
            ("softmax", "1000x9x500", "0:2", 0.5),
            ("softmax_backward", "9x262145", "1", 0.5 * 5 / 3),
            ("reduce", "9x9999999", "1", 0.5),
        ]:
            case = Case(op, "f32", shape, f"axes={axes}", "normal")
            self.assertAlmostEqual(compare.score([result(case, 20)], {})[0].fair_share, share)

    def test_a_failure_sets_the_status_and_a_skip_does_not(self) -> None:
        for error, status in [("failed: wrong index", 1), ("skipped: no such type", 0)]:
            results = [result(self.NORMAL, 20), result(self.TIES, 0, error)]
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                self.assertEqual(compare.report(results, [], None), status)
            self.assertIn(error, printed.getvalue())


class PublishTest(unittest.TestCase):
    def test_the_manual_has_the_stored_results(self) -> None:
        page = publish.PAGE.read_text(encoding="utf-8")
        message = "run benchmark/publish.py"
        self.assertEqual(page, publish.with_tables(page, publish.read_scores()), message)

    def test_a_loss_is_listed_and_the_text_around_it_stays(self) -> None:
        ratios = {"share": 0.5, "x best": 0.8, "x eager": 2}
        scores = [replace(each, time=10, ratios=ratios) for each in publish.read_scores()]
        headings = publish.tables(scores)
        old = "".join(f"{heading}\n\nBefore.\n\n| old |\n\nAfter.\n" for heading in headings)
        page = publish.with_tables(old, scores)
        self.assertEqual([page.count(word) for word in ("Before", "| old", "After")], [3, 0, 3])
        self.assertIn("| `cast` | 3 | 50% | 0.80 | 2.0 |", page)
        self.assertIn("| softmax bf16 131072x512, axis=1 | 10.0 | 8.0, JAX |", page)
