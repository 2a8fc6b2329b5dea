package design

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// ofTheTest are the headers that a file of results gives to what happened at the send or after it.
var ofTheTest = []string{"arm", "converted", "window_orders", "sent", "wave", "wrong_campaign"}

func (p *Plan) checkVarianceReduction(f *faults) {
	f.require(p.SpendCap >= 0 && !math.IsInf(p.SpendCap, 0), "spend_cap", "must be an amount above 0; remove it to count all spend")
	f.require(len(p.Covariates) <= MaxCovariates, "covariates", "a plan may have at most %d; keep those that predict best", MaxCovariates)
	var taken []string
	for i, name := range p.Covariates[:min(len(p.Covariates), MaxCovariates)] {
		field, lower := fmt.Sprintf("covariates[%d]", i), strings.ToLower(name)
		f.name(field, name, "a column that is known before the send")
		f.require(!slices.Contains(taken, lower), field, "%q is listed twice; remove one", name)
		f.require(!slices.Contains(ofTheTest, lower) && !strings.HasPrefix(lower, "guardrail_"), field,
			"%q is not known until the send or after it; remove it, and name only columns from before the send", name)
		taken = append(taken, lower)
	}
}
