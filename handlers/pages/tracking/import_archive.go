package tracking

import (
	"seglift/handlers/pages/site"
	"seglift/internal/report"
)

func (p Pages) ArchiveImport(r Request) error {
	if _, err := p.App.Imports.Archive(r.Request.Context(), r.Experiment.ID); err != nil {
		return err
	}
	return site.Redirect(r.Context, "/", "The import is archived. You can still find it at the foot of this page.")
}

func (p Pages) RestoreImport(r Request) error {
	if _, err := p.App.Imports.Restore(r.Request.Context(), r.Experiment.ID); err != nil {
		return err
	}
	return site.Redirect(r.Context, "/experiments/"+r.Experiment.ID, "The import is restored.")
}

// SourceFacts are nil for a test that was not imported, or was imported before they were kept.
func (e Row) SourceFacts() []report.Figure { return report.SourceFacts(e.Source) }
