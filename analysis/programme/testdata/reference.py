"""Writes reference.json: a small skewed sample, and what statsmodels makes of it."""

import json
from pathlib import Path

import numpy as np
import statsmodels.api as sm

rng = np.random.default_rng(1)
n = 300
held_out = rng.random(n) < 0.15
appetite = rng.lognormal(0, 1, n)
history = (rng.poisson(appetite) * rng.lognormal(3, 0.6, n)).round(2)
spend = (rng.poisson(appetite * np.where(held_out, 0.5, 0.7)) * rng.lognormal(3, 0.6, n)).round(2)


def fit(*covariates):
    result = sm.OLS(spend, np.column_stack([np.ones(n), ~held_out, *covariates])).fit(cov_type="HC2")
    return {"estimate": result.params[1], "se": result.bse[1]}


reference = {"heldOut": held_out.tolist(), "history": history.tolist(), "spend": spend.tolist(), "plain": fit(), "adjusted": fit(history)}
Path(__file__).with_name("reference.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
