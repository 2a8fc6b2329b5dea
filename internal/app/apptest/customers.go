package apptest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"seglift/cluster"
	"seglift/internal/app"
	"seglift/internal/customers"
	"seglift/internal/intake"
	"seglift/internal/people"
	"seglift/internal/segments"
)

// CustomersCSV returns n customers, c0 and on, in two plain groups: every third one spends far more.
func CustomersCSV(n int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("customer_id,email,spend,visits\n")
	for i := range n {
		spend, visits := 100.0, 10.0
		if i%3 == 0 {
			spend, visits = 400, 30
		}
		fmt.Fprintf(&text, "c%d,person%[1]d@example.com,%.2f,%.1f\n", i, spend+10*random.NormFloat64(), visits+random.NormFloat64())
	}
	return text.String()
}

// CSV returns text as an uploaded file.
func CSV(text string) intake.File {
	return intake.File{Name: "upload.csv", Content: strings.NewReader(text)}
}

// UploadCSV stores text as a dataset.
func (s *Service) UploadCSV(t testing.TB, text string) *customers.DatasetDetail {
	t.Helper()
	dataset, err := s.Customers.Upload(t.Context(), customers.DatasetUpload{File: CSV(text)})
	if err != nil {
		t.Fatal(err)
	}
	return dataset
}

// Forget erases people by id or address.
func (s *Service) Forget(ctx context.Context, named []string) (*app.Erasure, error) {
	return s.Erase(ctx, app.ErasureRequest{Naming: people.Naming{Typed: named}})
}

// Await returns a segmentation once it has stopped running.
func (s *Service) Await(t testing.TB, id string) *segments.Segmentation {
	t.Helper()
	for {
		segmentation, err := s.Segments.Get(t.Context(), id)
		if err != nil {
			t.Fatal(err)
		}
		if segmentation.Status != segments.StatusRunning {
			return segmentation
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Segment returns a ready segmentation of a dataset.
func (s *Service) Segment(t testing.TB, datasetID string, config cluster.Config) *segments.Segmentation {
	t.Helper()
	segmentation, err := s.Segments.Start(t.Context(), segments.Request{DatasetID: datasetID, Config: config})
	if err != nil {
		t.Fatal(err)
	}
	segmentation = s.Await(t, segmentation.ID)
	if segmentation.Status != segments.StatusReady {
		t.Fatalf("the segmentation is %s: %s", segmentation.Status, segmentation.Failure)
	}
	return segmentation
}

// FreezeCSV uploads text, segments it and freezes the segments.
func (s *Service) FreezeCSV(t testing.TB, text string, config cluster.Config) *segments.Segmentation {
	t.Helper()
	frozen, err := s.Segments.Freeze(t.Context(), s.Segment(t, s.UploadCSV(t, text).ID, config).ID, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return frozen
}

// FrozenSegments returns [CustomersCSV] frozen as the segments s1, two thirds of them, and s2.
func (s *Service) FrozenSegments(t testing.TB, customers int) *segments.Segmentation {
	t.Helper()
	return s.FreezeCSV(t, CustomersCSV(customers), cluster.Config{K: 2, NoChecks: true})
}
