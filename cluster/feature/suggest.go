package feature

import (
	"regexp"
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/vocabulary"
)

// Suggestion is what a column looks fit for.
type Suggestion struct {
	Column string   `json:"column"`
	Role   Role     `json:"role"`
	Reason string   `json:"reason"`           // follows the column's name: "is the same in every row"
	Roles  []Role   `json:"roles,omitempty"`  // those that the column can take
	Levels []string `json:"levels,omitempty"` // of an ordered category, lowest first
}

// Suggest proposes a role for the id column and each other column of t. Ids, contact details,
// free text, constants and a test's own columns are left out.
func Suggest(t *table.Table) []Suggestion {
	var suggestions []Suggestion
	if t.IDColumn != "" {
		suggestions = append(suggestions, Suggestion{Column: t.IDColumn, Role: ID, Reason: "identifies each customer", Roles: []Role{ID}})
	}
	for _, c := range inspectAll(t.Columns) {
		column := c.Column
		s := Suggestion{Column: column.Name, Role: Ignored, Reason: c.unusable(), Roles: []Role{Ignored}}
		if column.Fault != "" {
			s.Reason += ": " + column.Fault
		}
		if s.Reason == "" {
			s.Roles = append(c.roles(), Ignored)
			s.Reason = c.unpromising()
		}
		if s.Reason == "" {
			s.Role, s.Levels = c.role()
			s.Reason = roleReasons[s.Role]
			if s.Role == Category && c.codes() {
				s.Reason = "holds codes, which name things and measure nothing"
			}
		}
		if c.filled == column.Len() && c.allDiffer() && column.Kind != table.Date && c.whole {
			s.Roles = append(s.Roles, ID)
		}
		suggestions = append(suggestions, s)
	}
	return suggestions
}

// roleReasons explain the roles that do not speak for themselves.
var roleReasons = map[Role]string{
	Ordered: "holds levels with a natural order",
	Date:    "holds dates, which count as days before the as-of time",
}

// codes reports whether the numbers are names, as in "region" or "store code" but not "days in status".
func (c contents) codes() bool {
	header := Words(c.Name)
	return c.Kind == table.Number && c.whole && c.low >= 0 && codeHeader.MatchString(header) && !amountHeader.MatchString(header)
}

// unusable says why the column cannot be a feature even on request.
func (c contents) unusable() string {
	switch {
	case c.Fault != "":
		return "has cells that cannot be read"
	case c.filled == 0:
		return "is empty"
	case table.Key(c.Name) == table.Key(table.NeverOrdered):
		return neverOrdered
	case c.distinct == 1 && c.filled == c.Len():
		return sameEverywhere
	case c.distinct == 1 && c.Kind != table.Text && !c.binary():
		return "has one value wherever it is filled in"
	}
	return ""
}

// Reasons to leave a column out.
const (
	sameEverywhere = "is the same in every row"
	contactDetails = "looks like contact details"
	anotherID      = "looks like an id"
	consent        = "records consent, which decides who may be contacted"
	neverOrdered   = "marks the subscribers who never ordered, who form a segment of their own"
	setAside       = "was set aside on request"
	weightless     = "has weight 0"
)

// Unsurprising reports whether the column was left out for a reason that needs no warning.
func (s Suggestion) Unsurprising() bool {
	return slices.Contains([]string{contactDetails, anotherID, consent, neverOrdered, setAside, weightless}, s.Reason)
}

