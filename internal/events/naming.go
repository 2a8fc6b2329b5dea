package events

import (
	"fmt"
	"sync/atomic"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/internal/eventlog"
)

// NameCalls settles what the events of one request are. One without a name is a purchase, unless it looks like a send.
func NameCalls(events []event.Event) error {
	for i, e := range events {
		if e.Name != "" {
			continue
		}
		if !eventlog.IsOrder(e) && (e.Campaign != "" || e.Experiment != "") {
			return problem.Fieldf(fmt.Sprintf("events[%d].event", i),
				"is required, since this names a campaign or a test and has no amount; say whether it is sent, purchase or something else")
		}
		events[i].Name = eventlog.Purchase
	}
	return nil
}

// FileNamer settles what a file's rows are, so that they mean the same to every test. It is safe for concurrent use.
type FileNamer struct {
	Translator event.Translator
	// Of the rows that had no name: whether there were any, and whether any had what only an order has.
	unnamed, orders atomic.Bool
	unkeyed         atomic.Bool // see [FileNamer.LacksOrderIDs]
}

// Name returns a copy of a batch in which rows without a name are purchases. [FileNamer.Doubt] says whether they may stay so.
func (n *FileNamer) Name(batch *event.Batch) *event.Batch {
	labels, codes := batch.Labels()
	isSend := make([]bool, len(labels))
	for code, label := range labels {
		isSend[code] = n.Translator.Translate(label).Name == event.Sent
	}
	named := &event.Batch{}
	var unnamed, orders, unkeyed bool
	for row, code := range codes {
		e := batch.At(row)
		isOrder := eventlog.IsOrder(e)
		unkeyed = unkeyed || isOrder && e.OrderID == ""
		if e.Name == "" {
			e.Name, unnamed, orders = eventlog.Purchase, true, orders || isOrder
		}
		if isOrder && !isSend[code] {
			e.Experiment = "" // an order serves every test, and is the same row whichever it was uploaded for
		}
		named.Append(e)
	}
	n.unnamed.CompareAndSwap(false, unnamed)
	n.orders.CompareAndSwap(false, orders)
	n.unkeyed.CompareAndSwap(false, unkeyed)
	return named
}

// Doubt refuses a file, once it is read, if nothing shows that its rows without a name are orders.
func (n *FileNamer) Doubt(file string) error {
	if !n.unnamed.Load() || n.orders.Load() {
		return nil
	}
	return problem.Fieldf("event", "%s has rows with no event name, amount or order id, which could be orders, sends, unsubscribes "+
		"or sign-ups; name their event, such as purchase, sent or unsubscribe", file)
}

// LacksOrderIDs reports whether the file, once it is read, has an amount without an order id.
func (n *FileNamer) LacksOrderIDs() bool { return n.unkeyed.Load() }
