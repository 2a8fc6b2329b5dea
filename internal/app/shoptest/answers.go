package shoptest

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

	"seglift/design"
	"seglift/internal/delivery"
	"seglift/internal/sendlist"
)

// Exported is a row of assignments.csv, by header.
type Exported map[string]string

// Export downloads a run's assignments.csv.
func (s *Shop) Export(runID string) (rows []Exported, version string) {
	s.T.Helper()
	export, err := s.Delivery.ExportAssignments(s.T.Context(), runID)
	NoError(s.T, err)
	var text bytes.Buffer
	NoError(s.T, export.Write(&text))
	lines, err := csv.NewReader(&text).ReadAll()
	NoError(s.T, err)
	for _, line := range lines[1:] {
		row := Exported{}
		for i, header := range lines[0] {
			row[header] = line[i]
		}
		rows = append(rows, row)
	}
	return rows, export.Version
}

// Assignments returns the rows of [Shop.Export].
func (s *Shop) Assignments(id string) []Exported {
	s.T.Helper()
	rows, _ := s.Export(id)
	return rows
}

// IdsWhere returns the customers whose row has the given headers and values.
func IdsWhere(rows []Exported, pairs ...string) (ids []string) {
rows:
	for _, row := range rows {
		for i := 0; i < len(pairs); i += 2 {
			if row[pairs[i]] != pairs[i+1] {
				continue rows
			}
		}
		ids = append(ids, row["customer_id"])
	}
	return ids
}

// LookUp asks a test or a roll-out about a customer.
func (s *Shop) LookUp(id, customer string) delivery.Assignment {
	s.T.Helper()
	answer, err := s.Delivery.LookUp(s.T.Context(), id, customer)
	NoError(s.T, err)
	return answer
}

// NextSend is what the default slot serves now.
var NextSend = delivery.Send{Slot: design.DefaultSlot}

// LookUpInSlot asks a slot about a customer.
func (s *Shop) LookUpInSlot(send delivery.Send, customer string) delivery.SlotAssignment {
	s.T.Helper()
	answer, err := s.Delivery.LookUpInSlot(s.T.Context(), send, customer)
	NoError(s.T, err)
	return answer
}

// Served returns a slot's download, and fails unless it has each customer once and the lookups and the send lists agree with it.
func (s *Shop) Served(send delivery.Send) (rows []Exported) {
	s.T.Helper()
	export, err := s.Delivery.ExportSlot(s.T.Context(), send)
	NoError(s.T, err)
	var text bytes.Buffer
	NoError(s.T, export.Write(&text))
	lines, err := csv.NewReader(&text).ReadAll()
	NoError(s.T, err)
	campaigns, seen := map[string]string{}, map[string]bool{}
	for _, line := range lines[1:] {
		a := s.LookUpInSlot(send, line[0])
		lookedUp := []string{a.CustomerID, a.Segment, a.Arm, a.Campaign, strconv.FormatBool(a.Send), string(a.Reason), a.ExperimentID}
		if fmt.Sprint(lookedUp) != fmt.Sprint(line) || seen[a.CustomerID] {
			s.T.Fatalf("the download has %q, the lookup %q; listed before: %t", line, lookedUp, seen[a.CustomerID])
		}
		row := Exported{}
		for i, header := range lines[0] {
			row[header] = line[i]
		}
		rows, seen[a.CustomerID] = append(rows, row), true
		if a.Send {
			campaigns[a.CustomerID] = a.Campaign
		}
	}
	Same(s.T, "send lists", s.ListedInSlot(send), campaigns)
	return rows
}

// ListedInSlot returns the campaign of each customer on a slot's send lists.
func (s *Shop) ListedInSlot(send delivery.Send) map[string]string {
	lists, err := s.Delivery.SlotSendLists(s.T.Context(), send, delivery.SendListOptions{Format: sendlist.Plain})
	NoError(s.T, err)
	campaigns := map[string]string{}
	for _, list := range lists.Lists {
		var text strings.Builder
		NoError(s.T, list.Write(&text))
		for _, line := range strings.Fields(text.String())[1:] {
			id, _, _ := strings.Cut(line, ",")
			campaigns[id] += list.Campaign
		}
	}
	return campaigns
}
