"""Tests that check_isa.py and check_launches.py fail on each kind of bad kernel."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

import check_isa
import check_launches

from cases import HERE, Case, read_table

FIELDS = {
    "group_segment_fixed_size": "0",
    "kernarg_segment_size": "256",
    "max_flat_workgroup_size": "256",
    "private_segment_fixed_size": "0",
    "uses_dynamic_stack": "false",
    "vgpr_count": "40",
    "vgpr_spill_count": "0",
    "wavefront_size": "64",
}
WIDE = ("global_load_dwordx4", "global_store_dwordx4")
COPY = Case("transpose", "f32", "64x64", "perm=1:0", "normal")


def assembly(code: tuple[str, ...] = WIDE, target: str = "gfx942", **changes: int | str) -> str:
    lines = [f'\t.amdgcn_target "amdgcn-amd-amdhsa--{target}"', "copy:"]
    lines += [f"\t{mnemonic} v0, v[4:5], off" for mnemonic in code]
    lines += [".Lfunc_end0:", "amdhsa.kernels:", "  - .name:  copy"]
    lines += [f"    .{field}: {value}" for field, value in (FIELDS | changes).items()]
    return "\n".join(lines)


class CheckTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name) / "file"

    def isa_report(self, text: str) -> str:
        """Empty if the check passes."""
        self.file.write_text(text)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            return "" if check_isa.check(self.file, list_all=False) else printed.getvalue()

    def launch_report(self, text: str, line: str = "copy 8 256 0", case: Case = COPY) -> str:
        self.file.write_text(f"#!/bin/sh\necho launch {line}\n")
        self.file.chmod(0o700)
        kernels = {kernel.name: kernel for kernel in check_isa.read_kernels(text)}
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            passed = check_launches.check(self.file, [case], check_isa.read_target(text), kernels)
        return "" if passed else printed.getvalue()

    def test_kernels_at_the_limits_pass(self) -> None:
        full = assembly(group_segment_fixed_size=65536, kernarg_segment_size=4096)
        self.assertEqual(self.isa_report(full), "")
        self.assertEqual(self.launch_report(full, f"copy {2**24 - 1} 256 0"), "")
        self.assertEqual(self.launch_report(assembly(target="gfx950"), "copy 8 256 163840"), "")
        code = ("global_load_b128", "global_load_d16_hi_b16", "global_store_b128")
        self.assertEqual(self.launch_report(assembly(code, "gfx1201", wavefront_size=32)), "")

    def test_each_fault_in_a_kernel_is_named(self) -> None:
        for text, fault in [
            (assembly(vgpr_spill_count=3), "3 spilled registers"),
            (assembly(private_segment_fixed_size=16), "16 private bytes"),
            (assembly(uses_dynamic_stack="true"), "unbounded private bytes"),
            (assembly(group_segment_fixed_size=65537), "65537 bytes of shared memory"),
            (assembly(kernarg_segment_size=4100), "4100 bytes of arguments"),
            (assembly(target="gfx1100"), "64 lanes"),
            (assembly().split("amdhsa.kernels")[0], "0 kernels"),
        ]:
            self.assertIn(fault, self.isa_report(text))

    def test_a_missing_field_is_no_pass(self) -> None:
        with self.assertRaises(ValueError):
            self.isa_report(assembly().replace("vgpr_spill_count", "renamed"))

    def test_each_fault_in_a_launch_is_named(self) -> None:
        for line, fault in [
            ("copy 8 256 65536", "65600 bytes of shared memory"),
            ("copy 8 512 0", "a block of 512 threads"),
            (f"copy {2**24} 256 0", "a grid of 4294967296 threads"),
            ("other 8 256 0", "no assembly of other"),
            ("", "nothing was launched"),
        ]:
            self.assertIn(fault, self.launch_report(assembly(group_segment_fixed_size=64), line))

    def test_narrow_or_flat_accesses_fail_even_beside_a_wide_one(self) -> None:
        for code, fault in [
            (WIDE + ("global_load_dword",) * 5, "loads are mostly global of 32 bits"),
            (WIDE + ("global_store_b64",) * 3, "stores are mostly global of 64 bits"),
            (WIDE + ("global_load_ushort",) * 9, "loads are mostly global of 16 bits"),
            (WIDE + ("flat_load_dwordx4",) * 2, "loads are mostly flat of 128 bits"),
            (WIDE[:1], "no global stores"),
        ]:
            self.assertIn(fault, self.launch_report(assembly(code)))

    def test_only_the_narrower_side_of_a_cast_may_move_less(self) -> None:
        text = assembly(("global_load_dwordx4", "global_store_dwordx2"))
        narrowing = Case("cast", "f32", "64", "to=bf16", "normal")
        widening = Case("cast", "bf16", "64", "to=f32", "normal")
        self.assertEqual(self.launch_report(text, case=narrowing), "")
        self.assertIn("stores are mostly", self.launch_report(text, case=widening))

    def test_each_case_has_one_source(self) -> None:
        for case, _ in read_table(HERE / "cases.csv"):
            (types,) = check_launches.units([case]).values()
            self.assertIn(case.dtype, types.split())


if __name__ == "__main__":
    unittest.main()
