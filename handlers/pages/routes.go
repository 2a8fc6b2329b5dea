package pages

import "seglift/internal/auth"

func (p *Pages) customerRoutes(r routes) {
	r.get("/customers", auth.Read, p.listDatasets)
	r.get("/customers/new", auth.Manage, p.newDataset)
	r.post("/customers/new", auth.Manage, p.uploadDataset)
	r.get("/customers/:id", auth.Read, with(p.app.Customers.Dataset, p.showDataset))
	r.post("/customers/:id/roles", auth.Manage, with(p.app.Customers.Dataset, p.correctRoles))
	r.post("/customers/:id/name", auth.Manage, p.renameDataset)
	r.post("/customers/:id/delete", auth.Manage, p.deleteDataset)
	r.get("/customers/:id/versions", auth.Read, with(p.app.Customers.Current, p.showVersions))
	r.post("/customers/:id/versions/delete", auth.Manage, p.deleteList)
	r.post("/customers/:id/take-back", auth.Manage, p.takeBackVersion)
	r.post("/customers/:id/load", auth.Manage, with(p.app.Customers.Current, p.loadVersion))
	r.post("/customers/:id/schedule", auth.Manage, with(p.app.Customers.Current, p.saveSchedule))
	r.post("/customers/:id/schedule/stop", auth.Manage, with(p.app.Customers.Current, p.stopSchedule))
}

func (p *Pages) segmentRoutes(r routes) {
	r.get("/customers/:id/segment", auth.Manage, with(p.app.Customers.Dataset, p.newSegmentation))
	r.post("/customers/:id/segment", auth.Manage, with(p.app.Customers.Dataset, p.startSegmentation))
	r.get("/segments", auth.Read, p.listSegmentations)
	r.get("/segments/:id", auth.Read, with(p.app.Segments.Get, p.showSegmentation))
	r.get("/segments/:id/progress", auth.Read, with(p.app.Segments.Get, p.showProgress))
	r.get("/segments/:id/compare", auth.Read, with(p.app.Segments.Get, p.compareSegmentations))
	r.get("/segments/:id/comparison", auth.Read, p.showComparison)
	r.get("/segments/:id/moves", auth.Read, with(p.app.Segments.Get, p.showMoves))
	r.post("/segments/:id/following", auth.Manage, p.followList)
	r.post("/segments/:id/rename", auth.Manage, p.editSegmentation(p.renameSegments))
	r.post("/segments/:id/name", auth.Manage, p.editSegmentation(p.retitleSegmentation))
	r.post("/segments/:id/merge", auth.Manage, p.editSegmentation(p.mergeSegments))
	r.post("/segments/:id/cut", auth.Manage, p.editSegmentation(p.cutTree))
	r.post("/segments/:id/freeze", auth.Manage, p.editSegmentation(p.freezeSegments))
	r.post("/segments/:id/confirm", auth.Manage, with(p.app.Segments.Get, p.confirmSegments))
	r.get("/experiments/:id/learn", auth.Manage, p.withRegistered(p.newLearning))
	r.post("/experiments/:id/learn", auth.Manage, p.withRegistered(p.startLearning))
	r.post("/segments/:id/cancel", auth.Manage, p.cancelSegmentation)
	r.post("/segments/:id/delete", auth.Manage, p.deleteSegmentation)
}

func (p *Pages) draftRoutes(r routes) {
	r.get("/experiments/new", auth.Manage, p.chooseSegmentation)
	r.post("/experiments", auth.Manage, p.createDraft)
	r.get("/experiments/:id/edit", auth.Manage, p.withDraft(p.editDraft))
	r.post("/experiments/:id/edit", auth.Manage, p.withDraft(p.submitDraft))
	r.post("/experiments/:id/autosave", auth.Manage, p.withDraft(p.autosaveDraft))
	r.post("/experiments/:id/forecast", auth.Manage, p.withDraft(p.forecastDraft))
	r.get("/experiments/:id/review", auth.Read, p.withDraft(p.reviewDraft))
	r.get("/experiments/:id/simulation", auth.Read, p.withDraft(p.simulateDraft))
	r.post("/experiments/:id/register", auth.Manage, p.withDraft(p.registerDraft))
	r.post("/experiments/:id/copy", auth.Manage, p.copyExperiment)
	r.post("/experiments/:id/delete", auth.Manage, p.deleteDraft)
	r.get("/experiments/import", auth.Manage, p.newImport)
	r.post("/experiments/import", auth.Manage, p.importExperiment)
	r.post("/experiments/:id/archive", auth.Manage, p.withRegistered(p.archiveImport))
	r.post("/experiments/:id/restore", auth.Manage, p.withRegistered(p.restoreImport))
}

