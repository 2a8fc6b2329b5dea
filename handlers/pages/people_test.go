package pages_test

import (
	"path"
	"testing"

	"seglift/internal/auth"
)

const contactsCSV = "customer_id,Primary Email,kw7,spend\na,ann@example.com,1,5\nb,bob@example.com,0,6\nc,cy@example.com,0,7\n"

func TestTheRolesOfAddressAndConsentAreShownAndCorrected(t *testing.T) {
	v := newMarketer(t)
	dataset := v.upload("/customers/new", contactsCSV).shows(ok, "no column records consent", `value="address" selected`)
	v.post(dataset.path+"/roles", dataset.inputs(), "columns[1].role", "opt_out").shows(ok, "going by “kw7”", `value="address" selected`)
	v.get("/suppressions").shows(ok, "1 customer on the list", "ann@example.com.*Does not consent.*upload.csv")
	v.get("/suppressions?customer=b").shows(ok, "“b” is not on the list")
	v.upload("/customers/new", "customer_id,email\na,x@example.com\nb,y@example.com\n").shows(ok, "taken for other people")
}

func TestAnUploadedListIsTakenBackOnItsPage(t *testing.T) {
	v := newMarketer(t)
	v.upload("/suppressions", "email\nann@example.com\n").shows(ok, "No customer matches 1 of them", "Take back")
	lists, err := v.server.People.Lists(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	v.post("/suppressions/files/"+lists[0].ID+"/delete", nil).shows(ok, "0 customers on the list")
}

func TestAnErasureIsShownBeforeItIsDone(t *testing.T) {
	v := newMarketer(t)
	dataset := v.upload("/customers/new", contactsCSV)
	v.upload("/customers/new", "customer_id,email\nb,x@example.com\nc,y@example.com\n")
	v.client = v.server.Browser(t, auth.Admin)
	const page = "/settings/erasure"
	v.post(page, nil, "customer_ids", "a\nnobody", "preview", "on").shows(ok, "1 customer will be erased", "ann@example.com", "about .*nobody")
	v.get(dataset.path).shows(ok, "ann@example.com")
	v.post(page, nil, "customer_ids", "a\nnobody").shows(ok, `notice warn.*Erased 1 customer.*about .*nobody`)

	v.post(page, nil, "customer_ids", "b", "preview", "on").shows(refused, "for different people", `name="dataset_id"`)
	v.post(page, nil, "customer_ids", "b", "dataset_id", path.Base(dataset.path)).shows(ok, "Erased 1 customer")
}
