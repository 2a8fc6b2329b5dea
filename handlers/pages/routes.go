package pages

import (
	"seglift/handlers/pages/account"
	"seglift/handlers/pages/importing"
	"seglift/handlers/pages/lists"
	"seglift/handlers/pages/overview"
	"seglift/handlers/pages/planning"
	"seglift/handlers/pages/receiving"
	"seglift/handlers/pages/segmenting"
	"seglift/handlers/pages/site"
	"seglift/handlers/pages/tracking"
	"seglift/internal/auth"
)

func (r routes) overview(p overview.Pages) {
	r.get("/", auth.Read, p.Home)
	r.get("/slots", auth.Read, p.ListSlots)
	r.get("/slots/:slot", auth.Read, p.ShowSlot)
	r.get("/impact", auth.Read, p.ShowImpact)
	r.get("/impact/figures", auth.Read, p.ShowImpactFigures)
	r.post("/impact/holdout", auth.Manage, p.SetHoldout)
}

func (r routes) lists(p lists.Pages) {
	r.get("/customers", auth.Read, p.ListDatasets)
	r.get("/customers/new", auth.Manage, p.NewDataset)
	r.post("/customers/new", auth.Manage, p.UploadDataset)
	r.get("/customers/:id", auth.Read, site.With(p.App.Customers.Dataset, p.ShowDataset))
	r.post("/customers/:id/roles", auth.Manage, site.With(p.App.Customers.Dataset, p.CorrectRoles))
	r.post("/customers/:id/name", auth.Manage, p.RenameDataset)
	r.post("/customers/:id/delete", auth.Manage, p.DeleteDataset)
	r.get("/customers/:id/versions", auth.Read, site.With(p.App.Customers.Current, p.ShowVersions))
	r.post("/customers/:id/versions/delete", auth.Manage, p.DeleteList)
	r.post("/customers/:id/take-back", auth.Manage, p.TakeBackVersion)
	r.post("/customers/:id/load", auth.Manage, site.With(p.App.Customers.Current, p.LoadVersion))
	r.post("/customers/:id/schedule", auth.Manage, site.With(p.App.Customers.Current, p.SaveSchedule))
	r.post("/customers/:id/schedule/stop", auth.Manage, site.With(p.App.Customers.Current, p.StopSchedule))

	r.get("/suppressions", auth.Read, p.ShowSuppressions)
	r.post("/suppressions", auth.Manage, p.ChangeSuppressions)
	r.post("/suppressions/files/:id/delete", auth.Manage, p.TakeBackSuppressions)

	r.get("/warehouses", auth.Read, p.ListSources)
	r.post("/warehouses", auth.Administer, p.SaveSource)
	r.get("/warehouses/:id", auth.Administer, site.With(p.App.Events.Source, p.EditSource))
	r.post("/warehouses/:id", auth.Administer, p.SaveSource)
	r.post("/warehouses/:id/delete", auth.Administer, p.DeleteSource)
	r.post("/warehouses/:id/customers", auth.Manage, p.LoadCustomers)
}

func (r routes) segmenting(p segmenting.Pages) {
	r.get("/customers/:id/segment", auth.Manage, site.With(p.App.Customers.Dataset, p.NewSegmentation))
	r.post("/customers/:id/segment", auth.Manage, site.With(p.App.Customers.Dataset, p.StartSegmentation))
	r.get("/segments", auth.Read, p.ListSegmentations)
	r.get("/segments/:id", auth.Read, site.With(p.App.Segments.Get, p.ShowSegmentation))
	r.get("/segments/:id/progress", auth.Read, site.With(p.App.Segments.Get, p.ShowProgress))
	r.get("/segments/:id/compare", auth.Read, site.With(p.App.Segments.Get, p.CompareSegmentations))
	r.get("/segments/:id/comparison", auth.Read, p.ShowComparison)
	r.get("/segments/:id/moves", auth.Read, site.With(p.App.Segments.Get, p.ShowMoves))
	r.post("/segments/:id/following", auth.Manage, p.FollowList)
	r.post("/segments/:id/rename", auth.Manage, p.WithEdit(p.RenameSegments))
	r.post("/segments/:id/name", auth.Manage, p.WithEdit(p.RetitleSegmentation))
	r.post("/segments/:id/merge", auth.Manage, p.WithEdit(p.MergeSegments))
	r.post("/segments/:id/cut", auth.Manage, p.WithEdit(p.CutTree))
	r.post("/segments/:id/freeze", auth.Manage, p.WithEdit(p.FreezeSegments))
	r.post("/segments/:id/confirm", auth.Manage, p.WithEdit(p.ConfirmSegments))
	r.get("/experiments/:id/learn", auth.Manage, tracking.Pages(p).WithRegistered(p.NewLearning))
	r.post("/experiments/:id/learn", auth.Manage, tracking.Pages(p).WithRegistered(p.StartLearning))
	r.post("/segments/:id/cancel", auth.Manage, p.CancelSegmentation)
	r.post("/segments/:id/delete", auth.Manage, p.DeleteSegmentation)
}

