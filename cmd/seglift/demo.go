package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"seglift/handlers"
	"seglift/internal/auth"
	"seglift/internal/demo"
)

const demoWelcome = `The sample shop is open. This link signs you in:

  %s

To start from a customer file, as the tutorial does, upload this one:

  %s

Press Ctrl-C to stop. The demo keeps nothing.
`

func demoCommand() *cobra.Command {
	s := service{logLevel: slog.LevelWarn}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a made-up shop with a test at every stage",
		Long: `Serve a made-up shop with a test at every stage. Print a link that signs you in, and the
path of the shop's customer file.

The demo has a database of its own, which is deleted when it stops. For work that you
want to keep, use "seglift serve".`,
		Args: operands(),
	}
	cmd.Flags().StringVar(&s.address, "addr", defaultAddress, "the `address` to listen on")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		listener, err := handlers.Listen(s.address, "", "")
		if err != nil && !cmd.Flags().Changed("addr") { // a first look should not founder on a busy port
			listener, err = handlers.Listen("127.0.0.1:0", "", "")
		}
		if err != nil {
			return err
		}
		defer listener.Close()
		folder, err := os.MkdirTemp("", "seglift-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		shop := &database{filepath.Join(folder, "demo.db")}
		if err := demo.Fill(cmd.Context(), shop.location); err != nil {
			return err
		}
		customers, err := saveSampleCustomers(folder)
		if err != nil {
			return err
		}
		return s.run(cmd, listener, shop, func(ctx context.Context, accounts *auth.Accounts) error {
			token, err := accounts.GuestLink(ctx, demo.Visitor, auth.Admin)
			if err == nil {
				_, err = fmt.Fprintf(stdout(cmd), demoWelcome, listener.URL()+token.Path(), customers)
			}
			return err
		})
	}
	return cmd
}

func saveSampleCustomers(folder string) (path string, err error) {
	file := demo.CustomerFile()
	content, err := io.ReadAll(file.Content)
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, file.Name)
	return path, os.WriteFile(path, content, 0o600)
}
