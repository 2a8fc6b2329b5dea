// Seglift tells a marketing team in which customer segments a tailored campaign pays.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // a plan's time zone must resolve on machines without a zone database

	"github.com/spf13/cobra"

	"seglift/base/problem"
	"seglift/base/progress"
)

func main() {
	limitMemory()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	cmd, err := rootCommand().ExecuteContextC(progress.Listen(ctx, statusLine.show))
	statusLine.clear()
	if err != nil {
		fmt.Fprintln(os.Stderr, "seglift:", problem.Annotate(err.Error(), problem.MentionsOf(err), flagNamer(cmd)))
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "seglift",
		Short: "Find out in which customer segments a tailored campaign pays",
		Long: `seglift clusters customers into segments, pre-registers a test of a tailored campaign
against the generic one, randomizes each segment, and reads out where tailoring pays.

To look around first, run "seglift demo".`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see \"%s --help\"", err, cmd.CommandPath())
	})
	addGroup(root, "Find segments in a file:",
		featuresCommand(), segmentCommand(), reviseCommand(), scoreCommand())
	addGroup(root, "Plan and read out a test from files:",
		designCommand(), simulateCommand(), assignCommand(), analyzeCommand(), learnCommand(), verifyCommand())
	addGroup(root, "Run the service:",
		demoCommand(), serveCommand(), keyCommand(), userCommand(), backupCommand(), moveCommand(), forgetCommand())
	refuseRepeats(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

const release = "0.1.0"

// version adds the commit to the release, if the Go tool stamped it.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s (%.12s)", release, setting.Value)
			}
		}
	}
	return release
}

// operands requires exactly the named arguments, and says which when they are not there.
func operands(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing; usage: %s", names[len(args)], cmd.UseLine())
		case len(args) > len(names):
			return fmt.Errorf("did not expect %q; usage: %s", args[len(names)], cmd.UseLine())
		}
		return nil
	}
}
