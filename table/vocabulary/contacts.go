package vocabulary

import (
	"regexp"
	"slices"
	"strings"

	"seglift/table"
)

// Contacts names the columns that say where to reach a customer, and whether one may. It is stored.
type Contacts struct {
	Address string   `json:"address,omitempty"`
	Consent []string `json:"consent,omitempty"`
	OptOut  []string `json:"opt_out,omitempty"`
}

// SuggestContacts recognises the columns by their headers and their contents.
func SuggestContacts(t *table.Table) Contacts {
	var contacts Contacts
	for _, c := range t.Columns {
		contacts = contacts.With(c.Name, suggestConsentRole(c))
	}
	contacts.Address = suggestAddress(t)
	return contacts
}

// RoleOf returns a column's role, or "".
func (c Contacts) RoleOf(column string) ContactRole {
	switch {
	case column == c.Address:
		return AddressRole
	case slices.Contains(c.Consent, column):
		return ConsentRole
	case slices.Contains(c.OptOut, column):
		return OptOutRole
	default:
		return ""
	}
}

// With returns the contacts in which a column has this role, or with "" none. There is only one column of addresses.
func (c Contacts) With(column string, role ContactRole) Contacts {
	isColumn := func(name string) bool { return name == column }
	c.Consent, c.OptOut = slices.DeleteFunc(slices.Clone(c.Consent), isColumn), slices.DeleteFunc(slices.Clone(c.OptOut), isColumn)
	if c.Address == column {
		c.Address = ""
	}
	switch role {
	case AddressRole:
		c.Address = column
	case ConsentRole:
		c.Consent = append(c.Consent, column)
	case OptOutRole:
		c.OptOut = append(c.OptOut, column)
	}
	return c
}

// ConsentColumns returns the columns of both kinds that say who may be contacted.
func (c Contacts) ConsentColumns() []string { return slices.Concat(c.Consent, c.OptOut) }

// Answers returns what those of the consent columns that t has say of each row. It is nil if there are none.
func (c Contacts) Answers(t *table.Table) (answers []Consent) {
	for _, column := range t.Columns {
		role := c.RoleOf(column.Name)
		if role != ConsentRole && role != OptOutRole {
			continue
		}
		if answers == nil {
			answers = make([]Consent, column.Len())
		}
		readColumn(column, role, answers)
	}
	return answers
}

// Forbidden marks the answers that forbid contact, and counts them. It is nil if none does.
func Forbidden(answers []Consent) (marks []bool, count int) {
	for row, answer := range answers {
		if !answer.Forbids() {
			continue
		}
		if marks == nil {
			marks = make([]bool, len(answers))
		}
		marks[row] = true
		count++
	}
	return marks, count
}

// Suppressed marks the customers whom the suggested consent columns forbid to contact, and names those columns.
// A blank marks nobody. If nobody is marked it returns nil and "".
func Suppressed(t *table.Table) (suppressed []bool, columns string) {
	contacts := SuggestContacts(t)
	suppressed, count := Forbidden(contacts.Answers(t))
	if count == 0 {
		return nil, ""
	}
	return suppressed, strings.Join(contacts.ConsentColumns(), ", ")
}

// PossibleRoles returns the roles that a column's contents allow.
func PossibleRoles(c *table.Column) []ContactRole {
	const mostAnswers = 50
	switch {
	case c.Kind == table.Date:
		return []ContactRole{OptOutRole}
	case c.Kind != table.Text && slices.ContainsFunc(c.Numbers, func(x float64) bool { return x < 0 || x > 0 && x != 1 }):
		return nil
	case c.Kind == table.Text && countLevels(c, isWrittenAddress) > 0:
		return []ContactRole{AddressRole}
	case c.Kind == table.Text && c.Levels.Len() > mostAnswers:
		return nil
	default:
		return []ContactRole{ConsentRole, OptOutRole}
	}
}

// someoneElse matches the words of a header over addresses that are not the customer's own.
var someoneElse = regexp.MustCompile(`\b(refer\w*|manager|rep|owner|agent|sales\w*|sender|from|reply|friend|staff|employee|store|` +
	`support|invit\w*|by|assign\w*|spouse|parent|gift)\b`)

// suggestAddress prefers a usual header, then one that speaks of mail, and then any column with an address for each customer.
func suggestAddress(t *table.Table) string {
	usual := t.Find(EmailNames...)
	if usual != nil && usual.Kind == table.Text && countLevels(usual, isWrittenAddress) > 0 {
		return usual.Name
	}
	if t.IDs != nil && t.Len() > 0 && IsAddress(t.IDs.At(0)) {
		return ""
	}
	best, bestRank := "", 0
	for _, c := range t.Columns {
		words := headerWords(c.Name)
		if c.Kind != table.Text || 2*countLevels(c, isWrittenAddress) <= min(c.Levels.Len(), sampledLevels) || someoneElse.MatchString(words) {
			continue
		}
		rank := 0
		switch {
		case strings.Contains(words, "mail") && HasWord(c.Name, "primary", "main", "preferred"):
			rank = 3
		case strings.Contains(words, "mail"):
			rank = 2
		case 4*c.Levels.Len() > c.Len():
			rank = 1
		}
		if rank > bestRank {
			best, bestRank = c.Name, rank
		}
	}
	return best
}

const sampledLevels = 100

// countLevels counts those of a text column's first levels that are such.
func countLevels(c *table.Column, such func(level string) bool) (count int) {
	for level := range min(c.Levels.Len(), sampledLevels) {
		if such(c.Levels.At(level)) {
			count++
		}
	}
	return count
}
