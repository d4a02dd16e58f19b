"""False-positive rates where the drug does nothing: python -m tests.benchmarks.validity [STUDIES]

Every study goes through the whole pipeline, with its animals fitted together.
"""

import sys
from collections import defaultdict

import numpy as np
from loky import get_reusable_executor
from scipy.stats import binom

from tests.designs import null_designs
from tgal_engine import compare
from tgal_engine.data.comparison import ALPHA, NETWORKS


def false_positives(seed):
    """For each design and table: the share of items with p under 0.05, and whether any passed each correction."""
    rates = {}
    for design, project, settings in null_designs(seed):
        for table in compare(project, settings).comparison.tables:
            p, fdr, fwe = (table.figures[name] <= ALPHA for name in ("p", "p_fdr", "p_fwe"))
            rates[design, table.scale, table.measure] = (
                p.any() if table.scale == NETWORKS else p.mean(),
                fdr.any(),
                fwe.any(),
            )
    return rates


def main(studies=200):
    designs = defaultdict(lambda: defaultdict(list))
    for rates in get_reusable_executor(2).map(false_positives, range(studies)):
        for (design, *table), own in rates.items():
            designs[design][" ".join(table)].append(own)
    tests = 2 * sum(map(len, designs.values()))
    bound = binom.isf(ALPHA / tests, studies, ALPHA) / studies
    print(f"{studies} studies. By chance the worst of {tests} valid tests may reach {bound:.1%}.")
    print("Uncorrected / any at FDR / any family-wise: the mean over the tables, the worst, the first table, edges")
    for design, tables in designs.items():
        rates = np.array([np.mean(own, 0) for own in tables.values()])
        shown = (
            " / ".join(f"{rate:.1%}" for rate in own) for own in (rates.mean(0), rates.max(0), rates[0], rates[-1])
        )
        print(f"{design:13}", *shown, f"worst: {list(tables)[rates.max(1).argmax()]}", sep="   ")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
