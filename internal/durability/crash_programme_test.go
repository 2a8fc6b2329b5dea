//go:build services

package durability

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"time"

	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/segments"
)

// enter has newcomers enter a flow, one after another until the server dies, and again whoever got no reply.
func (c *crashes) enter(segmentation string) {
	flow := plan(c, "welcome", time.Now().Add(-time.Minute), "1d", "s1", "s2", design.Newcomers)
	flow.Slot, flow.Trigger = "welcome", &design.Trigger{Event: "signup", Until: time.Now().AddDate(0, 0, 1)}
	reply := must(c.post("/experiments", `{"segmentation_id": %q, "plan": %s}`, segmentation, flow.Canonical()))(c)
	path := "/experiments/" + decode[created](c, reply).ID
	must(c.post(path+"/register", "{}"))(c)

	arms := map[string]string{} // of those who were acknowledged
	next := func() ([]byte, error) {
		reply, err := c.post(path+"/entries", `{"customer_id": "new%d"}`, len(arms))
		if err == nil {
			answer := decode[delivery.Admission](c, reply)
			arms[answer.CustomerID] = answer.Arm
		}
		return reply, err
	}
	untilCut := func() ([]byte, error) {
		for {
			if reply, err := next(); err != nil {
				return reply, err
			}
		}
	}
	c.during(func(int) (func() ([]byte, error), func([]byte)) {
		return untilCut, func([]byte) { must(next())(c) }
	})

	rows := must(csv.NewReader(bytes.NewReader(c.get(path + "/assignments.csv"))).ReadAll())(c)[1:]
	if len(rows) != len(arms) {
		c.Errorf("%d entries were acknowledged, and %d are listed", len(arms), len(rows))
	}
	for _, row := range rows {
		if id, arm := row[0], row[2]; arms[id] != arm {
			c.Errorf("%s is listed in %s, and was told %q", id, arm, arms[id])
		}
	}
	c.Logf("%d entries", len(arms))
}

// refresh uploads versions of a frozen list, each a little longer. Every one that is stored must be whole, and scored.
func (c *crashes) refresh(segmentation string) {
	datasetID := decode[segments.Segmentation](c, c.get("/segmentations/"+segmentation)).DatasetID
	versions := func() []customers.Dataset {
		return decode[struct{ Datasets []customers.Dataset }](c, c.get("/datasets/"+datasetID+"/versions")).Datasets
	}
	current := versions()[0]
	c.during(func(n int) (func() ([]byte, error), func([]byte)) {
		size := crashCustomers + n + 1
		list := apptest.CustomersCSV(size)
		return func() ([]byte, error) { return c.upload("/datasets", list, "replaces", datasetID) }, func(reply []byte) {
			latest := versions()[0]
			isOld, isNew := latest.ID == current.ID, latest.Version == current.Version+1 && latest.Customers == size
			if !isNew && (!isOld || reply != nil) {
				c.Errorf("after version %d came %+v, with the reply %s", current.Version, latest, reply)
			}
			current = latest
			c.awaitScoring(segmentation, current)
		}
	})
}

func (c *crashes) awaitScoring(segmentation string, version customers.Dataset) {
	var refreshed string
	eventually(c, fmt.Sprint("version ", version.Version, " is scored"), func() bool {
		for _, s := range decode[struct{ Versions []segments.Refresh }](c, c.get("/segmentations/"+segmentation+"/versions")).Versions {
			if s.DatasetID == version.ID {
				refreshed = s.SegmentationID
			}
		}
		return refreshed != ""
	})
	if rows := bytes.Count(c.get("/segmentations/"+refreshed+"/segments.csv"), []byte("\n")) - 1; rows != version.Customers {
		c.Errorf("version %d has %d customers, of whom %d have a segment", version.Version, version.Customers, rows)
	}
}
