package directory_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"seglift/internal/people/directory"
	"seglift/table"
)

// file has rows written as "id address", in which either may be "-".
func file(id string, rows ...string) directory.File {
	read := directory.Rows{Len: len(rows), IDs: new(table.Strings), Addresses: new(table.Strings)}
	for _, row := range rows {
		id, address, _ := strings.Cut(strings.ReplaceAll(row, "-", ""), " ")
		read.IDs.Append(id)
		read.Addresses.Append(address)
	}
	return directory.File{ID: id, Read: func(context.Context) (directory.Rows, error) { return read, nil }}
}

func directoryOf(t *testing.T, files ...directory.File) *directory.Directory {
	t.Helper()
	d, err := directory.New().With(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestJoinFindsTheSamePersonAndNobodyElse(t *testing.T) {
	const nobody = directory.None
	for name, tc := range map[string]struct {
		ours, theirs []string
		want         []int32
	}{
		"by id":                          {[]string{"1 -", "2 -"}, []string{"3 -", "1 -"}, []int32{1, nobody}},
		"by address, under another id":   {[]string{"1 a@x", "2 b@x"}, []string{"8 c@x", "9 b@x"}, []int32{nobody, 1}},
		"after one change of address":    {[]string{"1 a@x", "2 b@x", "3 c@x"}, []string{"1 a@x", "2 b@x", "3 new@x"}, []int32{0, 1, 2}},
		"not by an unrelated file's ids": {[]string{"1 a@x", "2 b@x"}, []string{"1 c@x", "2 a@x"}, []int32{1, nobody}},
		"not by a shared address":        {[]string{"1 home@x", "2 home@x"}, []string{"9 home@x"}, []int32{nobody, nobody}},
		"not the erased":                 {[]string{"- -"}, []string{"- -"}, []int32{nobody}},
	} {
		d := directoryOf(t, file("ours", tc.ours...), file("theirs", tc.theirs...))
		if got := d.Join([]string{"ours"}, []string{"theirs"}); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}

func TestALinkJoinsPeopleButMovesNoMail(t *testing.T) {
	ofFiles := directoryOf(t, file("shop", "1 a@x"), file("crm", "9 b@x"))
	linked := ofFiles.WithLinks(table.StringsOf("1"), table.StringsOf("b@x"))
	shop, crm := []string{"shop"}, []string{"crm"}
	if before, after := ofFiles.Join(shop, crm)[0], linked.Join(shop, crm)[0]; before != directory.None || after != 0 {
		t.Errorf("the rows joined are %d without the link, and %d with it", before, after)
	}
	if address := linked.Span(shop).Addresses().At(0); address != "a@x" {
		t.Errorf("mail goes to %s", address)
	}
}

func TestAPersonIsHashedByTheirIDInTheOldestFile(t *testing.T) {
	keys := directoryOf(t, file("shop", "1 a@x"), file("crm", "9 a@x")).Keys()
	for asked, want := range map[string]string{"1": "1", "9": "1", "a@x": "1", "stranger": "stranger"} {
		if got := keys.Of(asked); got != want {
			t.Errorf("%s goes by %s, want %s", asked, got, want)
		}
	}
}

// describe says all that a directory knows of each key, and whom each key finds among its files.
func describe(d *directory.Directory, files []directory.File) string {
	var text strings.Builder
	for n := range int32(d.Len()) {
		fmt.Fprintln(&text, d.Key(n), d.Find(d.Key(n)), d.PersonOf[n], d.AddressOf(n), d.NumberingOf(n))
	}
	for _, f := range files {
		aliases := d.Aliases(f.ID)
		fmt.Fprintln(&text, slices.Collect(aliases.Index.IDs().All()), aliases.Rows)
	}
	return text.String()
}

func TestAddingToADirectoryChangesNoEarlierOne(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var files []directory.File
		var versions []*directory.Directory
		d := directory.New()
		for version := range 6 {
			var rows []string
			shift := 7 * (random.IntN(4) / 3) // now and then, a file uses the ids for other people
			for id := range 60 + 3*version {
				if random.IntN(10) > 0 {
					rows = append(rows, fmt.Sprintf("%d p%d@x", id, id+shift+random.IntN(20)/19))
				}
			}
			files = append(files, file(fmt.Sprint("v", version), rows...))
			d.WithLinks(table.StringsOf("1", "linked"), table.StringsOf("other@x", "p2@x")) // a second heir of the same index
			next, err := d.With(t.Context(), files)
			if err != nil {
				t.Fatal(err)
			}
			d, versions = next, append(versions, next)
		}
		for i, grown := range versions {
			if describe(grown, files[:i+1]) != describe(directoryOf(t, files[:i+1]...), files[:i+1]) {
				t.Fatalf("seed %d: version %d differs from one that is built at once", seed, i)
			}
		}
	}
}
