package randomize_test

import (
	"context"
	"log"
	"os"

	"seglift/design"
	"seglift/randomize"
	"seglift/randomize/listing"
	"seglift/table"
)

func ExampleSplit() {
	plan, err := design.Parse([]byte(`
name: spring-offers
send_at: 2026-03-02T09:00:00Z
window: 14d
margin: 40
extra_cost: 0.30
arms: {tailored: 2, generic: 2, holdout: 1}
segments: [{name: loyal}]
`))
	if err != nil {
		log.Fatal(err)
	}
	protocol := plan.Protocol()
	customers := randomize.Customers{
		IDs:        table.StringsOf("c1", "c2", "c3", "c4", "c5", "c6"),
		Labels:     make([]int32, 6),
		Names:      []string{"loyal"},
		Suppressed: []bool{5: true},
	}
	assignments, err := randomize.Split(context.Background(), protocol, customers, "k7")
	if err != nil {
		log.Fatal(err)
	}
	stage := func(int) randomize.Stage { return randomize.Stage{} }
	if err := listing.Write(os.Stdout, protocol, customers, assignments.Placements, stage); err != nil {
		log.Fatal(err)
	}
	// Output:
	// customer_id,segment,arm,campaign,send,reason
	// c1,loyal,generic,generic,true,enrolled
	// c2,loyal,holdout,,false,holdout
	// c3,loyal,generic,generic,true,enrolled
	// c4,loyal,tailored,loyal,true,enrolled
	// c5,loyal,tailored,loyal,true,enrolled
	// c6,loyal,,,false,suppressed
}
