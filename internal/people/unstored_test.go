package people_test

import (
	"strings"
	"testing"

	"seglift/internal/app/apptest"
	"seglift/internal/customers"
)

func TestAScoredFileMarksWhoeverIsKnownToRefuse(t *testing.T) {
	s := newShop(t)
	segments := s.freeze(s.upload(plainShop()))
	s.suppress("c1", "p2@example.com", "stranger@example.com", "2")
	s.forget("c3")
	marked := func(text string) (ids []string) {
		scored, err := s.Segments.ScoreFile(t.Context(), segments, customers.DatasetUpload{File: apptest.CSV(text)}, false)
		noError(t, err)
		var written strings.Builder
		noError(t, scored.WriteCSV(&written))
		for line := range strings.FieldsSeq(written.String()) {
			if id, isMarked := strings.CutSuffix(line, ",all,yes"); isMarked {
				ids = append(ids, id)
			}
		}
		return ids
	}
	same(t, "by id", marked(file("customer_id,tier", "c#,all")), []string{"c1", "c2", "c3"})
	same(t, "by address",
		marked(file("customer_id,email,tier", "n#,q#@example.com,all", "n0,Stranger@example.com,all", "n1,p1@example.com,all")),
		[]string{"n0", "n1"})
	same(t, "by row number", marked(file("town,tier", "Ayr,all")), nil)
}
