package customers_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
)

func roles(dataset *customers.DatasetDetail) string {
	var text strings.Builder
	text.WriteString("id " + dataset.IDColumn)
	for _, column := range dataset.Columns {
		fmt.Fprintf(&text, ", %s %s", column.Role, column.Name)
	}
	return text.String()
}

func TestUploadDescribesTheFile(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	uploaded := s.UploadCSV(t,
		"Customer ID;Spend;Plan;Accepts Marketing\nAnn@Example.com;1,5;Pro;yes\nbob@example.com;;Basic;no\n\ncy@example.com;20,25;pro;yes\n")
	dataset, err := s.Replica(t).Customers.Dataset(t.Context(), uploaded.ID)
	NoError(t, err)
	if got, want := roles(dataset), "id Customer ID, number Spend, category Plan, consent Accepts Marketing"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if dataset.Customers != 3 || dataset.Suppressed != 1 || dataset.Columns[0].Missing != 1 || dataset.Reports[0].Used != 3 ||
		!slices.Equal(dataset.Preview[0][:3], []string{"ann@example.com", "1.5", "Pro"}) {
		t.Errorf("got %+v", dataset)
	}
}

func TestRefusedUploadStoresNothing(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	for text, want := range map[string]string{
		"":                              "empty",
		"customer_id,spend\na,1\nb,2,3": "line 3",
		"customer_id,spend\na,1\na,2":   "line 3",
	} {
		_, err := s.Customers.Upload(t.Context(), customers.DatasetUpload{File: apptest.CSV(text)})
		WantRefusal(t, err, problem.Invalid, want)
	}
	_, err := s.Customers.Upload(t.Context(),
		customers.DatasetUpload{File: apptest.CSV(apptest.CustomersCSV(5)), AsOf: s.Now().AddDate(0, 1, 0)})
	WantRefusal(t, err, problem.Invalid, "in the future")
	if n := CountRows(t, s, "blobs") + CountRows(t, s, "datasets") + CountRows(t, s, "audit_entries"); n != 0 {
		t.Errorf("%d rows were stored", n)
	}
}

func TestCorrectedRolesAreUsed(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	id := s.UploadCSV(t, apptest.CustomersCSV(60)).ID
	_, err := s.Customers.CorrectRoles(ctx, id, []feature.Choice{{Column: "email", Role: feature.Number}})
	WantRefusal(t, err, problem.Invalid, "cannot take the role")
	_, err = s.Customers.CorrectRoles(ctx, id, []feature.Choice{{Column: "age", Role: feature.Number}})
	WantRefusal(t, err, problem.Invalid, "no column")

	dataset, err := s.Customers.CorrectRoles(ctx, id,
		[]feature.Choice{{Column: "EMAIL", Role: feature.ID}, {Column: "Visits", Role: feature.Ignored}})
	NoError(t, err)
	if got, want := roles(dataset), "id email, ignored customer_id, number spend, ignored visits"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	segmentation := s.Segment(t, id, cluster.Config{K: 2, NoChecks: true})
	members, err := s.Segments.Members(ctx, segmentation.ID)
	NoError(t, err)
	if features := segmentation.Result.Features; len(features) != 1 || members.IDs.At(0) != "person0@example.com" {
		t.Errorf("fitted on %+v, with ids such as %s", features, members.IDs.At(0))
	}
	if both := s.Segment(t, id, cluster.Config{K: 2, NoChecks: true, Features: []string{"spend", "visits"}}); len(both.Result.Features) != 2 {
		t.Errorf("a request's own features were overruled: %+v", both.Result.Features)
	}
	_, err = s.Customers.CorrectRoles(ctx, id, []feature.Choice{{Column: "customer_id", Role: feature.ID}})
	WantRefusal(t, err, problem.Conflict, "upload the file again")
}

