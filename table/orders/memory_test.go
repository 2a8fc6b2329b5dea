package orders

import (
	"strings"
	"testing"

	"seglift/table/tablefile"
)

func TestALogPastTheMemoryIsRefused(t *testing.T) {
	p := part{entries: make([]Entry, 1), keys: make(keys, 1)}
	p.keys.add(strings.Repeat("x", 1000), 0, 0)
	r := reader{Layout: &Layout{file: &tablefile.File{Name: "orders.csv"}}, room: 1000}
	if err := r.keep(&p, 1); err == nil || !strings.Contains(err.Error(), "orders.csv needs more than") {
		t.Errorf("got %v", err)
	}
}