func (p *Pages) experimentRoutes(r routes) {
	r.get("/experiments/:id", auth.Read, with(p.app.Experiments.Get, p.openExperiment))
	r.get("/experiments/:id/run", auth.Read, p.withRegistered(p.showRun))
	r.get("/experiments/:id/health", auth.Read, p.withRegistered(p.showLive("experiment-run", "health")))
	r.post("/experiments/:id/events", auth.SendEvents, p.withRegistered(p.uploadOutcomes))
	r.get("/experiments/:id/plan", auth.Read, p.withRegistered(p.showPlan))
	r.post("/experiments/:id/amend", auth.Manage, p.withRegistered(p.amendExperiment))
	r.post("/experiments/:id/cancel", auth.Manage, p.withRegistered(p.cancelExperiment))
	r.get("/experiments/:id/readout", auth.Read, p.withRegistered(p.showReadout))
	r.get("/experiments/:id/live-readout", auth.Read, p.withRegistered(p.showLive("experiment-readout", "live-readout")))
	r.get("/experiments/:id/late-events", auth.Read, p.withRegistered(p.showLateEvents))
	r.post("/experiments/:id/close", auth.Manage, p.withRegistered(p.closeExperiment))
	r.post("/experiments/:id/revise", auth.Manage, p.withRegistered(p.reviseReadout))
	r.get("/experiments/:id/rollout", auth.Read, p.withRegistered(p.showRollout))
	r.post("/experiments/:id/rollout", auth.Manage, p.withRegistered(p.rollOut))
	r.post("/experiments/:id/rollout/change", auth.Manage, p.withRegistered(p.changeRollout))
	r.post("/experiments/:id/remeasure", auth.Manage, p.withRegistered(p.remeasure))
	r.post("/experiments/:id/rollout/events", auth.SendEvents, p.withRegistered(p.uploadRolloutEvents))
	r.post("/experiments/:id/place", auth.Manage, p.withRegistered(p.placeCustomers))
	r.get("/experiments/:id/remeasure", auth.Read, p.withRegistered(p.remeasure))
}

func (p *Pages) eventRoutes(r routes) {
	r.get("/events", auth.Read, p.showEvents)
	r.post("/events", auth.SendEvents, p.uploadEvents)
	r.post("/events/files/:id/delete", auth.Manage, p.deleteEventFile)
	r.post("/events/mapping", auth.Manage, p.saveMapping)
	r.get("/suppressions", auth.Read, p.showSuppressions)
	r.post("/suppressions", auth.Manage, p.changeSuppressions)
	r.post("/suppressions/files/:id/delete", auth.Manage, p.takeBackSuppressions)
}

func (p *Pages) warehouseRoutes(r routes) {
	r.get(sourcesPath, auth.Read, p.listSources)
	r.post(sourcesPath, auth.Administer, p.saveSource)
	r.get(sourcesPath+"/:id", auth.Administer, with(p.app.Events.Source, p.editSource))
	r.post(sourcesPath+"/:id", auth.Administer, p.saveSource)
	r.post(sourcesPath+"/:id/delete", auth.Administer, p.deleteSource)
	r.post(sourcesPath+"/:id/customers", auth.Manage, p.loadCustomers)

	r.get("/experiments/:id/warehouse", auth.Manage, p.withRegistered(p.showCounting))
	r.post("/experiments/:id/warehouse", auth.Manage, p.withRegistered(p.countInWarehouse))
	r.post("/experiments/:id/warehouse/result", auth.Manage, p.withRegistered(p.importWarehouseResult))
	r.post("/experiments/:id/warehouse/delete", auth.Manage, p.withRegistered(p.useEventLog))
}

func (p *Pages) accountRoutes(r routes) {
	r.get("/sign-in", auth.Public, p.signInForm)
	r.post("/sign-in", auth.Public, p.signIn)
	r.post("/sign-out", auth.Public, p.signOut)
	r.get("/welcome/:token", auth.Public, p.welcomeForm)
	r.post("/welcome/:token", auth.Public, p.welcome)

	r.get(accountTab.Path, auth.Read, p.account)
	r.post(accountTab.Path, auth.Read, p.changePassword)
	r.get(peopleTab.Path, auth.Administer, p.people)
	r.post(peopleTab.Path, auth.Administer, p.invite)
	r.post(peopleTab.Path+"/reset", auth.Administer, p.resetPassword)
	r.post(peopleTab.Path+"/:id/role", auth.Administer, p.setRole)
	r.post(peopleTab.Path+"/:id/remove", auth.Administer, p.removePerson)
	r.post(peopleTab.Path+"/:id/withdraw", auth.Administer, p.withdrawInvitation)
	r.get(keysTab.Path, auth.Administer, p.keys)
	r.post(keysTab.Path, auth.Administer, p.createKey)
	r.post(keysTab.Path+"/:id/revoke", auth.Administer, p.revokeKey)
	r.get(erasureTab.Path, auth.Administer, p.erasure)
	r.post(erasureTab.Path, auth.Administer, p.erase)
	r.get(auditTab.Path, auth.Administer, p.auditLog)
}
