package datafile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"seglift/analysis/datafile"
	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

func TestBadResultsAreRefusedWithTheirPlace(t *testing.T) {
	const header = "customer_id,segment,arm,converted|"
	for _, tc := range []struct{ plan, rows, says string }{
		{"", header, "no rows"},
		{"", "customer_id,segment,converted|a,s1,1", `no column "arm"`},
		{"", header + "a,s1,tailored,1|a,s1,tailored,0", `line 3, column "customer_id": customer "a" is repeated from line 2`},
		{"", header + "A@x.com,s1,tailored,1|a@x.com,s1,generic,0", `"a@x.com" is in two arms: generic here and tailored on line 2`},
		{"", header + "a,s1,tailored,1|,s1,generic,0", "line 3"},
		{"", header + "a,s1,control,1", `line 2, column "arm": "control" is not an arm`},
		{"", header + "a,s1,mismatched,1", "the plan has no mismatched arm"},
		{"", header + "a,s9,generic,1", `line 2, column "segment": the plan has no segment "s9"`},
		{"", header + "a,s1,generic,2", `line 2, column "converted"`},
		{"", header + "a,s1,generic,1|b,s1,generic,", "line 3, column \"converted\": the outcome is missing"},
		{"metric: profit\nmargin_rate: 0.3", "segment,arm,converted,value|s1,generic,0,|s1,generic,1,", `line 3, column "value": the customer converted`},
		{"", header + "a,s1,,1", "nobody in an arm"},
		{"", "household,segment,arm,converted|h,s1,tailored,1|h,s2,generic,1", `household "h" has members in different arms`},
		{"household: address", header + "a,s1,generic,1", `no column "address"`},
		{"waves: {count: 2}", header + "a,s1,generic,1", `no column "wave"`},
		{"waves: {count: 2}", "segment,arm,wave,converted|s1,generic,0,1", "from 1 to 2"},
	} {
		_, _, err := datafile.ReadResults(t.Context(), fileOf(t, tc.rows), planOf(tc.plan).Protocol(), datafile.Columns{}, nil)
		wantRefusal(t, err, tc.says)
	}
}

func TestResultsWithOtherNamesJoinTheirSegments(t *testing.T) {
	p := planOf()
	segments := must(datafile.ReadSegments(t.Context(), fileOf(t, "customer_id,segment|a,s2|b,S1|c,noise|d,s1|e,s1"), p.Protocol()))
	columns := datafile.Columns{Arm: "segment", Outcome: "Bought?", ArmNames: must(datafile.ParseArmNames("Promo, big=tailored, plain=Generic,Other=none"))}
	read := func(rows string) (*outcome.Enrolment, *outcome.Outcomes, error) {
		return datafile.ReadResults(t.Context(), fileOf(t, rows), p.Protocol(), columns, segments)
	}

	enrolment, o, err := read(`ID,segment,Bought?|b,"promo, big",yes|a,Plain,no|c,plain,yes|e,other,`)
	if err != nil {
		t.Fatal(err)
	}
	var arms []string
	for _, placement := range enrolment.Placements {
		arms = append(arms, planOf().Protocol().Action(placement.Arm()).String())
	}
	if !slices.Equal(arms, []string{"generic", "tailored", "", "", ""}) || !slices.Equal(enrolment.Segments, []int32{1, 0, -1, 0, 0}) || o.Converted[0] || !o.Converted[1] {
		t.Errorf("arms %q, segments %v, converted %v", arms, enrolment.Segments, o.Converted)
	}

	_, _, err = read("ID,segment,Bought?|b,plain,yes|z,plain,no")
	wantRefusal(t, err, `line 3, column "ID": customer "z" is in none of the segments`)
	_, _, err = read("ID,segment,Bought?|y,plain,yes|z,plain,no")
	wantRefusal(t, err, "matches no customer")
	_, _, err = read("segment,Bought?|plain,yes")
	wantRefusal(t, err, "by position")
	_, err = datafile.ParseArmNames("Promo")
	wantRefusal(t, err, "Promo=tailored")
	misnamed := datafile.Columns{ArmNames: map[string]design.Action{"Promo": "treated"}}
	_, err = datafile.ReadAssignments(t.Context(), fileOf(t, "id,segment,arm|a,s1,Promo"), planOf().Protocol(), misnamed)
	wantRefusal(t, err, `"treated", which is not an arm; use tailored, generic`)
}

