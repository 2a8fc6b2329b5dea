package overview

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"seglift/base/human"
	"seglift/handlers/access"
	"seglift/handlers/api"
	"seglift/handlers/pages/site"
	"seglift/handlers/pages/tracking"
	"seglift/internal/delivery"
	"seglift/internal/serving"
	"seglift/randomize"
	"seglift/web"
)

type slotsView struct {
	site.Frame
	Timeline timeline
	Paging   site.Paging
}

func (p Pages) ListSlots(c *gin.Context) error {
	slots, err := p.App.Delivery.Slots(c.Request.Context())
	if err != nil {
		return err
	}
	shown, paging := site.PageOf(c, slots, func(slot delivery.Slot) string { return slot.Name })
	return p.Render(c, http.StatusOK, "slots", slotsView{site.NewFrame(c, site.Home, "Slots"), newTimeline(shown, p.App.Now()), paging})
}

// homeTimeline has the few slots in which something began last, and says how many there are.
func (p Pages) homeTimeline(c *gin.Context) (_ timeline, all int, err error) {
	const shown = 6
	slots, err := p.App.Delivery.Slots(c.Request.Context())
	latest := func(slot delivery.Slot) time.Time {
		if len(slot.Entries) == 0 {
			return time.Time{}
		}
		return slot.Entries[len(slot.Entries)-1].From
	}
	slices.SortStableFunc(slots, func(a, b delivery.Slot) int { return latest(b).Compare(latest(a)) })
	return newTimeline(slots[:min(len(slots), shown)], p.App.Now()), len(slots), err
}

type slotView struct {
	site.Frame
	Slot     *delivery.SlotDetail
	Timeline timeline
	Portions []portionRow
	Entries  []slotEntry
	Paging   site.Paging
	Delivery tracking.Delivery
}

// portionRow is the customers who get one answer, and why. Path is empty unless a test or a roll-out is the cause.
type portionRow struct {
	serving.Portion
	Why, Path string
}

var whyOutside = map[randomize.Reason]string{
	randomize.Suppressed: "Not to be contacted", randomize.GlobalHoldout: "The global holdout", randomize.NotSampled: "Everyone else",
	randomize.SharedAddress: "Share an address with a holdout",
}

func (p Pages) ShowSlot(c *gin.Context) error {
	slot, err := p.App.Delivery.Slot(c.Request.Context(), delivery.Send{Slot: c.Param("slot")})
	if err != nil {
		return err
	}
	view := slotView{Frame: site.NewFrame(c, site.Home, slot.Name), Slot: slot, Timeline: newTimeline([]delivery.Slot{slot.Slot}, p.App.Now())}
	view.Delivery = tracking.Delivery{API: api.Prefix + "/slots/" + url.PathEscape(slot.Name), Origin: access.Origin(c.Request)}
	var entries []slotEntry
	for _, entry := range slices.Backward(slot.Entries) {
		entries = append(entries, slotEntry{entry})
	}
	view.Entries, view.Paging = site.PageOf(c, entries, slotEntry.Title)
	view.Portions, view.Delivery.Sends = portionRows(slot.Portions, entries), comingSends(slot.Entries)
	if slot.AddressColumn != "" {
		view.Delivery.Addresses = []web.Option{{Value: slot.AddressColumn, Label: "E-mail address"}}
	}
	return p.Render(c, http.StatusOK, "slot", view)
}

func portionRows(portions []serving.Portion, entries []slotEntry) (rows []portionRow) {
	for _, portion := range portions {
		row := portionRow{Portion: portion, Why: whyOutside[portion.Reason]}
		if i := slices.IndexFunc(entries, func(e slotEntry) bool { return e.ExperimentID == portion.ExperimentID }); i >= 0 {
			row.Why, row.Path = cmp.Or(row.Why, entries[i].Title()), entries[i].Path()
		}
		rows = append(rows, row)
	}
	return rows
}

// comingSends offers the lists as they will be when each scheduled test starts, and when a running one has ended.
func comingSends(entries []*delivery.Entry) (sends []web.Option) {
	for _, e := range entries {
		switch e.Status {
		case delivery.Running:
			sends = append(sends, web.Option{Value: e.To.Format(time.RFC3339Nano), Label: human.Time(*e.To) + ", when " + e.Name + " has ended"})
		case delivery.Scheduled:
			sends = append(sends, web.Option{Value: e.From.Format(time.RFC3339Nano), Label: human.Time(e.From) + ", when " + e.Name + " starts"})
		}
	}
	return sends
}
