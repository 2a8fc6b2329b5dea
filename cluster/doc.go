// Package cluster fits a [Model] that divides customers into segments, saves it, and scores later customers with it.
//
// Most callers start from package segmentation, which fits through this package and then describes and judges
// the segments. Package auto chooses among the methods, and package profile compares segments.
//
// The work is done beneath this package: feature encodes columns, one package for each family of
// methods fits the encoded matrix, and quality judges the outcome. A new method needs its own
// package and one entry in this package's registry.
package cluster
