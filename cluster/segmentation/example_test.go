package segmentation_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/table"
)

func Example() {
	ctx := context.Background()
	customers := &table.Table{IDs: table.StringsOf("ann", "bo", "cy", "di", "ed"), Columns: []*table.Column{
		table.NumberColumn("spend", []float64{20, 35, 25, 410, 380}),
		table.TextColumn("plan", []string{"Basic", "Basic", "Basic", "Pro", "Pro"}),
	}}
	s, err := segmentation.Fit(ctx, customers, cluster.Config{K: 2})
	if err != nil {
		log.Fatal(err)
	}
	for _, segment := range s.Result.Segments {
		fmt.Println(segment.Name, segment.Size, segment.Description)
	}

	newcomer := &table.Table{IDs: table.StringsOf("flo"), Columns: []*table.Column{
		table.NumberColumn("spend", []float64{300}), table.TextColumn("plan", []string{"Pro"}),
	}}
	scores, err := s.Model.Score(ctx, newcomer, time.Time{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("flo joins", scores.Names[scores.Labels[0]])
	// Output:
	// s1 3 all Basic, low spend
	// s2 2 all Pro, high spend
	// flo joins s2
}
