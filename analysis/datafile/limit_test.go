package datafile_test

import (
	"strings"
	"testing"

	"seglift/analysis/datafile"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/tablefile"
)

func TestMoreAssignmentsThanTheLimitAreRefused(t *testing.T) {
	file := must(tablefile.OpenReader(strings.NewReader("id,segment,arm\n"+strings.Repeat("1,s1,\n", table.MaxCustomers+1)), "assignments.csv", tablefile.Options{}))
	defer file.Close()
	_, err := datafile.ReadAssignments(t.Context(), file, planOf().Protocol(), datafile.Columns{})
	if problem.KindOf(err) != problem.TooLarge || !strings.Contains(err.Error(), "more than 20,000,000 customers") {
		t.Errorf("got %v", err)
	}
}
