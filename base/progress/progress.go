// Package progress lets long work say how far it has come, to whoever started it.
// The listener travels in the context, as with net/http/httptrace, so that the
// layers in between need not know of it.
package progress

import "context"

// Listener hears that a stage, such as "Reading customers.csv", is the given fraction done.
// It may be called often and from several goroutines.
type Listener func(stage string, fraction float64)

type listenerKey struct{}

// Listen returns a context whose reports go to listener. A nil listener silences inner work.
func Listen(ctx context.Context, listener Listener) context.Context {
	return context.WithValue(ctx, listenerKey{}, listener)
}

// Report tells the context's listener, if it has one.
func Report(ctx context.Context, stage string, fraction float64) {
	if listener, _ := ctx.Value(listenerKey{}).(Listener); listener != nil {
		listener(stage, fraction)
	}
}

// Quiet keeps inner work from reporting progress as if it were the whole.
func Quiet(ctx context.Context) context.Context { return Listen(ctx, nil) }
