//go:build services

package durability

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/internal/app/apptest"
	"seglift/internal/customers"
	"seglift/storage/storagetest"
)

// cable relays connections to the test's PostgreSQL server, while it is plugged in.
type cable struct {
	url     string
	plugged atomic.Pointer[context.Context]
}

func newCable(t *testing.T, location string) *cable {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	parsed := must(url.Parse(location))(t)
	server := parsed.Host
	parsed.Host = listener.Addr().String()
	c := &cable{url: parsed.String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go relay(*c.plugged.Load(), near, server)
		}
	}()
	return c
}

func (c *cable) plugIn(ctx context.Context) (unplug func()) {
	ctx, unplug = context.WithCancel(ctx)
	c.plugged.Store(&ctx)
	return unplug
}

func relay(ctx context.Context, near net.Conn, server string) {
	defer near.Close()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", server)
	if err != nil {
		return
	}
	defer context.AfterFunc(ctx, func() { _ = far.Close() })()
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func TestLostConnectionFailsClearlyAndRecovers(t *testing.T) {
	t.Parallel()
	ctx, cable := t.Context(), newCable(t, storagetest.Postgres(t))
	unplug := cable.plugIn(ctx)
	s := open(t, cable.url)
	segments := s.FrozenSegments(t, 600)
	test := register(t, s, segments.ID, plan(t, "april", day(40), "7d", "s1", "s2"))
	before := must(s.Delivery.LookUp(ctx, test, "c1"))(t)
	calls := map[string]func() error{
		"looking up": func() error {
			answer, err := s.Delivery.LookUp(ctx, test, "c1")
			if err == nil && answer != before {
				t.Errorf("the answer was %+v, and is %+v", before, answer)
			}
			return err
		},
		"adding events": func() error { return s.AddEvents(ctx, []event.Event{purchase("c1", today)}) },
		"uploading": func() error {
			_, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(apptest.CustomersCSV(5))})
			return err
		},
		"listing": func() error {
			_, err := s.Experiments.List(ctx)
			return err
		},
		"deleting": func() error {
			if err := s.Customers.Delete(ctx, segments.DatasetID); problem.KindOf(err) != problem.Conflict { // it is in use
				return err
			}
			return nil
		},
		"readiness": func() error { return s.DB.Ping(ctx) },
	}

	unplug()
	for name, call := range calls {
		eventually(t, name+" fails", func() bool {
			err := call()
			if err != nil && problem.KindOf(err) != problem.Unavailable {
				t.Errorf("%s: %v", name, err)
			}
			return err != nil
		})
	}
	cable.plugIn(context.WithoutCancel(ctx))
	for name, call := range calls {
		eventually(t, name+" works again", func() bool { return call() == nil })
	}
	s.Segment(t, segments.DatasetID, cluster.Config{K: 3, NoChecks: true})
}
