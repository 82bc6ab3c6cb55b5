"""Redraws the manual's chart and its tables of the case list, from h100_results.csv."""

import argparse
import re
import statistics
import sys
from collections.abc import Iterable

from cases import HERE, read_table
from compare import (
    PEERS,
    RESULT_COLUMNS,
    STORED_DEVICE,
    STORED_PEERS,
    Score,
    geometric_means,
    read_peers,
    score,
)

RESULTS = HERE / "h100_results.csv"
PAGE = HERE.parent / "docs" / "performance.md"
CHART = HERE.parent / "docs" / "images" / "h100.svg"

# Each row of the chart and the summary, and the values of Score.group that it takes.
FAMILIES = {
    "`topk`, along rows": ["topk"],
    "`topk`, along columns": ["topk (columns)"],
    "`softmax_topk`": ["softmax_topk"],
    "`softmax`, `log_softmax`": ["softmax", "log_softmax"],
    "`softmax_backward`": ["softmax_backward"],
    "`cross_entropy` with its gradient": ["cross_entropy"],
    "`reduce_tensor`": ["reduce"],
    "`reduce_tensor` with indices": ["arg_reduce"],
    "`transpose`": ["transpose"],
    "`split`, `concat`": ["split", "concat"],
    "`cast`": ["cast"],
}


def read_scores() -> list[Score]:
    """In the case list's order. Exits unless all of it passed, so that no loss can drop out."""
    results = [
        (case, row)
        for case, row in read_table(RESULTS, *RESULT_COLUMNS)
        if STORED_DEVICE in row["device"] and not row["variant"]
    ]
    scores = {each.case: each for each in score(results, read_peers([STORED_PEERS]))}
    cases = [case for case, _ in read_table(HERE / "cases.csv")]
    if missing := [str(case) for case in cases if case not in scores]:
        sys.exit(f"{RESULTS} has no time from an {STORED_DEVICE} for {', '.join(missing)}")
    return [scores[case] for case in cases]


def by_family(scores: list[Score]) -> dict[str, list[Score]]:
    family_of = {group: name for name, groups in FAMILIES.items() for group in groups}
    return {name: [each for each in scores if family_of[each.group] == name] for name in FAMILIES}


def table(heading: str, rows: Iterable[str]) -> str:
    rule = "|---" * (heading.count("|") + 1)
    return f"| {heading} |\n{rule}|\n" + "".join(f"| {row} |\n" for row in rows)


def summary_row(name: str, scores: list[Score]) -> str:
    share = statistics.median(each.ratios["share"] for each in scores)
    means = geometric_means(scores)
    return f"{name} | {len(scores)} | {share:.0%} | {means['x best']:.2f} | {means['x eager']:.1f}"


def peer_cell(each: Score) -> str:
    return f"{each.time * each.ratios['x best']:.1f}, {PEERS[each.best_peer]}"


def topk_row(each: Score) -> str:
    case = each.case
    data = "" if case.data in ("normal", "uniform") else f", {case.data}"
    notes = ", unsorted" * (not case.flag("sorted")) + ", smallest" * (not case.flag("largest"))
    return (
        f"{case.dtype} {case.shape}{data} | {case.k}{notes} | {each.time:.1f} | "
        f"{each.time * each.ratios['share']:.1f} | {peer_cell(each)} | {each.ratios['x best']:.2f}"
    )


def loss_row(each: Score) -> str:
    case = each.case
    return f"{case.op} {case.dtype} {case.shape}, {case.args} | {each.time:.1f} | {peer_cell(each)}"


def tables(scores: list[Score]) -> dict[str, str]:
    """By the heading that each is under."""
    losses = [each for each in scores if each.ratios["x best"] < 1 / 1.05]
    return {
        "## The case list": table(
            "operation | cases | median share | against the best peer | against PyTorch eager",
            (summary_row(*family) for family in by_family(scores).items()),
        ),
        "### Top-k": table(
            "input | k | us | floor | best peer | ratio",
            (topk_row(each) for each in scores if each.group == "topk"),
        ),
        "### Where a peer wins": table(
            "case | us | best peer",
            map(loss_row, sorted(losses, key=lambda each: each.ratios["x best"])),
        ),
    }


def with_tables(page: str, scores: list[Score]) -> str:
    for heading, text in tables(scores).items():
        old = re.search(rf"^{heading}\n(?:[^|#\n].*\n|\n)*((?:\|.*\n)+)", page, re.MULTILINE)
        if not old:
            sys.exit(f"{PAGE} has no table under '{heading}'")
        page = page[: old.start(1)] + text + page[old.end(1) :]
    return page


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    import chart  # Only this needs matplotlib, so the tables can be tested without it.

    scores = read_scores()
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), scores), encoding="utf-8")
    chart.draw(by_family(scores), CHART)


if __name__ == "__main__":
    main()
