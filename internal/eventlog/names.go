package eventlog

import (
	"math"
	"slices"

	"seglift/analysis/event"
)

// Purchase is the name of an order that came without one.
const Purchase = "purchase"

// IsOrder reports whether an event has what only an order has: an amount or an order id.
func IsOrder(e event.Event) bool { return e.OrderID != "" || math.Abs(e.Value) > 0 }

// Unnamed is the name, for tests made since, of the events that were stored when none was needed, and that are no orders.
const Unnamed = "unnamed"

// withNames gives a meaning to the events that were stored without one.
func withNames(batch *event.Batch) *event.Batch {
	labels, _ := batch.Labels()
	if !slices.ContainsFunc(labels, func(label event.Label) bool { return label.Name == "" }) {
		return batch
	}
	named := &event.Batch{}
	for row := range batch.Len() {
		e := batch.At(row)
		switch {
		case e.Name != "":
		case IsOrder(e):
			e.Name = Purchase
		default:
			e.Name = Unnamed
		}
		named.Append(e)
	}
	return named
}
