package app

import "context"

// TakeBackEvents deletes an uploaded file's events, and lifts the stops that rested on them.
func (a *App) TakeBackEvents(ctx context.Context, fileID string) error {
	if err := a.Events.DeleteFile(ctx, fileID); err != nil {
		return err
	}
	// The file is gone whatever comes of this, and the background job takes the looks again within a minute.
	if err := a.Results.TakeLooks(ctx); err != nil {
		a.store.Log.WarnContext(ctx, "a look could not be taken again", "error", err)
	}
	return nil
}
