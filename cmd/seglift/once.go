package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseRepeats makes every flag that holds one value, of a command and those under it, refuse a second and different one.
// Left alone, the last would win, and a file named first would be dropped in silence.
func refuseRepeats(cmd *cobra.Command) {
	guard := func(flag *pflag.Flag) {
		_, guarded := flag.Value.(*once)
		_, isList := flag.Value.(pflag.SliceValue)
		if !guarded && !isList && !strings.HasPrefix(flag.Value.Type(), "stringTo") {
			flag.Value = &once{Value: flag.Value}
		}
	}
	cmd.Flags().VisitAll(guard)
	cmd.PersistentFlags().VisitAll(guard)
	for _, below := range cmd.Commands() {
		refuseRepeats(below)
	}
}

type once struct {
	pflag.Value
	given *string
}

func (o *once) Set(text string) error {
	if o.given != nil && *o.given != text {
		return fmt.Errorf("it was already given as %q, and takes one value; give it once", *o.given)
	}
	o.given = &text
	return o.Value.Set(text)
}
