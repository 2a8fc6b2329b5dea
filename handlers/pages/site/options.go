package site

import (
	"seglift/internal/customers"
	"seglift/internal/segments"
	"seglift/web"
)

// Options lists values under their labels.
func Options[T any](items []T, describe func(T) web.Option) []web.Option {
	all := make([]web.Option, len(items))
	for i, item := range items {
		all[i] = describe(item)
	}
	return all
}

// Named is an option whose label is its value.
func Named(name string) web.Option { return web.Option{Value: name, Label: name} }

// DatasetOptions tells versions of one list apart by their dates.
func DatasetOptions(datasets []customers.Dataset) []web.Option {
	return Options(datasets, func(d customers.Dataset) web.Option {
		return web.Option{Value: d.ID, Label: d.Name + ", as of " + web.AsOf(d.AsOf)}
	})
}

// ColumnOptions offers every column of a dataset.
func ColumnOptions(dataset *customers.DatasetDetail) []web.Option {
	return Options(dataset.Columns, func(column customers.DatasetColumn) web.Option { return Named(column.Name) })
}

// SegmentationOption names a segmentation with its customers.
func SegmentationOption(s segments.Segmentation) web.Option {
	return web.Option{Value: s.ID, Label: s.Name + " (" + s.DatasetName + ")"}
}
