"""The statistics that bench reports, against SciPy's and statsmodels'."""

import math
import random

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import bench


def run_of(values, groups=None):
    rows = [
        {"id": n, "input": f"q{n}", "external_quality_score": float(value)}
        | ({"group": groups[n]} if groups else {})
        for n, value in enumerate(values)
    ]
    return bench.score(rows).runs[0]


def compared(base, *new, groups=None):
    runs = [run_of(values, groups) for values in (base, *new)]
    return bench.compare(*runs).comparison.benchmarks


def pairs(wins, losses, n):
    rest = [1] * (n - wins - losses)
    return [0] * wins + [1] * losses + rest, [1] * wins + [0] * losses + rest


@pytest.mark.parametrize(("right", "n"), [(0, 1), (0, 20), (7, 20), (20, 20), (161, 198)])
def test_pass_fail_intervals_are_wilsons(right, n):
    (summary,) = run_of([1] * right + [0] * (n - right)).benchmarks

    assert summary.ci == pytest.approx(proportion_confint(right, n, method="wilson"), abs=1e-9)


def test_graded_intervals_approach_students():
    draw = random.Random(1)
    values = [draw.betavariate(6, 14) for _ in range(300)]

    (summary,) = run_of(values).benchmarks

    assert summary.ci == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval()), abs=2e-4
    )


@pytest.mark.parametrize(
    ("wins", "losses", "n"), [(20, 6, 198), (0, 0, 20), (5, 0, 5), (480, 520, 3000)]
)
def test_pass_fail_p_values_are_exact_mcnemars(wins, losses, n):
    (found,) = compared(*pairs(wins, losses, n))

    assert found.p_value == pytest.approx(mcnemar([[0, wins], [losses, 0]], exact=True).pvalue)


@pytest.mark.parametrize(("wins", "losses", "n"), [(20, 6, 198), (3, 9, 40), (4, 1, 20)])
def test_tangos_limits_are_where_the_score_test_turns(wins, losses, n):
    """The constrained likelihood is maximised numerically here, and in closed form in bench."""

    def score_statistic(delta):
        def minus_log_likelihood(q):
            cells = ((wins, q + delta), (losses, q), (n - wins - losses, 1 - 2 * q - delta))
            return -sum(count * math.log(share) for count, share in cells)

        bounds = (max(0, -delta) + 1e-12, (1 - delta) / 2 - 1e-12)
        q = optimize.minimize_scalar(
            minus_log_likelihood, bounds=bounds, options={"xatol": 1e-12}
        ).x
        return (wins - losses - n * delta) / math.sqrt(n * (2 * q + delta * (1 - delta)))

    (found,) = compared(*pairs(wins, losses, n))

    assert list(map(score_statistic, found.ci)) == pytest.approx([1.95996, -1.95996], abs=1e-4)


def test_graded_scores_get_the_paired_t_test():
    draw = random.Random(2)
    base = [draw.uniform(0.2, 0.7) for _ in range(40)]
    new = [value + draw.gauss(0.02, 0.05) for value in base]

    (found,) = compared(base, new)

    reference = stats.ttest_rel(new, base)
    assert found.p_value == pytest.approx(reference.pvalue)
    assert found.ci == pytest.approx(tuple(reference.confidence_interval()))


def test_groups_get_cluster_robust_errors():
    draw = random.Random(3)
    groups = [n // 5 for n in range(100)]
    shifts = [draw.gauss(0.02, 0.08) for _ in range(20)]
    new = [0.5 + shifts[group] + draw.gauss(0, 0.03) for group in groups]

    (found,) = compared([0.5] * 100, new, groups=groups)

    model = sm.OLS(np.array(new) - 0.5, np.ones(100))
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    assert found.p_value == pytest.approx(fit.pvalues[0])
    assert found.ci == pytest.approx(tuple(fit.conf_int()[0]))


def test_corrections_are_holms():
    base = [0] * 30 + [1] * 30
    others = [[1] * wins + [0] * (32 - wins) + [1] * 28 for wins in (12, 3, 9, 10)]

    found = compared(base, *others)

    reference = multipletests([each.uncorrected_p_value for each in found], method="holm")[1]
    assert [each.p_value for each in found] == pytest.approx(list(reference))


@pytest.mark.parametrize("alike", [0, 1, 17, 39, 40])
def test_samples_pair_by_id_from_wherever_the_files_orders_part(alike):
    rows = [{"id": n, "input": f"q{n}", "external_quality_score": n % 2} for n in range(40)]
    rest = [*rows[alike:], {"id": "new", "input": "?", "external_quality_score": 1}][::-1]
    runs = [bench.score(each).runs[0] for each in (rows, rows[:alike] + rest)]

    (found,) = bench.compare(*runs).comparison.benchmarks

    assert (found.paired, found.wins, found.losses, found.left_out["added"]) == (40, 0, 0, 1)
