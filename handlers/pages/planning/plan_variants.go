package planning

import (
	"cmp"
	"fmt"
	"slices"

	"seglift/design"
	"seglift/handlers/pages/input"
)

// planVariant is one row of the form's variants: an offer, for all segments or for one.
// Every field of an offer has an input, so a row owes nothing to the stored draft, whose rows may have moved.
type planVariant struct {
	design.Offer
	Field  string // the prefix of its inputs' names
	Number int
	// segment is empty for a variant of the whole plan, and share is nil where it is the control's.
	segment string
	share   *float64
	lift    typedLift
}

// variantRowsOf lists a plan's variants, and then each segment's own.
func variantRowsOf(plan *design.Plan) (rows []planVariant) {
	add := func(segment string, offers []design.Offer) {
		for _, offer := range offers {
			row := planVariant{Offer: offer, segment: segment, lift: liftOf(offer.ExpectedLift, offer.ExpectedRelativeLift)}
			if share := plan.Arms.Of(offer.Name); share != plan.Arms.Of(plan.Control()) && share != 0 {
				row.share = &share
			}
			rows = append(rows, row)
		}
	}
	add("", plan.Variants)
	for _, segment := range plan.Segments {
		add(segment.Name, segment.Variants)
	}
	return rows
}

// layOutVariants makes so many rows. It gives the arms that the plan lacks the shares that they would come back with.
func (f *planForm) layOutVariants(rows int) {
	stored := variantRowsOf(&f.plan)
	f.Variants = make([]planVariant, rows)
	copy(f.Variants, stored)
	for i := range f.Variants {
		f.Variants[i].Field, f.Variants[i].Number = fmt.Sprintf("variants[%d].", i), i+1
	}
	arms := &f.plan.Arms
	f.control = f.plan.Control()
	if len(stored) > 0 {
		arms.Tailored = cmp.Or(arms.Tailored, arms.Of(f.control))
	}
	arms.Generic = cmp.Or(arms.Generic, arms.Tailored)
}

func (row *planVariant) bindings() input.Bindings {
	return append(input.Bindings{
		input.Bind(row.Field+"name", &row.Name, input.Text[design.Action]()),
		input.Bind(row.Field+"segment", &row.segment, input.String),
		input.Bind(row.Field+"extra_cost", &row.ExtraCost, input.BlankIfNil(input.Number)),
		input.Bind(row.Field+"offer_cost", &row.OfferCost, input.BlankIfNil(input.Number)),
		input.Bind(row.Field+"share", &row.share, input.BlankIfNil(input.Number)),
		input.Bind(row.Field+"campaign", &row.Campaign, input.String),
		input.Bind(row.Field+"fixed_cost", &row.FixedCost, input.BlankIfNil(input.Number)),
	}, row.lift.bindings(row.Field)...)
}

// variantsFor returns the named rows of one segment, or with "" those of the whole plan.
func (f *planForm) variantsFor(segment string) []planVariant {
	return slices.DeleteFunc(slices.Clone(f.Variants), func(row planVariant) bool { return row.Name == "" || row.segment != segment })
}

// readVariants gives a plan, which has its segments, their variants and every arm's share.
func (f *planForm) readVariants(plan *design.Plan) {
	plan.Arms.Variants = nil
	if f.control == design.Holdout {
		plan.Arms.Generic = 0
	}
	// An arm has one share in the whole plan, so one that is typed outranks a blank in another segment's row.
	typedShares := map[design.Action]float64{}
	offers := func(segment string) (list []design.Offer) {
		for _, row := range f.variantsFor(segment) {
			row.ExpectedLift, row.ExpectedRelativeLift = row.lift.parts()
			list = append(list, row.Offer)
			if row.share != nil {
				typedShares[row.Name] = *row.share
			}
		}
		return list
	}
	plan.Variants = offers("")
	for i := range plan.Segments {
		plan.Segments[i].Variants = offers(plan.Segments[i].Name)
	}
	if len(variantRowsOf(plan)) == 0 {
		return
	}
	tailored := plan.Arms.Tailored
	plan.Arms.Tailored = 0
	for _, arm := range plan.Protocol().Actions {
		share, typed := typedShares[arm]
		switch _, usual := design.ParseAction(arm.String()); {
		case usual && arm != design.Tailored: // no variant may take such a name, nor change that arm meanwhile
		case typed:
			plan.Arms.Set(arm, share)
		case arm == design.Tailored:
			plan.Arms.Tailored = tailored
		default:
			plan.Arms.Set(arm, plan.Arms.Of(plan.Control()))
		}
	}
}

// variantsStateLifts reports whether a segment needs no expected lift, since each of its variants has its own.
func (f *planForm) variantsStateLifts(segment string) bool {
	rows := f.variantsFor(segment)
	if len(rows) == 0 {
		rows = f.variantsFor("")
	}
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(row planVariant) bool { return row.lift.value == nil })
}

// variantPaths pairs each variant's path in the plan with the prefix of its row.
func (f *planForm) variantPaths(tested []planSegment) (pairs []string) {
	add := func(owner, segment string) {
		for i, row := range f.variantsFor(segment) {
			pairs = append(pairs, fmt.Sprintf("%svariants[%d].", owner, i), row.Field)
		}
	}
	add("", "")
	for i, segment := range tested {
		add(fmt.Sprintf("segments[%d].", i), segment.Name)
	}
	return pairs
}
