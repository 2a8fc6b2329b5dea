package orders

import (
	"context"
	"fmt"
	"slices"

	"seglift/table/tablefile"
)

// dropGuests sets aside the rows of an id that a shop gives to everyone without an account, as WooCommerce does 0.
// Since 0 may also be the first customer, it must have far more rows than any other.
func (l *Log) dropGuests() {
	const fewest, factor = 20, 3
	var suspects []int
	for customer := range l.customers.Len() {
		switch l.customers.At(customer) {
		case "0", "-1", "-", "undefined", "guest", "Guest", "GUEST", "anonymous", "Anonymous":
			suspects = append(suspects, customer)
		}
	}
	if len(suspects) == 0 || len(suspects) == l.customers.Len() {
		return
	}
	rows := make([]int32, l.customers.Len())
	for _, customer := range l.customerOf {
		rows[customer]++
	}
	suspected := make([]int32, len(suspects))
	for i, customer := range suspects {
		suspected[i], rows[customer] = rows[customer], 0
	}
	for i, customer := range suspects {
		if suspected[i] >= fewest && suspected[i] > factor*slices.Max(rows) {
			l.Report.Skip(fmt.Sprintf("of guests, who share the id %q", l.customers.At(customer)), l.drop(int32(customer)))
		}
	}
}

// drop leaves a customer's entries with no lines, and returns how many they had.
func (l *Log) drop(customer int32) (lines int) {
	for row, owner := range l.customerOf {
		if owner == customer {
			lines, l.Entries[row].Lines = lines+int(l.Entries[row].Lines), 0
		}
	}
	return lines
}

// findAccounts returns the id under which each guest's address has ordered too. An address that two ids share links neither.
func (r *reader) findAccounts(ctx context.Context) (map[string]string, error) {
	type account struct{ address, id string }
	blocks, err := tablefile.Scan(ctx, r.file, []*tablefile.Field{r.ID, r.Email}, func(b *tablefile.Block) (found []account, err error) {
		for row := range b.Len() {
			address, _ := b.ID(r.Email, row) // a fault is for the main reading to report
			if !r.guests[string(address)] {
				continue
			}
			if id, _ := b.ID(r.ID, row); len(id) > 0 {
				found = append(found, account{string(address), string(id)})
			}
		}
		return found, nil
	})
	accounts := map[string]string{}
	for _, found := range slices.Concat(blocks...) {
		if known, seen := accounts[found.address]; seen && known != found.id {
			found.id = ""
		}
		accounts[found.address] = found.id
	}
	return accounts, err
}
