package customers

import (
	"context"
	"fmt"
	"slices"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/storage"
	"seglift/table"
	"seglift/table/vocabulary"
)

// CorrectRoles saves corrections of a dataset's suggested roles, which its segmentations then
// start from. Giving a column the role of id makes it the id column.
func (s *Service) CorrectRoles(ctx context.Context, id string, choices []feature.Choice) (*DatasetDetail, error) {
	dataset, err := s.db.Dataset(ctx, id)
	if err != nil {
		return nil, err
	}
	summary, err := summaryPart.Get(ctx, s.db, dataset.BlobID)
	if err != nil {
		return nil, err
	}
	if err := s.checkLevels(ctx, id, choices); err != nil {
		return nil, err
	}
	shown, err := s.datasetDetail(ctx, dataset)
	if err != nil {
		return nil, err
	}
	idColumn, choices, err := shown.checkChoices(choices)
	if err != nil {
		return nil, err
	}
	if err := s.correctContacts(ctx, dataset, choices, idColumn); err != nil {
		return nil, err
	}
	// A choice that only repeats the suggestion is no correction, and withdraws an earlier one.
	dataset.Choices = slices.DeleteFunc(overrideChoices(dataset.Choices, choices), func(choice feature.Choice) bool {
		return choice.Column == idColumn || IsContactRole(choice.Role) || summary.isSuggested(choice)
	})
	if idColumn == summary.IDColumn {
		err = s.saveRoles(ctx, *dataset, dataset.BlobID)
	} else {
		err = s.store.Bulk(ctx, func(ctx context.Context) error { return s.changeIDColumn(ctx, dataset, idColumn, summary.Reports) })
	}
	if err != nil {
		return nil, err
	}
	return s.Dataset(ctx, id)
}

// checkLevels refuses an order that does not fit its column's values, which would otherwise fail only when segmenting.
func (s *Service) checkLevels(ctx context.Context, datasetID string, choices []feature.Choice) error {
	for i, choice := range choices {
		if len(choice.Levels) == 0 {
			continue
		}
		column, err := s.column(ctx, datasetID, choice.Column)
		if err == nil {
			alone := &table.Table{IDs: table.RowNumbers(column.Len()), Columns: []*table.Column{column}}
			rows := make([]int32, column.Len())
			for row := range rows {
				rows[row] = int32(row)
			}
			_, err = feature.Fit(ctx, alone, rows, feature.Options{Features: []string{column.Name}, Choices: []feature.Choice{choice}})
		}
		if refusals := problem.All(err); len(refusals) > 0 {
			return problem.Fieldf(fmt.Sprintf("columns[%d].levels", i), "%s", refusals[0].Message)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// correctContacts gives columns the roles of address and consent, and takes those from any that are given another.
func (s *Service) correctContacts(ctx context.Context, dataset *storage.Dataset, choices []feature.Choice, idColumn string) error {
	before, err := s.contactColumns(ctx, dataset)
	if err != nil {
		return err
	}
	after := before.With(idColumn, "")
	for _, choice := range choices {
		var role vocabulary.ContactRole
		if IsContactRole(choice.Role) {
			role = vocabulary.ContactRole(choice.Role)
		}
		if choice.Role != "" && role != before.RoleOf(choice.Column) {
			after = after.With(choice.Column, role)
			dataset.Contacts = &after
		}
	}
	if dataset.Contacts != nil {
		dataset.Contacts = &after
	}
	return nil
}

// checkChoices parts the id column from the other choices, which it gives their columns' exact names.
func (s *DatasetSummary) checkChoices(choices []feature.Choice) (idColumn string, others []feature.Choice, err error) {
	idColumn = s.IDColumn
	header := &table.Table{Name: "this dataset"}
	for _, column := range s.Columns {
		header.Columns = append(header.Columns, &table.Column{Name: column.Name})
	}
	for i, choice := range choices {
		if choice.Role == feature.ID && choice.Column == s.IDColumn {
			continue
		}
		field := fmt.Sprintf("columns[%d]", i)
		column, err := header.Require(choice.Column)
		if err != nil {
			return "", nil, problem.Fieldf(field+".column", "%v", err)
		}
		choice.Column = column.Name
		switch roles := s.column(column.Name).Roles; {
		case choice.Role == feature.ID && idColumn != s.IDColumn:
			return "", nil, problem.Fieldf(field+".role", "%q and %q cannot both be the id; choose one", idColumn, column.Name)
		case choice.Role == feature.ID:
			idColumn = column.Name
		case choice.Role != "" && !slices.Contains(roles, choice.Role):
			return "", nil, problem.Fieldf(field+".role", "%q cannot take the role %q; choose among %v", column.Name, choice.Role, roles)
		default:
			others = append(others, choice)
		}
	}
	features := slices.DeleteFunc(slices.Clone(others), func(choice feature.Choice) bool { return IsContactRole(choice.Role) })
	return idColumn, others, cluster.Config{Columns: features}.Validate()
}

func (s *DatasetSummary) isSuggested(choice feature.Choice) bool {
	column := s.column(choice.Column)
	return (choice.Role == "" || choice.Role == column.Suggested) && choice.Weight == nil && choice.Log == nil &&
		(len(choice.Levels) == 0 || slices.Equal(choice.Levels, column.Levels))
}

// overrideChoices returns newer, and those of older whose columns it does not mention.
func overrideChoices(older, newer []feature.Choice) []feature.Choice {
	kept := []feature.Choice{}
	for _, choice := range older {
		if !slices.ContainsFunc(newer, func(other feature.Choice) bool { return table.Key(other.Column) == table.Key(choice.Column) }) {
			kept = append(kept, choice)
		}
	}
	return append(kept, newer...)
}

func (s *Service) changeIDColumn(ctx context.Context, dataset *storage.Dataset, column string, reports []table.Report) error {
	if dataset.Segmentations > 0 || dataset.Orders > 0 {
		return problem.Conflict.Errorf("the ids of %s are already in use; upload the file again, with %q as its id column", dataset.Name, column)
	}
	customers, err := s.Table(ctx, dataset.ID)
	if err != nil {
		return err
	}
	customers.Report = reports[0]
	if customers, err = customers.WithID(column); err != nil {
		return err
	}
	reports[0] = customers.Report
	audience, err := wholeAudience.read(ctx, s.db, dataset.BlobID)
	if err != nil {
		return err
	}
	blob, err := s.putDataset(ctx, &datasetContent{customers: customers, reports: reports, audience: audience})
	if err != nil {
		return err
	}
	defer s.db.Discard(ctx, blob)
	return s.saveRoles(ctx, *dataset, blob)
}

func (s *Service) saveRoles(ctx context.Context, dataset storage.Dataset, blob storage.Blob) error {
	old := dataset.BlobID
	dataset.BlobID = blob
	return s.db.Write(ctx, func(ctx context.Context) error {
		if err := s.db.UpdateDataset(ctx, &dataset, old); err != nil {
			return err
		}
		if err := s.db.Raise(ctx, storage.PeopleEpoch); err != nil {
			return err
		}
		return s.db.Audit(ctx, "dataset.correct_roles", dataset.ID, dataset.Name)
	})
}
