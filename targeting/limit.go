package targeting

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"seglift/cluster"
	"seglift/cluster/policy"
	"seglift/cluster/space"
	"seglift/table"
)

// limit is a budget and a cap on contacts, for each customer. Either may be infinite.
type limit struct {
	spend, offers float64
	everyone      policy.Grid // all of the table's customers, or nil without a limit
}

func (s *sample) newLimit(ctx context.Context, customers *table.Table, c Config) (l limit, err error) {
	rows := cluster.Present(customers, space.AllRows(customers.Len()))
	each := func(total float64) float64 { return cmp.Or(total, math.Inf(1)) / float64(len(rows)) }
	l = limit{spend: each(c.Budget), offers: each(float64(c.MaxContacts))}
	if c.Budget > 0 || c.MaxContacts > 0 {
		l.everyone, err = policy.NewGrid(ctx, s.axes, s.features.Values, rows)
	}
	return l, err
}

// usage returns what the actions spend for each customer, and the share of them that are offers.
func usage(f *policy.Forecast, p *policy.Prospects, actions []int32) (spend, offers float64) {
	for i, action := range actions {
		spend += float64(p.Spend[action][i])
		if f.Responses[action].Offer {
			offers++
		}
	}
	return spend / float64(len(actions)), offers / float64(len(actions))
}

func (l limit) allows(f *policy.Forecast, p *policy.Prospects, actions []int32) bool {
	spend, offers := usage(f, p, actions)
	return spend <= l.spend && offers <= l.offers
}

// reach returns the share of customers, picked at random, who can be given an action that spends so much on each.
func (l limit) reach(offer bool, spend float64) float64 {
	share := 1.0
	if spend > l.spend {
		share = l.spend / spend
	}
	if offer {
		share = min(share, l.offers)
	}
	return share
}

// ration returns the bands that earn most within the limit. Every action is considered afresh, since a cheap one may now be the best.
func (l limit) ration(f *policy.Forecast, p *policy.Prospects) *policy.Bands {
	bands := allBands(f)
	for {
		l.setPrices(bands, p)
		sizes := actionSizes(bands, p)
		used := slices.DeleteFunc(slices.Clone(bands.Bands), func(b policy.Band) bool { return sizes[b.Action] == 0 })
		if len(used) <= policy.MaxParts {
			bands.Bands = used
			return bands
		}
		drop(bands, rarest(bands.Bands[1:], sizes)) // never the control, which keeps within any limit
	}
}

// setPrices makes offers and spending just dear enough that the best actions keep within the limit. Ranking customers by
// profit less such prices gives the most profit that the limit allows: they are its Lagrange multipliers.
func (l limit) setPrices(bands *policy.Bands, p *policy.Prospects) {
	within := func(part limit) func() bool {
		return func() bool { return part.allows(&bands.Forecast, p, bestActions(bands, p)) }
	}
	bands.OfferPrice = 0
	raise(&bands.SpendPrice, within(limit{spend: l.spend, offers: math.Inf(1)}))
	raise(&bands.OfferPrice, within(limit{spend: math.Inf(1), offers: l.offers}))
	if bands.OfferPrice > 0 { // the cap has taken over some of the budget's work
		raise(&bands.SpendPrice, within(l))
	}
}

// raise sets a price to the lowest that is enough. Positive floats rise with their bits, which are therefore searched.
func raise(price *float32, enough func() bool) {
	*price = 0
	if enough() {
		return
	}
	const highest = 1e20
	*price = math.Float32frombits(uint32(sort.Search(int(math.Float32bits(highest)), func(bits int) bool {
		*price = math.Float32frombits(uint32(bits))
		return enough()
	})))
}