func TestOutcomesReadBackFromTheirOwnColumns(t *testing.T) {
	p := planOf()
	want := &outcome.Outcomes{
		Converted: []bool{true, false, false, true}, Revenue: []float64{10.25, -3, 0, 0}, Guardrails: [][]bool{nil, {false, true, false, false}},
		PreConverted: []bool{false, false, true, false}, PreSpend: []float64{0, 0, 7, 0},
		Sends: []outcome.Send{outcome.NotSent, outcome.SentUnnamed, outcome.SentRight, outcome.SentWrong},
	}
	columns := append(want.Columns(p.Protocol()),
		table.TextColumn("segment", slices.Repeat([]string{"s1"}, 4)), table.TextColumn("arm", slices.Repeat([]string{"generic"}, 4)))
	var text strings.Builder
	if err := (&table.Table{IDColumn: "customer_id", IDs: table.RowNumbers(4), Columns: columns}).WriteCSV(&text); err != nil {
		t.Fatal(err)
	}
	enrolment, got, err := datafile.ReadResults(t.Context(), fileOf(t, text.String()), p.Protocol(), datafile.Columns{}, nil)
	if diff := cmp.Diff(want, got); err != nil || diff != "" || enrolment.Placements[3] != randomize.Place(1, 0) {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestAPlainABFileIsRead(t *testing.T) {
	p := planOf()
	p.Segments = p.Segments[:1]
	columns := datafile.Columns{ArmNames: must(datafile.ParseArmNames("1=tailored,0.0=generic"))}
	for _, rows := range []string{
		"customer_id,arm,converted|a,1.0,1|blank,,|,,0|b,0,0",
		"customer_id,segment,arm,converted|a,s1,1.0,1|blank,,,|,,,0|b,s1,0,0",
	} {
		enrolment, o, err := datafile.ReadResults(t.Context(), fileOf(t, rows), p.Protocol(), columns, nil)
		if err != nil {
			t.Fatal(err)
		}
		if want := "data.csv: 4 rows read, 2 used; set aside: 2 with a blank arm"; enrolment.Report.String() != want || enrolment.Sizes != nil {
			t.Errorf("%v, with the sizes %v", enrolment.Report, enrolment.Sizes)
		}
		if enrolment.IDs.At(2) != "b" || enrolment.Placements[2].Arm() != 1 || !slices.Equal(o.Converted, []bool{true, false, false}) {
			t.Errorf("placements %v, converted %v", enrolment.Placements, o.Converted)
		}
	}
	_, _, err := datafile.ReadResults(t.Context(), fileOf(t, "arm,converted|1,1"), planOf().Protocol(), columns, nil)
	wantRefusal(t, err, `no column "segment"`)
	_, _, err = datafile.ReadResults(t.Context(), fileOf(t, "id,arm,converted|,,0|a,1,1|a,1,0"), p.Protocol(), columns, nil)
	wantRefusal(t, err, `line 4, column "id": customer "a" is repeated from line 3`)
}

func TestTheHintNamesEveryUnknownArm(t *testing.T) {
	const rows = "segment,arm,converted,assigned|s1,$multiple,1,9|s1,control,0,9|s1,test,1,9|s2,Control,1,9"
	_, _, inResults := datafile.ReadResults(t.Context(), fileOf(t, rows), planOf().Protocol(), datafile.Columns{}, nil)
	_, inCounts := datafile.ReadCounts(t.Context(), fileOf(t, rows), planOf().Protocol(), datafile.Columns{})
	for _, err := range []error{inResults, inCounts} {
		wantRefusal(t, err, `"$multiple", "control" and "test" stand for in the arm names, as in "$multiple=none,control=generic,test=tailored"`)
	}
}

func TestAGroupThatIsLeftOutStillCountsInItsSegment(t *testing.T) {
	columns := datafile.Columns{ArmNames: must(datafile.ParseArmNames("A=generic,B=tailored,C=none"))}
	const counts = "Segment,Variation,Recipients,Conversions|s1,A,100,5|s1,B,100,9|s1,C,100,7|s2,A,50,1|s2,B,50,2"
	if sizes := must(datafile.ReadCounts(t.Context(), fileOf(t, counts), planOf().Protocol(), columns)).Sizes; !slices.Equal(sizes, []int{300, 100}) {
		t.Errorf("from counts: %v", sizes)
	}

	p := planOf()
	p.Segments[1].Size = 40
	enrolment := must(datafile.ReadAssignments(t.Context(), fileOf(t, "id,segment,arm|a,s1,A|b,s1,B|c,s1,C|d,s1,|e,s2,C"), p.Protocol(), columns))
	if datafile.FillSizes(p, enrolment.Sizes); p.Segments[0].Size != 3 || p.Segments[1].Size != 40 {
		t.Errorf("from an enrolment: %+v", p.Segments)
	}
}

func TestAddressesBecomeAliases(t *testing.T) {
	read := func(rows string) *outcome.Enrolment {
		return must(datafile.ReadAssignments(t.Context(), fileOf(t, rows), planOf().Protocol(), datafile.Columns{}))
	}
	enrolment := read("customer_id,segment,arm,Email|a,s1,tailored,Ann@example.com|b,s1,generic,home@example.com|c,s1,generic,")
	customers := "id,email|a,ann@example.com|c,cat@example.com|outsider,home@example.com"
	if err := datafile.AddAddresses(t.Context(), enrolment, fileOf(t, customers), datafile.Columns{}); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]int32{"ann@example.com": 0, "cat@example.com": 2, "home@example.com": -1, "": -1} {
		if got := enrolment.Aliases.Row(key); got != want {
			t.Errorf("%q finds row %d, want %d", key, got, want)
		}
	}

	byAddress := read("email,segment,arm|cat@example.com,s1,tailored")
	if err := datafile.AddAddresses(t.Context(), byAddress, fileOf(t, customers), datafile.Columns{}); err != nil || byAddress.Aliases.Row("c") != 0 {
		t.Errorf("an enrolment of addresses does not find its customers by id: %v", err)
	}
	wantRefusal(t, datafile.AddAddresses(t.Context(), enrolment, fileOf(t, "id,email|z,z@example.com"), datafile.Columns{}), "matches no customer")
}

func TestResultsInAnotherCurrencyNeedARate(t *testing.T) {
	const rows = "segment,arm,converted,value,currency|s1,generic,1,10,usd|s1,generic,0,0,EUR|s1,tailored,1,6400,JPY"
	_, _, err := datafile.ReadResults(t.Context(), fileOf(t, rows), planOf().Protocol(), datafile.Columns{}, nil)
	wantRefusal(t, err, `line 4, column "currency": this amount is in "JPY", and the plan is in USD`)
	_, o, err := datafile.ReadResults(t.Context(), fileOf(t, rows), planOf().Protocol(), datafile.Columns{Rates: event.Rates{"USD/JPY": 128}}, nil)
	if err != nil || !slices.Equal(o.Revenue, []float64{10, 0, 50}) {
		t.Errorf("%v, %v", o, err)
	}
}
