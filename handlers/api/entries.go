package api

import (
	"context"
	"net/http"

	"seglift/internal/auth"
	"seglift/internal/delivery"
)

type entry struct {
	CustomerID customerID `json:"customer_id"`
	Email      string     `json:"email,omitempty" doc:"Lets a newcomer's orders and refusals find them by their address too."`
}

func (s *server) entryRoutes() {
	enter := experimentOperation("Assignments", "enter-customer", http.MethodPost, "/{id}/entries", "Let a customer enter a triggered test")
	enter.Description = "Records the trigger now, and answers as a lookup does. Only a customer's first trigger counts, so the call may be " +
		"repeated. Before the test and after its last window, everyone gets the control. Send only when send is true."
	handle(s, auth.LookUp, enter, func(ctx context.Context, in *toID[entry]) (*reply[delivery.Admission], error) {
		return replyWith(s.app.Delivery.Enter(ctx, in.ID, string(in.Body.CustomerID.Text), in.Body.Email))
	})
}
