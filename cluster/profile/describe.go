package profile

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// trait is one way in which a segment stands out.
type trait struct {
	words    string
	strength float64 // in standard deviations
}

// Effects, in standard deviations. A notable one is worth a place in a description.
const (
	slightEffect  = 0.15
	NotableEffect = 0.4
	strongEffect  = 1.5
)

// Describe words a segment's three strongest traits: "high spend, ordered recently, mostly Pro".
func (profile Profile) Describe(label int) string {
	const shown, average = 3, "close to the average customer"
	traits := findTraits(profile, label)
	var words []string
	for _, t := range traits {
		if len(words) < shown && t.strength >= NotableEffect && !slices.Contains(words, t.words) {
			words = append(words, t.words)
		}
	}
	switch {
	case len(words) > 0:
		return strings.Join(words, ", ")
	case len(traits) > 0:
		return average + " (if anything, " + traits[0].words + ")"
	}
	return average
}

// findTraits returns a trait for each feature in which the segment differs at all, the strongest first.
func findTraits(profile Profile, label int) (traits []trait) {
	for _, rows := range profile {
		// Of a category, say what the segment is, rather than what it is not.
		row := slices.MaxFunc(rows, func(a, b Row) int { return cmp.Compare(excess(a, label), excess(b, label)) })
		effect := row.Effects[label]
		switch {
		case math.Abs(effect) < slightEffect || effect*excess(row, label) <= 0: // logs can part the effect from the mean that is shown
		case row.Kind == ShareKind:
			traits = append(traits, trait{levelWords(row, *row.Values[label], standsAlone(profile, row)), math.Abs(effect)})
		default:
			traits = append(traits, trait{numberWords(row, effect), math.Abs(effect)})
		}
	}
	slices.SortStableFunc(traits, func(a, b trait) int { return cmp.Compare(b.strength, a.strength) })
	return traits
}

func excess(row Row, label int) float64 {
	return *cmp.Or(row.Values[label], &row.Overall) - row.Overall
}

var (
	recencyHeader = regexp.MustCompile(`^recency( days)?$|(last|since) (order|purchase)(ed)?( at| date| on| days)?$`)
	sinceHeader   = regexp.MustCompile(`^(?:days|weeks|months) since (.+)`)
	countHeader   = regexp.MustCompile(`^(?:n|num|number|no)(?: of)? (.+)|^((?:.+ )?(?:order|purchase|transaction|visit|session|login|open|click|item|return|ticket|call|complaint)s)$`)
	birthYear     = regexp.MustCompile(`^(birth ?year|year (of )?birth|year born)$`)
	vagueLevel    = regexp.MustCompile(`(?i)^(yes|no|true|false|none|other|unknown|\(.*\)|.{1,2}|\PL.*)$`)
)

func numberWords(row Row, effect float64) string {
	name := columnWords(row.Column)
	called, _ := phrase(name, row.Column)
	since, isSince := matched(sinceHeader, name)
	counted, isCount := matched(countHeader, name)
	pick := func(low, high string) string {
		if effect < 0 {
			return low
		}
		return high
	}
	very := ""
	if math.Abs(effect) >= strongEffect {
		very = "very "
	}
	switch {
	case recencyHeader.MatchString(name):
		return pick("ordered recently", "last ordered long ago")
	case isSince:
		return pick("recent ", "long since ") + since
	case isCount:
		return very + pick("few ", "many ") + counted
	case strings.HasPrefix(name, "tenure"):
		return pick("newer customers", "long-standing customers")
	case name == "age", row.Kind == DaysKind && strings.Contains(name, "birth"):
		return pick("younger", "older")
	case birthYear.MatchString(name):
		return pick("older", "younger")
	case row.Kind == DaysKind:
		return pick("recent ", "early ") + called
	}
	return very + pick("low ", "high ") + called
}

// matched returns what a pattern captures of a column's words, if it matches and that is plain.
func matched(pattern *regexp.Regexp, name string) (string, bool) {
	if !pattern.MatchString(name) {
		return "", false
	}
	return phrase(pattern.ReplaceAllString(name, "$1$2"), name)
}

func levelWords(row Row, share float64, standsAlone bool) string {
	level := row.Level
	name, _ := phrase(columnWords(row.Column), row.Column)
	if share < row.Overall { // only a flag is described by what it lacks
		level, share = "no", 1-share
	}
	degree := "more often "
	switch {
	case share >= 0.995:
		degree = "all "
	case share > 0.5:
		degree = "mostly "
	}
	switch folded := strings.ToLower(level); {
	case folded == "no" || folded == "none":
		return strings.TrimPrefix(degree, "all ") + lacking(name)
	case strings.HasPrefix(folded, "no "): // "No internet service" says the same in every column
		return strings.TrimPrefix(degree, "all ") + folded
	case standsAlone:
		return degree + level
	}
	return name + " " + degree + level
}

// lacking words the absence of what a column records: "no partner", "no children", "not subscribed".
func lacking(name string) string {
	first, rest, _ := strings.Cut(name, " ")
	switch {
	case first == "has" && rest != "":
		return "no " + rest
	case first == "is" && rest != "":
		return "not " + rest
	case strings.HasSuffix(first, "ed") || first == "bought":
		return "not " + name
	}
	return "no " + name
}

// standsAlone reports whether a level is understood without its column's name, as "Pro" is and "yes" is not.
func standsAlone(profile Profile, row Row) bool {
	shared := func(other Row) bool { return other.Level == row.Level && other.Column != row.Column }
	return !vagueLevel.MatchString(row.Level) &&
		!slices.ContainsFunc(profile, func(rows []Row) bool { return slices.ContainsFunc(rows, shared) })
}
