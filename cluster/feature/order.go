package feature

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"seglift/table"
)

// ladders are vocabularies whose order everybody knows, lowest first.
var ladders = [][]string{
	{"very low", "low", "medium", "mid", "moderate", "high", "very high"},
	{"bronze", "silver", "gold", "platinum", "diamond"},
	{"very small", "small", "medium", "large", "very large"},
	{"xxs", "xs", "s", "m", "l", "xl", "xxl"},
	{"never", "rarely", "seldom", "occasionally", "sometimes", "often", "frequently", "usually", "always"},
	{"never", "yearly", "annually", "quarterly", "monthly", "fortnightly", "weekly", "daily"},
	{"very poor", "poor", "fair", "average", "good", "very good", "excellent"},
	{"strongly disagree", "disagree", "neutral", "agree", "strongly agree"},
	{"very dissatisfied", "dissatisfied", "neutral", "satisfied", "very satisfied"},
	{"cold", "cool", "warm", "hot"},
}

// band matches a level that is a numbered item or a range: "2) Silver", "18-24", "$50k to $75k", "65+", "under 18".
var band = regexp.MustCompile(`^(<=?|under|less than|up to|>=?|over|more than)? ?\p{Sc}?(\d[\d,]*(?:\.\d+)?)(k?)($|\+|\)| ?(?:-|–|to) ?\p{Sc}?\d[\d,.]*(k?)| (?:and|or) )`)

// naturalOrder returns the levels from lowest to highest, or nil when they have no evident order.
func naturalOrder(levels *table.Strings) []string {
	if levels.Len() > 3*maxLevels {
		return nil
	}
	for _, ladder := range ladders {
		order := orderBy(levels, func(level string) (float64, bool) {
			rung := slices.Index(ladder, level)
			return float64(rung), rung >= 0
		})
		if order != nil {
			return order
		}
	}
	isBand := func(level string) bool { return strings.Trim(level, "0123456789") != "" }
	if order := orderBy(levels, bandStart); slices.ContainsFunc(order, isBand) {
		return order // digits alone are text only when they are codes, such as 001
	}
	return nil
}

func orderBy(levels *table.Strings, place func(level string) (float64, bool)) []string {
	places := map[string]float64{}
	order := make([]string, levels.Len())
	for i := range order {
		order[i] = strings.Clone(levels.At(i))
		at, ok := place(table.Fold(order[i]))
		if !ok {
			return nil
		}
		places[order[i]] = at
	}
	slices.SortFunc(order, func(a, b string) int { return cmp.Or(cmp.Compare(places[a], places[b]), cmp.Compare(a, b)) })
	return order
}

func bandStart(level string) (float64, bool) {
	parts := band.FindStringSubmatch(level)
	if parts == nil {
		return 0, false
	}
	start, err := strconv.ParseFloat(strings.ReplaceAll(parts[2], ",", ""), 64)
	if parts[3] == "k" || parts[5] == "k" && start < 1000 {
		start *= 1000
	}
	const nudge = 1e-6 // "under 18" comes before "18-24"
	switch parts[1] {
	case "":
	case ">", ">=", "over", "more than":
		start += nudge
	default:
		start -= nudge
	}
	return start, err == nil
}
