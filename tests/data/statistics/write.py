"""Writes scipy.json beside this file: seeded samples, with SciPy's figures for them."""

import json
from pathlib import Path

import numpy
import scipy
from scipy import stats

draw = numpy.random.default_rng(1)


def pair(seeds):
    baseline = draw.uniform(0.3, 0.6, seeds).round(4)
    own = (baseline + draw.normal(0.02, 0.02, seeds)).round(4)
    low, high = stats.t.interval(0.95, seeds - 1, own.mean(), stats.sem(own))
    p_value = stats.ttest_rel(own, baseline).pvalue
    return {"own": list(own), "baseline": list(baseline), "mean": own.mean(), "low": low, "high": high, "p": p_value}


def signed_ranks(size, decimals):
    differences = draw.normal(0.4, 1, size).round(decimals)
    counted = differences[differences != 0]
    has_ties = len(set(abs(counted))) < len(counted)
    exact = stats.PermutationMethod(n_resamples=numpy.inf) if has_ties else "exact"
    method = "asymptotic" if len(counted) > 50 else exact
    return {"differences": list(differences), "p": stats.wilcoxon(counted, method=method).pvalue}


pairs = [pair(seeds) for seeds in (2, 3, 3, 4, 5, 10, 31)]
means = numpy.array([[numpy.mean(own[side]) for own in pairs] for side in ("own", "baseline")])
ratios = means[0] / means[1]
sizes = [(2, 6), (3, 6), (6, 6), (11, 6), (25, 6), (50, 6), (9, 0), (14, 1), (51, 6), (120, 1)]
figures = {
    "scipy": scipy.__version__,
    "quantiles": [[degrees, stats.t.ppf(0.975, degrees)] for degrees in (1, 2, 3, 7, 8, 29, 499, 500, 9999)],
    "pairs": pairs,
    "across": {
        "geometric_mean": stats.gmean(ratios),
        "worst": min(ratios),
        "p": stats.wilcoxon(numpy.log(ratios)).pvalue,
    },
    "signed_ranks": [signed_ranks(*size) for size in sizes],
}
Path(__file__).with_name("scipy.json").write_text(json.dumps(figures) + "\n")
