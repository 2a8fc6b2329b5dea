package app

import (
	"context"
	"time"
)

// restartPause is how long background work waits after it has failed to start.
const restartPause = 5 * time.Second

// Start begins the background work, which goes on until [App.Close]. Beginning takes a write, and lookups do not:
// so on a full disk it logs the failure, returns, and keeps trying.
func (a *App) Start(ctx context.Context) {
	ctx, a.stopStarting = context.WithCancel(context.WithoutCancel(ctx))
	err := a.store.Jobs.Start(ctx)
	a.starting.Go(func() {
		for err != nil {
			a.store.Log.ErrorContext(ctx, "background work waits until the database can be written", "error", err)
			select {
			case <-ctx.Done():
				return
			case <-time.After(restartPause):
				err = a.store.Jobs.Start(ctx)
			}
		}
	})
}

// Close hands unfinished background work to the next start or replica. The database stays open.
func (a *App) Close() {
	if a.stopStarting != nil {
		a.stopStarting()
	}
	a.starting.Wait()
	a.store.Jobs.Stop()
}
