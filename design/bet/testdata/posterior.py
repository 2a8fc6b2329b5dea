"""Writes posterior.json: the posteriors of partial pooling, and the chances of being best, by other routes than the package takes.

The effects are integrated as one multivariate normal with a nearly flat prior on their mean, the spread by adaptive
quadrature, and the chances are orthant probabilities. Run it in this folder with: python posterior.py
"""

import json

import numpy as np
from scipy import integrate, stats


def pool(means, variances, base):
    y, n = np.array(means), len(means)
    noise, flat = np.diag(variances), 1e6 * max(variances)

    def moments(log_spread):
        spread = np.exp(log_spread)
        prior = spread**2 * np.eye(n) + flat
        total = prior + noise
        gain = np.linalg.solve(total, noise)
        mean, variance = y - gain.T @ y, np.diag(noise - noise @ gain)
        fit = -0.5 * (np.linalg.slogdet(total / max(variances))[1] + y @ np.linalg.solve(total, y))
        return np.exp(fit) * stats.halfcauchy.pdf(spread, scale=base / 5) * spread * np.concatenate([[1], mean / base, (variance + mean**2) / base**2])

    sums = integrate.quad_vec(moments, np.log(base) - 16, np.log(base) + 8, epsabs=0, epsrel=1e-7, limit=200)[0]
    mean = base * sums[1 : n + 1] / sums[0]
    deviations = np.sqrt(base**2 * sums[n + 1 :] / sums[0] - mean**2)
    return {"base": base, "means": means, "variances": variances, "posterior_means": list(mean), "posterior_deviations": list(deviations)}


def chances(profits):
    mean, own, shared = (np.array([0, *column]) for column in zip(*profits))
    covariance = np.diag(own) + np.sqrt(np.outer(shared, shared))
    best = []
    for action in range(len(mean)):
        others = np.delete(np.eye(len(mean)) - np.eye(len(mean))[action], action, axis=0)
        ahead = stats.multivariate_normal(others @ mean, others @ covariance @ others.T, seed=1)
        best.append(float(ahead.cdf(np.zeros(len(others)))))
    return {"profits": [dict(zip(("mean", "own", "shared"), p)) for p in profits], "control": best[0], "actions": best[1:]}


schools = [28, 8, -3, 7, -1, 1, 18, 12], [s**2 for s in (15, 10, 16, 11, 9, 11, 10, 18)]
with open("posterior.json", "w") as file:
    json.dump({
        "pools": [
            pool([0.011], [4e-6], 0.04),
            pool([0.004, 0.013], [4e-5, 9e-6], 0.05),
            pool([-0.0017, 0.0012, 0.004, 0.0221], [6e-6, 9.6e-6, 1.5e-5, 9.6e-6], 0.05),
            pool([0.008, 0.007, 0.009, -0.01, 0.008, 0.0075], [4e-6, 4e-6, 5e-6, 2e-4, 6e-6, 3e-6], 0.04),
            pool([0.2, -0.01, 0.0], [1e-5, 1e-6, 1e-6], 0.02),
            pool(*schools, 125),
        ],
        "chances": [
            chances([(0.1, 0.02, 0.02)]),
            chances([(0.1, 0.02, 0.02), (-0.3, 0.09, 0.02)]),
            chances([(0.05, 0.001, 0.03), (0.06, 0.001, 0.04), (0.0, 0.2, 0.01)]),
            chances([(0.02 * i - 0.05, 0.01 + 0.002 * (i % 3), 0.01) for i in range(9)]),
        ],
    }, file, indent=1)
