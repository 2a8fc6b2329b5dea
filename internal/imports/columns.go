package imports

import (
	"context"
	"slices"

	"seglift/analysis/datafile"
	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// ColumnsNotKept is the code of the warning that an import's other columns could not be read.
const ColumnsNotKept = "columns_not_kept"

// readOtherColumns keeps what an import's file says of its customers apart from the test, so that segments can be learnt from it.
// The readout does not need those columns, so a fault in them is only a warning.
func (t *importedTest) readOtherColumns(ctx context.Context, file *tablefile.File, columns datafile.Columns) error {
	own, err := datafile.TestColumns(file, t.Plan.Protocol(), columns)
	if err != nil {
		return err
	}
	// A later test on these customers needs their households, and must not reach those who unsubscribed.
	household := file.Find(append([]string{t.Plan.Household}, vocabulary.HouseholdNames...)...)
	isOwn := func(name string) bool { return name == t.source.IDColumn || slices.Contains(own, name) }
	isDropped := func(c *table.Column) bool {
		return isOwn(c.Name) && !vocabulary.IsConsent(c.Name) && (household == nil || c.Name != household.Name)
	}
	if !slices.ContainsFunc(file.Fields, func(field *tablefile.Field) bool { return !isOwn(field.Name) }) {
		return nil
	}
	customers, err := file.Read(ctx, tablefile.Want{ID: columns.ID})
	if kind := problem.KindOf(err); kind == problem.Invalid || kind == problem.TooLarge {
		t.enrolment.Report.Warnings = append(t.enrolment.Report.Warnings, problem.Warningf(ColumnsNotKept,
			"the file's other columns were not kept, so segments cannot be learnt from them: %v", err))
		return nil
	}
	if err != nil {
		return err
	}
	customers.Columns = slices.DeleteFunc(customers.Columns, isDropped)
	isFeature := func(s feature.Suggestion) bool { return s.Role != feature.Ignored && s.Role != feature.ID }
	if slices.ContainsFunc(feature.Suggest(customers), isFeature) {
		t.others = customers
	}
	return nil
}