func (r routes) planning(p planning.Pages) {
	r.get("/experiments/new", auth.Manage, p.ChooseSegmentation)
	r.post("/experiments", auth.Manage, p.CreateDraft)
	r.get("/experiments/:id/edit", auth.Manage, p.WithDraft(p.EditDraft))
	r.post("/experiments/:id/edit", auth.Manage, p.WithDraft(p.SubmitDraft))
	r.post("/experiments/:id/autosave", auth.Manage, p.WithDraft(p.AutosaveDraft))
	r.post("/experiments/:id/forecast", auth.Manage, p.WithDraft(p.ForecastDraft))
	r.get("/experiments/:id/review", auth.Read, p.WithDraft(p.ReviewDraft))
	r.get("/experiments/:id/simulation", auth.Read, p.WithDraft(p.SimulateDraft))
	r.post("/experiments/:id/register", auth.Manage, p.WithDraft(p.RegisterDraft))
	r.post("/experiments/:id/copy", auth.Manage, p.CopyExperiment)
	r.post("/experiments/:id/delete", auth.Manage, p.DeleteDraft)
}

func (r routes) importing(p importing.Pages) {
	r.get("/experiments/import", auth.Manage, p.NewImport)
	r.post("/experiments/import", auth.Manage, p.ImportExperiment)
}

func (r routes) tracking(p tracking.Pages) {
	r.post("/experiments/:id/archive", auth.Manage, p.WithRegistered(p.ArchiveImport))
	r.post("/experiments/:id/restore", auth.Manage, p.WithRegistered(p.RestoreImport))
	r.get("/experiments/:id", auth.Read, site.With(p.App.Experiments.Get, p.OpenExperiment))
	r.get("/experiments/:id/run", auth.Read, p.WithRegistered(p.ShowRun))
	r.get("/experiments/:id/health", auth.Read, p.WithRegistered(p.ShowLive("experiment-run", "health")))
	r.post("/experiments/:id/events", auth.SendEvents, p.WithRegistered(p.UploadOutcomes))
	r.get("/experiments/:id/plan", auth.Read, p.WithRegistered(p.ShowPlan))
	r.post("/experiments/:id/amend", auth.Manage, p.WithRegistered(p.AmendExperiment))
	r.post("/experiments/:id/cancel", auth.Manage, p.WithRegistered(p.CancelExperiment))
	r.get("/experiments/:id/readout", auth.Read, p.WithRegistered(p.ShowReadout))
	r.get("/experiments/:id/live-readout", auth.Read, p.WithRegistered(p.ShowLive("experiment-readout", "live-readout")))
	r.get("/experiments/:id/late-events", auth.Read, p.WithRegistered(p.ShowLateEvents))
	r.post("/experiments/:id/close", auth.Manage, p.WithRegistered(p.CloseExperiment))
	r.post("/experiments/:id/revise", auth.Manage, p.WithRegistered(p.ReviseReadout))

	r.get("/experiments/:id/rollout", auth.Read, p.WithRegistered(p.ShowRollout))
	r.post("/experiments/:id/rollout", auth.Manage, p.WithRegistered(p.RollOut))
	r.post("/experiments/:id/rollout/change", auth.Manage, p.WithRegistered(p.ChangeRollout))
	r.post("/experiments/:id/remeasure", auth.Manage, p.WithRegistered(p.Remeasure))
	r.post("/experiments/:id/rollout/events", auth.SendEvents, p.WithRegistered(p.UploadRolloutEvents))
	r.post("/experiments/:id/place", auth.Manage, p.WithRegistered(p.PlaceCustomers))
	r.get("/experiments/:id/remeasure", auth.Read, p.WithRegistered(p.Remeasure))

	r.get("/experiments/:id/warehouse", auth.Manage, p.WithRegistered(p.ShowCounting))
	r.post("/experiments/:id/warehouse", auth.Manage, p.WithRegistered(p.CountInWarehouse))
	r.post("/experiments/:id/warehouse/result", auth.Manage, p.WithRegistered(p.ImportWarehouseResult))
	r.post("/experiments/:id/warehouse/delete", auth.Manage, p.WithRegistered(p.UseEventLog))
}

func (r routes) receiving(p receiving.Pages) {
	r.get("/events", auth.Read, p.ShowEvents)
	r.post("/events", auth.SendEvents, p.UploadEvents)
	r.post("/events/files/:id/delete", auth.Manage, p.DeleteEventFile)
	r.post("/events/mapping", auth.Manage, p.SaveMapping)
}

func (r routes) account(p account.Pages) {
	r.get("/sign-in", auth.Public, p.SignInForm)
	r.post("/sign-in", auth.Public, p.SignIn)
	r.post("/sign-out", auth.Public, p.SignOut)
	r.get("/welcome/:token", auth.Public, p.WelcomeForm)
	r.post("/welcome/:token", auth.Public, p.Welcome)

	r.get("/settings", auth.Read, p.Account)
	r.post("/settings", auth.Read, p.ChangePassword)
	r.get("/settings/people", auth.Administer, p.People)
	r.post("/settings/people", auth.Administer, p.Invite)
	r.post("/settings/people/reset", auth.Administer, p.ResetPassword)
	r.post("/settings/people/:id/role", auth.Administer, p.SetRole)
	r.post("/settings/people/:id/remove", auth.Administer, p.RemovePerson)
	r.post("/settings/people/:id/withdraw", auth.Administer, p.WithdrawInvitation)
	r.get("/settings/keys", auth.Administer, p.Keys)
	r.post("/settings/keys", auth.Administer, p.CreateKey)
	r.post("/settings/keys/:id/revoke", auth.Administer, p.RevokeKey)
	r.get("/settings/erasure", auth.Administer, p.Erasure)
	r.post("/settings/erasure", auth.Administer, p.Erase)
	r.get("/settings/audit", auth.Administer, p.AuditLog)
}
