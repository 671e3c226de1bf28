import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from pta_core.numerics.truncated import redraw_chi_square, truncated_normal


@pytest.mark.parametrize(
    ("lower", "upper"), [(-1, 2), (-30, 30), (3, 3.1), (6, 40), (-9.9, -9.5), (11, 12), (-60, -25)]
)
def test_truncated_normal_gives_scipys_quantiles_also_far_in_the_tails(lower, upper):
    levels = np.linspace(0.01, 0.99, 99)
    drawn = np.sort(truncated_normal(jnp.float32(levels), jnp.float32(lower), jnp.float32(upper)))
    exact = stats.truncnorm(lower, upper)
    np.testing.assert_allclose(drawn, exact.ppf(levels), atol=2e-3 * exact.std())


@pytest.mark.parametrize(("dimensions", "most"), [(1, 3.0), (4, 50.0), (300, 230.0)])
def test_chi_square_step_reaches_the_truncated_distribution(dimensions, most):
    rng, values = np.random.default_rng(0), jnp.full(20_000, most / 2)
    for _ in range(25):
        uniforms = jnp.float32(rng.random((2, len(values))))
        values = redraw_chi_square(uniforms, values, jnp.float32(dimensions), jnp.float32(most))
    exact = stats.chi2(dimensions)
    assert stats.kstest(np.asarray(values), lambda x: exact.cdf(x) / exact.cdf(most)).pvalue > 0.001