func TestAnotherIDColumnReplacesCachedIDs(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	id := s.UploadCSV(t, apptest.CustomersCSV(60)).ID
	for _, test := range []struct{ column, first string }{{"customer_id", "c0"}, {"email", "person0@example.com"}} {
		_, err := s.Customers.CorrectRoles(ctx, id, []feature.Choice{{Column: test.column, Role: feature.ID}})
		NoError(t, err)
		segmentation := s.Segment(t, id, cluster.Config{K: 2, NoChecks: true})
		members, err := s.Segments.Members(ctx, segmentation.ID)
		NoError(t, err)
		if members.IDs.At(0) != test.first {
			t.Errorf("the first id is %s, want %s", members.IDs.At(0), test.first)
		}
		NoError(t, s.Segments.Delete(ctx, segmentation.ID))
	}
}

func TestDeletingADatasetLeavesNothing(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	frozen := s.FrozenSegments(t, 60)
	WantRefusal(t, s.Segments.Delete(t.Context(), frozen.ID), problem.Conflict, "only with its dataset")
	NoError(t, s.Customers.Delete(t.Context(), frozen.DatasetID))
	WantRefusal(t, s.Customers.Delete(t.Context(), frozen.DatasetID), problem.NotFound, "no dataset")
	if n := CountRows(t, s, "chunks") + CountRows(t, s, "segmentations"); n != 0 {
		t.Errorf("%d rows are left", n)
	}
}

func TestAudienceOfACustomerTable(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	audience := apptest.CSV("ID,Email Address,Status\n901,Person1@example.com,subscribed\n902,person2@example.com,unsubscribed\n903,other@example.com,subscribed\n")
	dataset, err := s.Customers.Upload(t.Context(), customers.DatasetUpload{File: apptest.CSV(apptest.CustomersCSV(5)), Audience: &audience})
	NoError(t, err)
	if dataset.Customers != 1 || dataset.Preview[0][0] != "c1" || len(dataset.Reports) != 2 || dataset.Reports[0].Used != 1 {
		t.Errorf("got %+v", dataset)
	}
}

func TestBaselinesFromAnOrderLogAreNotCircular(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	dataset, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(OrdersCSV(4000)), AsOf: OrdersEnd})
	NoError(t, err)
	// The lapsed segment had, by definition, no order in the last fortnight.
	segmentation := s.Segment(t, dataset.ID, cluster.Config{K: 2, Features: []string{"recency_days"}, NoChecks: true})
	figures, err := s.Segments.LastWindow(ctx, segmentation.ID, &design.Plan{Window: design.Span{Days: 14}})
	NoError(t, err)
	baselines := figures.Baselines
	if math.Abs(baselines["s1"]-0.2) > 0.04 || math.Abs(baselines["s2"]-0.2) > 0.04 {
		t.Errorf("got %v, want about 0.2 in both", baselines)
	}
	figures, err = s.Segments.LastWindow(ctx, segmentation.ID, &design.Plan{Window: design.Span{Days: 400}})
	if err != nil || len(figures.Baselines) > 0 {
		t.Errorf("a window longer than the log gave %v, %v", figures, err)
	}
	_, err = s.Segments.Freeze(ctx, segmentation.ID, OrdersEnd.AddDate(0, -1, 0))
	WantRefusal(t, err, problem.Invalid, "upload the log again")
}

func TestSubscribersWhoNeverOrderedFormASegment(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.New(t), t.Context()
	var subscribers strings.Builder
	subscribers.WriteString("customer_id\n")
	for i := 100; i < 400; i++ {
		fmt.Fprintf(&subscribers, "c%d\n", i)
	}
	dataset, err := s.Customers.Upload(ctx,
		customers.DatasetUpload{File: apptest.CSV(OrdersCSV(300)), Audience: new(apptest.CSV(subscribers.String())), AsOf: OrdersEnd})
	NoError(t, err)
	members, err := s.Segments.Members(ctx, s.Segment(t, dataset.ID, cluster.Config{K: 2, NoChecks: true}).ID)
	NoError(t, err)
	never := members.Labels[299]
	if len(members.Labels) != 300 || len(members.Names) != 3 || members.Labels[200] != never || members.Labels[0] == never {
		t.Errorf("%d customers in %v", len(members.Labels), members.Names)
	}
}
