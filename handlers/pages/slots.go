package pages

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
	"seglift/internal/auth"
	serve "seglift/internal/delivery"
	"seglift/internal/serving"
	"seglift/randomize"
	"seglift/web"
)

func (p *Pages) slotRoutes(r routes) {
	r.get("/slots", auth.Read, p.listSlots)
	r.get("/slots/:slot", auth.Read, p.showSlot)
}

type slotsView struct {
	frame
	Timeline timeline
	Paging   paging
}

func (p *Pages) listSlots(c *gin.Context) error {
	slots, err := p.app.Delivery.Slots(c.Request.Context())
	if err != nil {
		return err
	}
	shown, paging := pageOf(c, slots, func(slot serve.Slot) string { return slot.Name })
	return p.render(c, http.StatusOK, "slots", slotsView{newFrame(c, homeSection, "Slots"), newTimeline(shown, p.app.Now()), paging})
}

// homeTimeline has the few slots in which something began last, and says how many there are.
func (p *Pages) homeTimeline(c *gin.Context) (_ timeline, all int, err error) {
	const shown = 6
	slots, err := p.app.Delivery.Slots(c.Request.Context())
	latest := func(slot serve.Slot) time.Time {
		if len(slot.Entries) == 0 {
			return time.Time{}
		}
		return slot.Entries[len(slot.Entries)-1].From
	}
	slices.SortStableFunc(slots, func(a, b serve.Slot) int { return latest(b).Compare(latest(a)) })
	return newTimeline(slots[:min(len(slots), shown)], p.app.Now()), len(slots), err
}

type slotView struct {
	frame
	Slot     *serve.SlotDetail
	Timeline timeline
	Portions []portionRow
	Entries  []slotEntry
	Paging   paging
	Delivery delivery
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

func (p *Pages) showSlot(c *gin.Context) error {
	slot, err := p.app.Delivery.Slot(c.Request.Context(), serve.Send{Slot: c.Param("slot")})
	if err != nil {
		return err
	}
	view := slotView{frame: newFrame(c, homeSection, slot.Name), Slot: slot, Timeline: newTimeline([]serve.Slot{slot.Slot}, p.app.Now())}
	view.Delivery = delivery{API: api.Prefix + "/slots/" + url.PathEscape(slot.Name), Origin: access.Origin(c.Request)}
	var entries []slotEntry
	for _, entry := range slices.Backward(slot.Entries) {
		entries = append(entries, slotEntry{entry})
	}
	view.Entries, view.Paging = pageOf(c, entries, slotEntry.Title)
	view.Portions, view.Delivery.Sends = portionRows(slot.Portions, entries), comingSends(slot.Entries)
	if slot.AddressColumn != "" {
		view.Delivery.Addresses = []web.Option{{Value: slot.AddressColumn, Label: "E-mail address"}}
	}
	return p.render(c, http.StatusOK, "slot", view)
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
func comingSends(entries []*serve.Entry) (sends []web.Option) {
	for _, e := range entries {
		switch e.Status {
		case serve.Running:
			sends = append(sends, web.Option{Value: e.To.Format(time.RFC3339Nano), Label: human.Time(*e.To) + ", when " + e.Name + " has ended"})
		case serve.Scheduled:
			sends = append(sends, web.Option{Value: e.From.Format(time.RFC3339Nano), Label: human.Time(e.From) + ", when " + e.Name + " starts"})
		}
	}
	return sends
}
