package imports

import (
	"context"

	"seglift/analysis"
	"seglift/internal/report/wording"
	"seglift/table"
	"seglift/table/tablefile"
)

// Preview is what an import would store.
type Preview struct {
	Source analysis.Source `json:"source"`
	Arms   []ImportedArm   `json:"arms"`
	Rows   table.Report    `json:"rows"`
	// Failures would make the test invalid, or keep it from closing.
	Failures []string `json:"failures" doc:"The messages of the health checks that would fail."`
}

// ImportedArm counts one arm of a file.
type ImportedArm struct {
	analysis.Group
	Customers   int `json:"customers"`
	Conversions int `json:"conversions" doc:"0 if the file has no outcomes."`
}

// Preview reads a test as [Service.Import] does, with the same refusals, and stores nothing.
func (s *Service) Preview(ctx context.Context, request Request) (preview *Preview, err error) {
	if err := request.Plan.Validate(); err != nil {
		return nil, err
	}
	err = request.File.Read(ctx, s.store, request.Options, func(ctx context.Context, file *tablefile.File) error {
		test, err := s.read(ctx, request, file)
		if err == nil {
			preview = test.preview()
		}
		return err
	})
	return preview, err
}

func (t *importedTest) preview() *Preview {
	protocol := t.Plan.Protocol()
	byArm := make([]ImportedArm, len(protocol.Actions))
	for row, placement := range t.enrolment.Placements {
		if !placement.Enrolled() {
			continue
		}
		byArm[placement.Arm()].Customers++
		if t.outcomes != nil && t.outcomes.Converted[row] {
			byArm[placement.Arm()].Conversions++
		}
	}
	preview := &Preview{Source: t.source, Rows: t.enrolment.Report, Failures: []string{}}
	for _, group := range t.source.Groups {
		if group.Arm != "" {
			arm := byArm[protocol.ArmNamed(group.Arm)]
			arm.Group = group
			preview.Arms = append(preview.Arms, arm)
		}
	}
	for _, check := range wording.Word(t.trial).Checks {
		awaitsEvents := t.outcomes == nil && check.Name == analysis.OutcomesCheck
		if check.Status == analysis.Fail && !awaitsEvents {
			preview.Failures = append(preview.Failures, check.Message)
		}
	}
	return preview
}
