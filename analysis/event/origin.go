package event

import "cmp"

// Origin is the part of an event that describes its file: [Event.Load] and [Event.Newest].
type Origin struct {
	Load   int64 `json:"load"`
	Newest int64 `json:"newest"`
}

// NewestStep is the least difference in [Event.Newest] that [Settle] is sure to see: a second.
const NewestStep = 1_000_000

// Compare puts last the file that [Settle] trusts more.
func (o Origin) Compare(other Origin) int {
	return cmp.Or(cmp.Compare(o.Newest/NewestStep, other.Newest/NewestStep), cmp.Compare(o.Load, other.Load))
}

// SetOrigins gives each event another Load and Newest. The batch keeps the column of loads.
func (b *Batch) SetOrigins(loads, newest []int64) {
	var relabelled Batch
	var oldCode, newCode int32
	for i, code := range b.codes {
		if i == 0 || code != oldCode || newest[i] != newest[i-1] {
			label := b.labels[code]
			label.Newest = newest[i]
			oldCode, newCode = code, relabelled.code(label)
		}
		b.codes[i] = newCode
	}
	b.loads, b.labels, b.known = loads, relabelled.labels, relabelled.known
}
