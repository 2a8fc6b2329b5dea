package pages_test

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/internal/app/apptest"
)

const (
	ok      = http.StatusOK
	refused = http.StatusUnprocessableEntity
)

func TestRefusedUploadNamesThePlaceAndKeepsTheForm(t *testing.T) {
	v := newMarketer(t)
	v.upload("/customers/new", "customer_id,spend\na,1\na,2\n", "name", "My shop").shows(refused, "line 3", `value="My shop"`)
	v.upload("/customers/new", "", "name", "My shop").shows(refused, "No file was sent")
	v.get("/customers").shows(ok, "No customers yet")
}

func TestFaultyColumnsAreShownWithTheirRemedy(t *testing.T) {
	v := newMarketer(t)
	const file = "customer_id,joined,spend\na,01/02/2024,1\nb,03/04/2024,2\n"
	v.upload("/customers/new", file).shows(refused, `joined.*day or the month first[^(<]*date order\.<`)
	v.upload("/customers/new", file, "date_order", "dmy").shows(ok, "2024-02-01")
	v.upload("/customers/new", apptest.CustomersCSV(50)+"c50,x@example.com,lots,3\n").shows(ok, `<th scope="row">spend.*line 52.*Upload it again`)
}

func TestOrderLogBecomesCustomers(t *testing.T) {
	newMarketer(t).upload("/customers/new", "buyer,when,paid\na,2024-01-05,10\na,2024-02-05,30\nb,2024-03-01,5\nc,2024-09-01,5\n",
		"kind", "orders", "id", "buyer", "time", "when", "value", "paid", "as_of", "2024-06-01").shows(ok, "Loaded 2 customers", "recency_days")
}

func TestCellsAndNamesStayText(t *testing.T) {
	shown := newMarketer(t).upload("/customers/new", "customer_id,<b>note</b>\n<script>1</script>,<i>x</i>\nb,y\n", "name", "<u>n</u>").shows(ok, "<script>1</script>")
	for _, markup := range []string{"<script>1", "<b>note", "<i>x", "<u>n"} {
		if strings.Contains(shown.text, markup) {
			t.Errorf("%s became markup", markup)
		}
	}
}

func TestCorrectedRolesAndOptionsReachTheFit(t *testing.T) {
	v := newMarketer(t)
	dataset := v.upload("/customers/new", apptest.CustomersCSV(300)).shows(ok)
	options := v.post(dataset.path+"/roles", dataset.inputs(), "columns[2].role", "ignored", "continue", "on").shows(ok, "Tell customers apart by")
	v.post(options.path, options.inputs(), "k", "301").shows(refused, `name="k"[^>]*aria-invalid`, `value="301"`)
	v.post(options.path, options.inputs(), "features[0].use", "").shows(refused, "at least one column")

	started := v.post(options.path, options.inputs(), "k", "2", "method", "gmm", "features[0].weight", "2").shows(ok)
	result := v.server.Await(t, path.Base(started.path)).Result
	if f := result.Features; result.Method != "gmm" || len(f) != 1 || f[0].Column != "spend" || f[0].Weight != 2 {
		t.Errorf("%s on %+v", result.Method, f)
	}
	if again := v.get(options.path + "?like=" + path.Base(started.path)).inputs(); again.Get("method") != "gmm" || again.Get("features[0].weight") != "2" {
		t.Errorf("trying again starts from %v", again)
	}
	v.post(dataset.path+"/delete", nil).shows(ok, "are deleted", "No customers yet")
}

func TestSegmentsFromAColumn(t *testing.T) {
	v := newMarketer(t)
	options := v.upload("/customers/new", "customer_id,tier,spend\na,gold,1\nb,gold,5\nc,basic,2\n").shows(ok).path + "/segment"
	v.post(options, nil, "source", "column").shows(refused, "Choose the column")
	started := v.post(options, nil, "source", "column", "segment_column", "tier").shows(ok)
	v.server.Await(t, path.Base(started.path))
	v.get(started.path).shows(ok, "were not judged", "gold", "basic")
}

func TestRenameMergeAndFreeze(t *testing.T) {
	v := newMarketer(t)
	first := v.server.Segment(t, v.server.UploadCSV(t, apptest.CustomersCSV(300)).ID, cluster.Config{K: 3, NoChecks: true})
	address := "/segments/" + first.ID
	v.post(address+"/rename", nil, "names[0]", "same", "names[1]", "same").shows(refused, `id="freeze"[^>]*data-shown`, `value="same"`)
	v.post(address+"/merge", url.Values{"segments": {"s2"}}).shows(refused, `id="merge"[^>]*data-shown`, `value="s2" checked`)

	merged := v.post(address+"/merge", url.Values{"segments": {"s2", "s3"}}, "into", "Rest").shows(ok)
	if names := v.server.Await(t, path.Base(merged.path)).Result.Names(); len(names) != 2 || !slices.Contains(names, "Rest") {
		t.Errorf("merged into %v", names)
	}
	v.get(merged.path+"/comparison?with="+first.ID).shows(ok, "Where customers go", "Rest")
	v.post(merged.path+"/freeze", nil, "names[0]", "Named at last").shows(ok, "Frozen", "Named at last", "Plan a test")
	v.post(merged.path+"/rename", nil, "names[0]", "Late").shows(http.StatusConflict, "frozen")
	v.post(address+"/delete", nil).shows(ok, "is deleted")
	v.get(address).shows(http.StatusNotFound, "Nothing is here")
}

