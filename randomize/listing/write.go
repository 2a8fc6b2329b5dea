package listing

import (
	"io"
	"strconv"

	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// Write writes a CSV file of customer_id, segment and arm; then campaign, send and reason, unless stage is nil;
// then wave, counted from 1, and household where the test has them. Erased customers are skipped.
func Write(
	w io.Writer, p *design.Protocol, c randomize.Customers, placements []randomize.Placement, stage func(segment int) randomize.Stage,
) error {
	header := []string{"customer_id", "segment", "arm"}
	var instruct func(row int) randomize.Instruction
	if stage != nil {
		header = append(header, "campaign", "send", "reason")
		instruct = randomize.Instructor(p, c, placements, stage)
	}
	hasWaves := p.Waves.Count > 1
	if hasWaves {
		header = append(header, "wave")
	}
	if c.Households != nil {
		header = append(header, "household")
	}

	out := table.NewWriter(w, header...)
	for row, placement := range placements {
		if c.IDs.At(row) == "" {
			continue
		}
		out.Text(c.IDs.At(row))
		out.Text(c.Names[c.Labels[row]])
		out.Text(p.Action(placement.Arm()).String())
		if instruct != nil {
			told := instruct(row)
			out.Text(told.Campaign)
			out.Text(strconv.FormatBool(told.Send))
			out.Text(string(told.Reason))
		}
		if hasWaves && placement.Enrolled() {
			out.Int(placement.Wave() + 1)
		} else if hasWaves {
			out.Text("")
		}
		if c.Households != nil {
			out.Text(c.Households.At(row))
		}
		out.EndRow()
	}
	return out.Flush()
}
