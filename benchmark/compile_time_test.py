"""Tests that the compile-time benchmark leaves no operation out."""

import re
import unittest

from compile_time import INCLUDE, UNITS


class UnitsTest(unittest.TestCase):
    def test_every_public_operation_is_called(self) -> None:
        code = "".join(path.read_text() for path in (INCLUDE / "wavekit").glob("*.hpp"))
        public = re.sub(r"namespace detail \{.*?\}  // namespace detail", "", code, flags=re.DOTALL)
        operations = set(re.findall(r"^void (\w+)\(Context& ctx", public, re.MULTILINE))
        statements = " ".join(unit.statement for unit in UNITS.values())
        self.assertIn("topk_backward", operations)
        self.assertEqual(operations - set(re.findall(r"wk::(\w+)", statements)), set())
