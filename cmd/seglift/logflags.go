package main

import (
	"strings"

	"github.com/spf13/cobra"

	"seglift/table/orders"
)

// addLogFlags adds a flag for each thing that can be said of a log's columns, unless the command has one of that name.
func addLogFlags(cmd *cobra.Command, columns *orders.Columns) {
	for _, input := range columns.Inputs() {
		if name := strings.ReplaceAll(input.Name, "_", "-"); cmd.Flags().Lookup(name) == nil {
			cmd.Flags().StringVar(input.Value, name, "", strings.Replace(input.Help, "column", "`column`", 1))
		}
	}
}
