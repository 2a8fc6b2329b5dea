//go:build services

package durability

import (
	"bytes"
	"testing"

	"seglift/internal/app/apptest"
	"seglift/internal/customers"
	"seglift/internal/segments"
	"seglift/storage/storagetest"
)

func TestNoKillLeavesARefreshHalfApplied(t *testing.T) {
	binary := buildBinary(t)
	for name, location := range map[string]string{"SQLite": storagetest.SQLite(t), "PostgreSQL": storagetest.Postgres(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := &crashes{process: newProcess(t, binary, location)}
			dataset := decode[created](c, must(c.upload("/datasets", apptest.CustomersCSV(crashCustomers)))(c)).ID
			families := []string{c.freezeNew(dataset, 2), c.freezeNew(dataset, 3)}
			c.during(func(n int) (func() ([]byte, error), func([]byte)) {
				list := apptest.CustomersCSV(crashCustomers + n)
				upload := func() ([]byte, error) { return c.upload("/datasets", list, "replaces", dataset) }
				return upload, func(reply []byte) { c.checkRefreshed(dataset, families, reply) }
			})
			t.Logf("%d kills, %d of them during a request", c.kills, c.cuts)
		})
	}
}

func (c *crashes) freezeNew(dataset string, k int) string {
	id := decode[created](c, must(c.post("/segmentations", `{"dataset_id": %q, "k": %d, "no_checks": true}`, dataset, k))(c)).ID
	eventually(c, "the fit has ended", func() bool { return bytes.Contains(c.get("/segmentations/"+id), []byte(`"status":"ready"`)) })
	must(c.post("/segmentations/"+id+"/freeze", "{}"))(c)
	return id
}

// checkRefreshed requires that every family has scored every version, and that the last of them reads whole.
func (c *crashes) checkRefreshed(dataset string, families []string, reply []byte) {
	versions := decode[struct{ Datasets []customers.Dataset }](c, c.get("/datasets/"+dataset+"/versions")).Datasets
	if reply != nil && decode[created](c, reply).ID != versions[0].ID {
		c.Errorf("an acknowledged version is not the current one")
	}
	for _, id := range families {
		history := decode[struct{ Versions []segments.Refresh }](c, c.get("/segmentations/"+id+"/versions")).Versions
		file := c.get("/segmentations/" + history[len(history)-1].SegmentationID + "/segments.csv")
		if rows := bytes.Count(file, []byte("\n")) - 1; len(history) != len(versions) || rows != versions[0].Customers {
			c.Fatalf("%d of %d versions are scored, and %d of %d customers", len(history), len(versions), rows, versions[0].Customers)
		}
	}
}
