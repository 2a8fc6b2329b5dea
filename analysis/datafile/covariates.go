package datafile

import (
	"context"
	"slices"
	"strconv"

	"seglift/analysis/covariate"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/testnames"
)

// Covariates gathers a plan's covariates from one file after another. The first file that has a column supplies it.
type Covariates struct {
	protocol  *design.Protocol
	enrolment *outcome.Enrolment
	found     map[string]covariate.Column
}

// NewCovariates starts with those that are known already, by the enrolment's rows.
func NewCovariates(p *design.Protocol, r *outcome.Enrolment, known ...covariate.Column) *Covariates {
	c := &Covariates{protocol: p, enrolment: r, found: map[string]covariate.Column{}}
	for _, column := range known {
		c.found[column.Name] = column
	}
	return c
}

// wantedFrom names the covariates that a file has, and no earlier one had.
func (c *Covariates) wantedFrom(f *tablefile.File) []string {
	return slices.DeleteFunc(slices.Clone(c.protocol.Covariates), func(name string) bool {
		_, had := c.found[name]
		return had || f.Find(name) == nil
	})
}

// AddOwn reads the file from which the enrolment was read, and refuses to take a column that tells of the test.
func (c *Covariates) AddOwn(ctx context.Context, f *tablefile.File, columns Columns) error {
	chosenOr := func(chosen string, usual []string) *tablefile.Field {
		field, _ := f.Require(chosen, usual...) // nil if the file has none
		return field
	}
	ofTheTest := []*tablefile.Field{chosenOr(columns.Arm, testnames.Arm)}
	if HasResults(f, columns) {
		ofTheTest = append(ofTheTest, chosenOr(columns.Outcome, testnames.Converted), chosenOr(columns.Value, testnames.Value))
		for _, guardrail := range c.protocol.Guardrails {
			ofTheTest = append(ofTheTest, guardrailField(f, guardrail))
		}
	}
	for _, name := range c.wantedFrom(f) {
		if slices.Contains(ofTheTest, f.Find(name)) {
			return covariate.Refuse(name, "is the column of "+f.Name+" that holds an arm or an outcome")
		}
	}
	return c.Add(ctx, f, columns.ID)
}

// Add reads a file with a row for each customer. Those whom it lacks have blanks.
func (c *Covariates) Add(ctx context.Context, f *tablefile.File, idColumn string) error {
	names := c.wantedFrom(f)
	if len(names) == 0 {
		return nil
	}
	customers, err := f.Read(ctx, tablefile.Want{ID: idColumn, Columns: names})
	if err != nil {
		return err
	}
	ids := c.enrolment.IDs
	if customers.IDColumn == "" && (customers.Len() != ids.Len() || ids.At(ids.Len()-1) != strconv.Itoa(ids.Len())) {
		return problem.Invalid.Errorf("%s has no customer id column, so its covariates match nobody; add one, or name the %s",
			f.Name, problem.Setting("id_column"))
	}
	rows := table.NewIndex(customers.IDs).Rows(ids)
	if slices.Max(rows) < 0 {
		return outcome.MatchesNobody(f.Name, customers.IDs, "the test", ids)
	}
	for _, name := range names {
		column := customers.Column(f.Find(name).Name)
		if column == nil {
			return problem.Fieldf("covariates", "%q holds the customers' ids, which predict nothing; remove it", name)
		}
		if c.found[name], err = covariate.From(name, column.Take(rows), c.protocol.SendAt); err != nil {
			return err
		}
	}
	return nil
}

// Finish returns the covariates in the plan's order. It refuses one that no file had, or that was evidently measured after the send.
func (c *Covariates) Finish(converted []bool) (columns []covariate.Column, err error) {
	if len(c.protocol.Covariates) == 0 {
		return nil, nil
	}
	r := c.enrolment
	trial := covariate.Trial{
		Segments: make([][]int32, len(c.protocol.Segments)), Converted: converted,
		Arms: len(c.protocol.Actions), Arm: func(row int32) int { return r.Placements[row].Arm() },
	}
	for row, placement := range r.Placements {
		if placement.Enrolled() && r.Household(row) == row {
			trial.Segments[r.Segments[row]] = append(trial.Segments[r.Segments[row]], int32(row))
		}
	}
	for _, name := range c.protocol.Covariates {
		column, found := c.found[name]
		if !found {
			return nil, problem.Fieldf("covariates", "the data has no column %q; add it, give a %s that has it, or remove it from the plan",
				name, problem.Setting("customers").Called("file of customers"))
		}
		if err := covariate.Screen(column, trial); err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}