// Headers are matched as lower-case words, and mostly by the last: "email_opens" is a number
// like any other, and "billing_email" is not.
var (
	idHeader       = regexp.MustCompile(`(^| )(id|uid|uuid|guid|key|leid|euid|ssn|iban)$|^id |^(customer|client|account|member|user|card|row|order|invoice) ?(id|no|nr|num|number|code|cd)$|^(index|unnamed( \d+)?)$`)
	contactHeader  = regexp.MustCompile(`(^| )(e ?mail|(tele)?phone|mobile|cell|tel|fax|address|street|ip|lat|latitude|lon|lng|longitude)( (no|number|code|address|line))?( ?\d)?$|^((first|last|full|middle|given|family|sur|user|nick|customer|client|contact|billing|shipping) ?)?name$`)
	codeHeader     = regexp.MustCompile(`(^| )(id|code|cd|zip|zipcode|postcode|type|category|channel|source|status|gender|sex|country|state|region|district|territory|branch|department|industry)$|^(store|shop)$|(store|shop|branch) (no|nr|num|number)$`)
	amountHeader   = regexp.MustCompile(`^(n|num|number|no|count|total) | (per|by|in|since|from|with|on|at) `)
	notesHeader    = regexp.MustCompile(`(^| )(notes?|comments?|remarks?|description|message|feedback)$`)
	postcodeHeader = regexp.MustCompile(`(^| )(zip|postal|post ?code|(zip|postal|pin) ?(code|cd)|post cd|plz|postleitzahl|cep)( ?(code|cd|no|number|prefix|area|district|sector|plus|\d))*$`)
	// Britain's, Canada's, the Netherlands', ZIP+4, and those of Japan and Brazil.
	postcodeValue = regexp.MustCompile(`(?i)^([a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} [a-z]{2}|\d{5}-\d{3,4}|\d{3}-\d{4})$`)
	contactValue  = regexp.MustCompile(`^\S+@\S+\.\S+$|^https?://|^\+?\(?\d[\d ().-]{7,}\d$`)
	wordBreak     = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	nonWord       = regexp.MustCompile(`[^\pL\d]+`)
)

// Words spells a header as lower-case words: "billingZIP_code" is "billing zip code".
func Words(header string) string {
	return strings.TrimSpace(nonWord.ReplaceAllString(strings.ToLower(wordBreak.ReplaceAllString(header, "$1 $2")), " "))
}

// unpromising says why the column is not suggested.
func (c contents) unpromising() string {
	const fewRows = 8 // any column of a table this small may differ in every row
	header := Words(c.Name)
	text := c.Kind == table.Text
	varied := !c.binary() && c.Kind != table.Date && (c.distinct > maxLevels || 2*c.distinct > c.filled)
	// Counts go by such headers as "mobile" and "email" too, but phone numbers and coordinates are large or fractional.
	code := text || c.low >= 100 || !c.whole && strings.HasPrefix(header, "l")
	switch {
	case vocabulary.IsConsent(c.Name):
		return consent
	case c.inTest != "":
		return c.inTest
	case header == "segment" || header == "cluster":
		return "looks like an earlier segmentation, or the arm of a test"
	case varied && c.whole && postcodeHeader.MatchString(header), varied && text && c.mostLevels(postcodeValue.MatchString):
		return contactDetails
	case varied && code && contactHeader.MatchString(header), text && c.mostLevels(contactValue.MatchString):
		return contactDetails
	case varied && c.whole && idHeader.MatchString(header):
		return anotherID
	case c.counting && c.filled > 3*fewRows && c.low <= 1:
		return "counts the rows"
	case text && varied && (notesHeader.MatchString(header) || c.mostLevels(isSentence)):
		return "looks like free text"
	case text && c.distinct == c.filled && c.filled > fewRows/2:
		return "differs in every row"
	case text && c.distinct > maxLevels && 2*c.distinct > c.filled:
		return "differs in most rows"
	}
	return ""
}

func isSentence(text string) bool { return strings.Count(text, " ") >= 5 }

// role returns the role that the contents call for, and the order of an ordered category.
func (c contents) role() (Role, []string) {
	switch {
	case c.binary():
		return Flag, nil
	case c.codes():
		return Category, nil
	case c.Kind == table.Number:
		return Number, nil
	case c.Kind == table.Date:
		return Date, nil
	}
	order := naturalOrder(c.Levels)
	if len(order) > 2 {
		return Ordered, order
	}
	return Category, order
}

// roles lists the roles that the column could have as a feature.
func (c contents) roles() []Role {
	switch {
	case c.binary():
		return []Role{Flag, Number, Category}
	case c.Kind == table.Number:
		return []Role{Number, Ordered, Category}
	case c.Kind == table.Date:
		return []Role{Date}
	}
	return []Role{Category, Ordered}
}
