package planning

import (
	"context"
	"slices"
	"strings"

	"seglift/analysis/history"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/drafts"
)

// suggestFromOrders gives a new draft what its order history can tell, and says what that was.
// Lifts wait until they are asked for, since only the marketer knows whether the campaigns are the same as before.
func (p Pages) suggestFromOrders(ctx context.Context, draft drafts.Draft) (string, error) {
	figures, err := p.App.Segments.LastWindow(ctx, draft.SegmentationID, draft.Plan)
	if err != nil {
		return "", err
	}
	return apply(figures.Suggest(draft.Plan)), nil
}

// fillIn gives a draft the figures that the past suggests, or only the covariates and their gain, and says what it filled in.
func (p Pages) fillIn(r Request, draft drafts.Draft, covariatesOnly bool) (string, error) {
	plan := draft.Plan
	if covariatesOnly {
		for _, feature := range r.segmentation.Result.Features {
			if !slices.Contains(plan.Covariates, feature.Column) && len(plan.Covariates) < design.MaxCovariates {
				plan.Covariates = append(plan.Covariates, feature.Column)
			}
		}
	}
	found, err := p.App.Drafts.Suggest(r.Request.Context(), draft)
	switch {
	case err != nil:
		return "", err
	case covariatesOnly:
		gain := slices.DeleteFunc(found.Suggestions, func(s history.Suggestion) bool { return s.Field != "adjust_gain" })
		return strings.TrimSpace("The test now adjusts for " + human.List(plan.Covariates, "and") + ". " + apply(gain)), nil
	case len(found.Suggestions) == 0:
		return "", problem.Invalid.Errorf(
			"the order history is too short for this window, and no earlier test had these campaigns; type your own figures")
	}
	return apply(found.Suggestions), nil
}

var suggestedWords = map[string]string{
	"baseline": "the baselines", "margin": "the margins", "spend_spread": "the spread of spend",
	"adjust_gain": "the noise that adjusting removes",
}

// apply takes the suggestions, and says where they came from.
func apply(suggestions []history.Suggestion) string {
	var fromOrders []string
	var fromTests string
	for _, suggestion := range suggestions {
		suggestion.Apply()
		switch words := suggestedWords[suggestion.Field]; {
		case words == "":
			fromTests = "The expected lifts are those of earlier tests."
		case !slices.Contains(fromOrders, words):
			fromOrders = append(fromOrders, words)
		}
	}
	if fromOrders == nil {
		return fromTests
	}
	return strings.TrimSpace("The last window in your order history gave " + human.List(fromOrders, "and") + ". " + fromTests)
}
