package durability

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/internal/app/apptest"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/randomize"
	"seglift/storage"
	"seglift/storage/engine"
	"seglift/storage/storagetest"
)

// everythingStored returns all bulk data as text, with each Parquet value unpacked between < and >, and on SQLite the files' raw bytes too.
func everythingStored(t *testing.T, s *apptest.Service) string {
	t.Helper()
	var all strings.Builder
	chunks, err := storagetest.SQL(t, s.Location).Query("SELECT data FROM chunks UNION ALL SELECT data FROM inbox_entries")
	check(t, err)
	defer chunks.Close()
	for chunks.Next() {
		var data []byte
		check(t, chunks.Scan(&data))
		all.Write(data)
		if !bytes.HasPrefix(data, []byte("PAR1")) {
			continue
		}
		reader, rows := parquet.NewReader(bytes.NewReader(data)), make([]parquet.Row, 1)
		for range reader.NumRows() {
			_, _ = reader.ReadRows(rows) // the last row comes with io.EOF
			for _, value := range rows[0] {
				fmt.Fprintf(&all, "<%s>", value.String())
			}
		}
	}
	check(t, chunks.Err())
	if !engine.IsPostgres(s.Location) {
		for _, suffix := range []string{"", "-wal"} {
			all.Write(readBesideSQLite(t, s.Location+suffix))
		}
	}
	return all.String()
}

// readBesideSQLite keeps the file open, because closing it would drop this process's SQLite locks on it.
func readBesideSQLite(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.Open(path)
	check(t, err)
	t.Cleanup(func() { _ = file.Close() })
	var contents bytes.Buffer
	_, err = contents.ReadFrom(file)
	check(t, err)
	return contents.Bytes()
}

func wantErased(t *testing.T, s *apptest.Service, traces []string, erase func()) {
	t.Helper()
	before := everythingStored(t, s)
	erase()
	after := everythingStored(t, s)
	for _, trace := range traces {
		if was, is := strings.Contains(before, trace), strings.Contains(after, trace); !was || is {
			t.Errorf("%s: stored before the erasure %t, and after it %t", trace, was, is)
		}
	}
}

func TestForgetErasesEveryTraceInDatasets(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	// She is in the preview, is the most extreme customer, and has the one cell that a fault quotes.
	var list strings.Builder
	list.WriteString("customer_id,email,spend,visits,height,town\nzq-4471,Zelda@example.com,98765.5,77,six foot two,Zzyzx\n")
	for line := range strings.Lines(strings.SplitN(apptest.CustomersCSV(200), "\n", 2)[1]) {
		fmt.Fprintf(&list, "%s,%d,Leeds\n", strings.TrimSpace(line), 150+list.Len()%40)
	}
	tree := s.FreezeCSV(t, list.String(), cluster.Config{Method: "ward", K: 2})
	s.Segment(t, tree.DatasetID, cluster.Config{Method: "dbscan", NoChecks: true})
	log := "order_id,customer_id,order_date,total\norder-1,c1,2025-05-01T10:00:00Z,20\norder-5521,zelda@example.com,2025-06-01T10:00:00Z,4321.25"
	_, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(log)})
	check(t, err)
	s.UploadCSV(t, apptest.CustomersCSV(5))
	replica := s.Replica(t)
	_, err = replica.Segments.Members(ctx, tree.ID)
	check(t, err)

	wantErased(t, s, []string{"zq-4471", "elda@example.com", "98765.5", "six foot two", "Zzyzx", "4321.25"}, func() {
		erasure, err := s.Forget(ctx, []string{" zq-4471", "zq-4471", "nobody"})
		check(t, err)
		if erasure.Customers != 2 || erasure.Datasets != 2 || erasure.Records != 3 || len(erasure.NotFound) != 1 {
			t.Errorf("got %#v", erasure)
		}
	})

	time.Sleep(storage.EpochLag)
	members, err := replica.Segments.Members(ctx, tree.ID)
	check(t, err)
	after, err := replica.Segments.Get(ctx, tree.ID)
	check(t, err)
	if members.IDs.At(0) != "" || members.IDs.At(1) != "c0" || after.Digest != tree.Digest || after.Result.Segments[0].Size != tree.Result.Segments[0].Size {
		t.Errorf("ids begin %q, %q; segments %+v", members.IDs.At(0), members.IDs.At(1), after.Result.Segments)
	}
	_, err = s.Segments.Score(ctx, tree.ID, tree.DatasetID, false)
	check(t, err)
	s.Segment(t, tree.DatasetID, cluster.Config{K: 2, NoChecks: true})
	entries, err := s.DB.AuditLog(ctx, storage.AuditQuery{})
	check(t, err)
	if text, _ := json.Marshal(entries); !bytes.Contains(text, []byte("2 customers, 3 records")) {
		t.Errorf("the audit log is %s", text)
	}
}

func TestADeletedDatasetLeavesNoBytes(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	s.UploadCSV(t, apptest.CustomersCSV(5))
	dataset := s.UploadCSV(t, "customer_id,email,town,consent\nzq-4471,zelda@example.com,Zzyzx,no\nzq-4472,zeno@example.com,Zurich,yes")
	wantErased(t, s, []string{"zq-447", "zelda@example.com", "Zzyzx"}, func() { check(t, s.Customers.Delete(t.Context(), dataset.ID)) })
}

func TestForgetTakesNobodyElse(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	shared := s.UploadCSV(t, "customer_id,email,spend\n1,none@shop.example,5\n2,none@shop.example,6\n3,cy@example.com,7\n")
	idsOnly := s.UploadCSV(t, "customer_id,spend\n1,5\n2,6\n3,7\n")
	_, err := s.Forget(ctx, []string{" "})
	if problem.KindOf(err) != problem.Invalid {
		t.Errorf("erasing nobody gave %v", err)
	}
	_, err = s.Forget(ctx, []string{"1", "CY@example.com"})
	check(t, err)
	for id, want := range map[string]string{shared.ID: "[[  ] [2 none@shop.example 6] [  ]]", idsOnly.ID: "[[ ] [2 6] [ ]]"} {
		dataset, err := s.Customers.Dataset(ctx, id)
		check(t, err)
		if got := fmt.Sprint(dataset.Preview); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestForgetKeepsClosedReadouts(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	key := install(t, s)
	spring, readout := experimentNamed(t, s, "spring"), closedReadout(t, s)
	lookUp := func() delivery.Assignment { return must(s.Delivery.LookUp(ctx, spring.ID, "c7"))(t) }
	if before := lookUp(); before.Arm == "" {
		t.Errorf("before the erasure: %+v", before)
	}

	wantErased(t, s, []string{"<c7>", "order-of-c7-", "person7@", "<c8>", "<c620>", "person620@"}, func() {
		must(s.Forget(ctx, []string{"person7@example.com", "c8", "c620"}))(t)
	})

	if after := lookUp(); after.Send || after.Reason != randomize.Unknown {
		t.Errorf("after the erasure: %+v", after)
	}
	if !bytes.Equal(closedReadout(t, s), readout) {
		t.Error("the closed readout changed")
	}
	if must(s.Results.Changes(ctx, spring.ID))(t).Any() {
		t.Error("the erasure passes for late events, and would make a revision with lower counts")
	}
	if report := verify(t, s, spring); !report.Intact || report.Erased != 2 {
		t.Errorf("verify gave %+v", report)
	}
	describe(t, s, key)
	closeRunningTest(t, s)
}
