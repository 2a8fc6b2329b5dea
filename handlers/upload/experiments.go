package upload

import (
	"io"

	"seglift/analysis/datafile"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/imports"
)

// Events returns the form as a file of events, for the given test or, if that is empty, for none in particular.
func (f *Form) Events(experimentID string) (upload app.EventUpload, err error) {
	upload = app.EventUpload{
		ExperimentID: experimentID, Event: f.Value("event"), SentAt: f.Value("sent_at"), Options: f.Options(), Columns: f.Mapping(),
	}
	upload.File, err = f.File("file")
	return upload, err
}

// Import returns the form as a test that was run elsewhere. Its plan may be a field or a file.
func (f *Form) Import() (request imports.Request, err error) {
	text := []byte(f.Value("plan"))
	if file, sent := f.files["plan"]; sent {
		if text, err = io.ReadAll(io.LimitReader(file.Content, design.MaxPlanBytes+1)); err != nil {
			return request, err
		}
	}
	if len(text) == 0 {
		return request, problem.Fieldf("plan", "is required: the test's plan, in YAML or JSON")
	}
	plan, err := design.Parse(text)
	if err != nil {
		return request, err
	}
	return f.ImportWith(plan)
}

// ImportWith is [Form.Import] for a plan that the caller has read.
func (f *Form) ImportWith(plan *design.Plan) (request imports.Request, err error) {
	request = imports.Request{Plan: plan, SegmentationID: f.Value("segmentation_id"), Options: f.Options(), Columns: datafile.Columns{
		ID: f.Value("id"), Segment: f.Value("segment_column"), Arm: f.Value("arm_column"),
		Outcome: f.Value("outcome_column"), Value: f.Value("value_column"),
	}}
	request.Replaces = f.Value("replaces")
	if request.Columns.ArmNames, err = datafile.ParseArmNames(f.Value("arm_names")); err != nil {
		return request, err
	}
	request.File, err = f.File("file")
	return request, err
}