func TestSegmentingCanBeCancelledAndTriedAgain(t *testing.T) {
	v := newMarketer(t)
	options := "/customers/" + v.server.UploadCSV(t, apptest.CustomersCSV(5000)).ID + "/segment"
	working := v.post(options, v.get(options).inputs(), "k", "40", "method", "gmm", "restarts", "100").shows(ok, "Segmenting 5,000 customers", "/cancel")
	v.get(working.path+"/progress").shows(ok, "<progress")
	v.post(working.path+"/cancel", nil).shows(ok, "Cancelled", "No segments were made", `\?like=`+path.Base(working.path))
	v.post(working.path+"/freeze", nil).shows(http.StatusConflict, "no segments")
}

func TestScoreDialogScoresALaterFile(t *testing.T) {
	v := newMarketer(t)
	frozen := v.server.FrozenSegments(t, 300)
	later := v.server.UploadCSV(t, apptest.CustomersCSV(320))
	scores := "/api/v1/segmentations/" + frozen.ID + "/scores.csv"
	v.get("/segments/"+frozen.ID).shows(ok, `id="score".*action="`+scores+`".*name="dataset_id".*value="`+later.ID)
	v.get(scores+"?dataset_id="+later.ID).shows(ok, `^customer_id,segment\s+c0,s\d`, `c319,s\d`)
}

func TestSuppressionList(t *testing.T) {
	v := newMarketer(t)
	v.upload("/suppressions", "").shows(refused, "at least one customer id")
	v.upload("/suppressions", "email\nAnn@example.com\nbob@example.com\n", "ids", "c1\r\n\r\nc2").shows(ok, "Added 4 customers")
	v.upload("/suppressions", "", "change", "remove", "ids", "ann@example.com").shows(ok, "Took 1 customer off", "3 customers on the list")
}

func TestACorrectedRoleIsCheckedAndKept(t *testing.T) {
	v := newMarketer(t)
	page := v.upload("/customers/new", "customer_id,tier,spend\na,Basic,1\nb,Plus,5\nc,Pro,9\nd,Plus,4\n").shows(ok)
	order := func(levels string) []string {
		return []string{"columns[0].role", "ordered", "columns[0].levels", levels}
	}
	v.post(page.path+"/roles", nil, order("Basic<Plus")...).shows(refused, `name="columns\[0\].levels"[^>]*aria-invalid`, "Pro")
	v.post(page.path+"/roles", nil, order("Basic<Plus<Pro")...).shows(ok, "Basic < Plus < Pro")

	form := v.get(page.path + "/segment")
	started := v.post(form.path, form.inputs(), "k", "2", "features[0].weight", "2").shows(ok)
	segmentation, err := v.server.Segments.Get(t.Context(), path.Base(started.path))
	if err != nil {
		t.Fatal(err)
	}
	if tier := segmentation.Config.Columns[0]; tier.Role != feature.Ordered || len(tier.Levels) != 3 || *tier.Weight != 2 {
		t.Errorf("tier is segmented as %+v", tier)
	}
}

func TestTheAsOfDaysOwnOrdersCount(t *testing.T) {
	log := "customer_id,order_date,amount\na,2024-05-01 10:00,5\nb,2024-06-01 22:00,6\nc,2024-06-02 01:00,7\n"
	newMarketer(t).upload("/customers/new", log, "kind", "orders", "as_of", "2024-06-01").shows(ok, "Loaded 2 customers", "As of 1 Jun 2024<")
}

func TestFreezingFromBeforeARenameIsAConflict(t *testing.T) {
	v := newMarketer(t)
	page := v.upload("/customers/new", apptest.CustomersCSV(200)).shows(ok)
	form := v.get(page.path + "/segment")
	address := v.post(form.path, form.inputs(), "k", "2").shows(ok).path
	v.server.Await(t, path.Base(address))
	older := v.get(address).inputs()
	v.post(address+"/rename", older, "names[0]", "Regulars").shows(ok)
	v.post(address+"/freeze", older).shows(http.StatusConflict, "renamed elsewhere", `value="Regulars"`)
}
