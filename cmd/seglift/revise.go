package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/table"
	"seglift/table/tablefile"
)

func reviseCommand() *cobra.Command {
	var r revision
	cmd := &cobra.Command{
		Use:   "revise MODEL FILE --out DIR",
		Short: "Rename or merge segments, or cut a tree again, without refitting",
		Long: `Changes a segmentation, and writes the same files as "segment". FILE is the one that was segmented.
A new cut comes first and names the segments afresh; merges follow, and then new names.`,
		Example: `  seglift revise out/model.json customers.csv --out out --rename 's1=Loyal regulars' --rename s2=Lapsed
  seglift revise out/model.json customers.csv --out merged --merge 's3,s4=Occasional'
  seglift revise tree/model.json customers.csv --out six --k 6`,
		Args: operands("MODEL", "FILE"),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	output := addSegmentOutput(cmd)
	flags.StringArrayVar(&r.renames, "rename", nil, "`old=new` renames a segment; may be repeated")
	flags.StringArrayVar(&r.merges, "merge", nil, "`a,b` or a,b=name makes one segment of several; may be repeated")
	flags.IntVar(&r.k, "k", 0, "cut a tree into this `number` of segments")
	flags.Float64Var(&r.height, "height", 0, "cut a tree at this `distance`")
	input := addCustomerInput(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if r.k == 0 && r.height == 0 && len(r.merges)+len(r.renames) == 0 {
			return errors.New("there is nothing to change; give --rename, --merge, --k or --height")
		}
		if err := output.check(args[1]); err != nil {
			return err
		}
		model, err := readModel(args[0])
		if err != nil {
			return err
		}
		customers, err := input.read(cmd, args[1], tablefile.Want{Kinds: model.Kinds()}) // the report draws on more columns than scoring does
		if err != nil {
			return err
		}
		revised, err := r.apply(cmd.Context(), model, customers)
		if err != nil {
			return asFlags(err)
		}
		return output.write(cmd, customers, revised)
	}
	return cmd
}

type revision struct {
	k               int
	height          float64
	merges, renames []string
}

func (r revision) apply(ctx context.Context, model *cluster.Model, customers *table.Table) (s *segmentation.Segmentation, err error) {
	s = &segmentation.Segmentation{Model: model}
	if r.k != 0 || r.height != 0 {
		s, err = s.Cut(ctx, customers, r.k, r.height)
	} else if len(r.merges) == 0 {
		s, err = segmentation.Describe(ctx, model, customers)
	}
	if err != nil {
		return nil, err
	}
	for _, merge := range r.merges {
		segments, into, _ := strings.Cut(merge, "=")
		if s, err = s.Merge(ctx, customers, strings.Split(segments, ","), into); err != nil {
			return nil, err
		}
	}
	names := map[string]string{}
	for _, rename := range r.renames {
		old, name, ok := strings.Cut(rename, "=")
		if !ok {
			return nil, fmt.Errorf("--rename: write old=new, such as s1=Loyal, not %q", rename)
		}
		names[old] = name
	}
	return s.Rename(names)
}
