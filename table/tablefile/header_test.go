package tablefile

import (
	"strings"
	"testing"
)

func TestAHeaderMayHaveNamesThatAreNumbers(t *testing.T) {
	for content, want := range map[string]string{
		"VOTER_ID,age,71,spend\n1,30,0,5\n2,40,1,7\n":     "age:number 71:number spend:number \n1,30,0,5\n2,40,1,7\n",
		"Export\n\nplan,2025,spend\nPro,1,5\nBasic,2,7\n": "plan:text 2025:number spend:number \n1,Pro,1,5\n2,Basic,2,7\n",
		"age,spend,2026-01-01,0.5\n30,5,1,2\n40,7,3,4\n50,,5,6": "age:number spend:number " +
			"20260101:number 05:number \n1,30,5,1,2\n2,40,7,3,4\n3,50,,5,6\n",
	} {
		if got := describe(must(read(t, content, Options{}, Want{}))); got != want {
			t.Errorf("%q: got %q", content, got)
		}
	}
	if _, err := read(t, "Ann,Pro,5\nBob,Basic,7\nCy,Pro,8\n", Options{}, Want{}); err == nil ||
		!strings.Contains(err.Error(), "not with a header") {
		t.Errorf("got %v", err)
	}
}

func TestColumnsSetApartBySpaces(t *testing.T) {
	const want = "spend:number city:text \na1,1234.5,New York\nb2,7,Rome\n"
	for name, content := range map[string]string{
		"aligned":         "customer id     spend  city\na1           1,234.50  New York\nb2                  7  Rome\n",
		"a shell's":       "id  spend   city    \r\n--  ------  --------\r\na1  1234.5  New York\r\nb2  7       Rome    \r\n",
		"R's write.table": "\"id\" \"spend\" \"city\"\n\"1\" \"a1\" 1234.5 \"New York\"\n\"2\" \"b2\" 7 \"Rome\"\n",
		"pandas' print":   "   id   spend      city\n0  a1  1234.5  New York\n1  b2     7.0      Rome",
		"a title":         "Customers\r\rid  spend   city\ra1  1234.5  New York\rb2  7       Rome\r",
	} {
		if got := describe(must(read(t, content, Options{}, Want{}))); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
	if got := describe(must(read(t, " id date  value\n 001 19970101 11.77\n 002 19970112 12.00\n", Options{}, Want{}))); got !=
		"date:date value:number \n001,1997-01-01,11.77\n002,1997-01-12,12\n" {
		t.Errorf("single spaces: got %q", got)
	}
	_, err := read(t, "id  spend  visits\na   1      2\nb          3\nc   4      5\nd   6      7\n", Options{}, Want{})
	if err == nil || !strings.Contains(err.Error(), "line 3: the row has 2 cells where the header has 3; spaces cannot tell") {
		t.Errorf("a blank cell: got %v", err)
	}
	for _, list := range []string{"Full Name\nAnn Lee\nBob Ray\n", "Customer ID\nAB 123\nCD 456\n", "phone\n+1 555 123\n+1 555 124\n"} {
		f := must(OpenReader(strings.NewReader(list), "in.csv", Options{}))
		if must(0, f.Close()); len(f.Fields) != 1 {
			t.Errorf("%q has the columns %q", list, f.headers())
		}
	}
}

func TestNamingTheHeaderRowAndTheSeparator(t *testing.T) {
	const want = "1:number 2:text \n1,5,x\n2,7,y\n"
	for content, options := range map[string]Options{
		"1,2\n5,x\n7,y\n": {HeaderRow: "1"},
		"customer_id,\"note\n\xff\n1;2\n5;x\n7;y\n":        {HeaderRow: "3"},
		strings.Repeat("a,b,c\n", 500) + "1,2\n5,x\n7,y\n": {HeaderRow: "501"},
		"1^2\n5^x\n7^y\n":        {HeaderRow: "1", Separator: "^"},
		"title\n1 2\n5 x\n7 y\n": {HeaderRow: "2", Separator: "Spaces"},
		"1\t2\n5\tx\n7\ty\n":     {HeaderRow: "1", Separator: `\t`},
		sheetOf([]any{"id", "a"}, []any{1, 2}, []any{5, "x"}, []any{7, "y"}): {HeaderRow: "2", Separator: "tab"},
	} {
		if got := describe(must(read(t, content, options, Want{}))); got != want {
			t.Errorf("%.40q: got %q", content, got)
		}
	}
	if got := describe(must(read(t, "a;b|c\n1;2|3\n", Options{Separator: "bar"}, Want{}))); !strings.HasPrefix(got, "ab:text c:number") {
		t.Errorf("got %q", got)
	}
	for want, options := range map[string]Options{
		"line 2: there are no names of columns here": {HeaderRow: "2"},
		"line 9: there are no names of columns here": {HeaderRow: "9"},
		`header_row: "0" is not a row's number`:      {HeaderRow: "0"},
		`separator: "\"" is not a separator`:         {Separator: `"`},
	} {
		if _, err := read(t, "title\n\nid,a\n1,2\n", options, Want{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
