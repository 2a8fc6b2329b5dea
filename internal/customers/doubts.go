package customers

import (
	"context"
	"fmt"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/table"
)

// DoubtfulShare is how much of a list may go missing, blank or unplaced in one version before the version is questioned.
const DoubtfulShare = 1.0 / 3

// ConfirmField is the field of the refusal that questions a version, and the one that answers it.
const ConfirmField = "confirm"

// doubts returns the signs that a file is not the next export of a list.
func (s *Service) doubts(ctx context.Context, content *datasetContent) ([]string, error) {
	previous, customers := content.previous, content.customers
	ids, err := s.IDs(ctx, previous.ID)
	if err != nil {
		return nil, err
	}
	var doubts []string
	missing := 0
	for row, match := range table.NewIndex(customers.IDs).Rows(ids) {
		if match < 0 && ids.At(row) != "" {
			missing++
		}
	}
	if float64(missing) > DoubtfulShare*float64(ids.Len()) {
		doubts = append(doubts, fmt.Sprintf("it lacks %s of the %s", human.Count(missing), human.Quantity(ids.Len(), "customer")))
	}
	if content.asOf.Before(previous.AsOf) && previous.AsOf.Before(s.db.Now()) {
		doubts = append(doubts, fmt.Sprintf("it is as of %s, which is before %s", human.Time(content.asOf), human.Time(previous.AsOf)))
	}
	if len(content.reports) < len(previous.Reports) { // there is one for each file
		doubts = append(doubts, "it came without a subscriber export, so it may hold people who are not subscribed")
	}
	return append(doubts, previous.emptiedColumns(customers)...), nil
}

// emptiedColumns names the columns in use that have gone blank, as they do when a join in an export breaks.
func (p *predecessor) emptiedColumns(customers *table.Table) (doubts []string) {
	for _, was := range p.Columns {
		column := customers.Column(was.Name)
		if column == nil || was.Role == feature.Ignored {
			continue
		}
		blank := countMissing(column)
		if float64(blank)/float64(customers.Len())-float64(was.Missing)/float64(p.Customers) > DoubtfulShare {
			doubts = append(doubts, fmt.Sprintf("%q is blank for %s", column.Name, human.Quantity(blank, "customer")))
		}
	}
	return doubts
}

// question returns the refusal that asks about a version, or nil if there is nothing to ask.
func question(file string, previous *predecessor, doubts []string) error {
	if len(doubts) == 0 {
		return nil
	}
	return problem.Fieldf(ConfirmField, "%s does not look like the next version of %s: %s. "+
		"Nothing has changed; check it, and if it is right, %s it",
		file, previous.Name, strings.Join(doubts, "; "), problem.Setting(ConfirmField))
}
