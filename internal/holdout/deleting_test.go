package holdout_test

import (
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
)

func TestDeletingAFileDoesNotDrawTheMembersAgain(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	oldShop := s.UploadCSV(t, strings.ReplaceAll(ShopCSV(0, 200), "\nc", "\nold")).ID
	lastMonth := s.UploadCSV(t, ShopCSV(0, 250)).ID
	s.UploadCSV(t, ShopCSV(0, 300))
	NoError(t, s.Holdout.Set(ctx, 0.2))

	WantRefusal(t, s.Customers.Delete(ctx, oldShop), problem.Conflict, "end the holdout first")
	NoError(t, s.Customers.Delete(ctx, lastMonth))
	NoError(t, s.Holdout.Set(ctx, 0))
	NoError(t, s.Customers.Delete(ctx, oldShop))
}
