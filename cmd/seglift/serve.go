package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/handlers"
	"seglift/internal/app"
	"seglift/internal/auth"
	"seglift/internal/jobs"
	"seglift/internal/snapshot"
	"seglift/storage"
)

const defaultAddress = "127.0.0.1:8080"

func serveCommand() *cobra.Command {
	var s service
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web app and the API",
		Long: `Serve the web app and the API until interrupted.

There is no default password. Until there is an admin, each start prints a short-lived link
that creates one. The link goes to standard output, and the log, as JSON, to standard error.`,
		Example: `  seglift serve
  seglift serve --addr :8443 --tls-cert cert.pem --tls-key key.pem
  SEGLIFT_DB=postgres://seglift@db.example.com/seglift seglift serve --trusted-proxy 10.0.0.0/24`,
		Args: operands(),
	}
	flags := cmd.Flags()
	flags.StringVar(&s.address, "addr", defaultAddress, "the `address` to listen on")
	flags.StringVar(&s.certFile, "tls-cert", "", "serve HTTPS with this PEM certificate `file`")
	flags.StringVar(&s.keyFile, "tls-key", "", "the certificate's private key `file`")
	flags.StringSliceVar(&s.proxies, "trusted-proxy", nil, "believe X-Forwarded-For from these `addresses` or CIDR ranges")
	flags.Int64Var(&s.cacheMiB, "cache-mib", snapshot.DefaultCacheBytes()>>20, "memory for customers and assignments, in `MiB`")
	flags.TextVar(&s.logLevel, "log-level", slog.LevelInfo, "debug, info, warn or error; the `level` debug logs every lookup")
	fromEnvironment(cmd, "addr", "tls-cert", "tls-key", "trusted-proxy", "cache-mib", "log-level")
	database := databaseFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		listener, err := handlers.Listen(s.address, s.certFile, s.keyFile)
		if err != nil {
			return err
		}
		defer listener.Close()
		return s.run(cmd, listener, database, func(ctx context.Context, accounts *auth.Accounts) error {
			token, err := accounts.SetUpLink(ctx)
			if token != "" && err == nil {
				_, err = fmt.Fprintf(stdout(cmd), "Create the first admin within %.0f minutes:\n\n  %s\n\n", auth.SetUp.Life().Minutes(), listener.URL()+token.Path())
			}
			return err
		})
	}
	return cmd
}

// service holds the settings of a server.
type service struct {
	address, certFile, keyFile string
	proxies                    []string
	cacheMiB                   int64
	logLevel                   slog.Level
}

// run serves until the command is interrupted, calling greet just before the first request.
func (s *service) run(cmd *cobra.Command, listener *handlers.Listener, database *database, greet func(context.Context, *auth.Accounts) error) error {
	parallel.MakeRoom(jobs.HeavyAtOnce)
	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: s.logLevel}))
	return database.use(cmd, storage.Options{}, func(ctx context.Context, db *storage.DB) error {
		a, err := app.New(db, app.Options{Log: log, CacheBytes: s.cacheMiB << 20})
		if err != nil {
			return err
		}
		accounts := auth.New(db)
		handler, err := handlers.New(db, a, accounts, handlers.Options{Log: log, TrustedProxies: s.proxies})
		if err != nil {
			return err
		}
		// Background work outlasts the interrupt, so that requests still draining can count on it.
		if err := a.Start(progress.Listen(context.WithoutCancel(cmd.Context()), nil)); err != nil {
			return err
		}
		defer a.Close()
		switch err := greet(ctx, accounts); {
		case problem.KindOf(err) == problem.Unavailable: // as on a full disk, where lookups still work
			log.Error("no link to sign in with could be stored; start again once the database can be written", "error", err)
		case err != nil:
			return err
		}
		if listener.Exposed() && len(s.proxies) == 0 {
			log.Warn("other machines can connect without TLS; use --tls-cert and --tls-key, or a proxy named with --trusted-proxy")
		}
		log.Info("serving", "url", listener.URL(), "version", version())
		return listener.Serve(ctx, handler, log)
	})
}
