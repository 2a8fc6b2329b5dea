package handlers

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"time"

	"seglift/base/problem"
)

const (
	headerTimeout = 10 * time.Second
	readTimeout   = time.Minute // uploads are given longer
	writeTimeout  = 90 * time.Minute
	idleTimeout   = 2 * time.Minute
	drainTimeout  = 30 * time.Second
	maxHeaderSize = 64 << 10
)

// Listener is an address that has been claimed, and is not served yet.
type Listener struct {
	net.Listener
	scheme string
}

// Listen claims an address. With a certificate and its key it speaks TLS.
func Listen(address, certFile, keyFile string) (*Listener, error) {
	var config *tls.Config
	if certFile != "" || keyFile != "" {
		certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, problem.Invalid.Errorf("cannot use the TLS certificate: %v; give PEM files for both %s and %s",
				err, problem.Setting("tls_cert").Called("the certificate"), problem.Setting("tls_key").Called("its key"))
		}
		config = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, problem.Invalid.Errorf("%v; choose %s, such as 127.0.0.1:8081", err, problem.Setting("addr").Called("another address"))
	}
	if config == nil {
		return &Listener{listener, "http"}, nil
	}
	return &Listener{tls.NewListener(listener, config), "https"}, nil
}

// URL returns where a browser on this machine finds the service.
func (l *Listener) URL() string {
	address := *l.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return l.scheme + "://" + address.String()
}

// Exposed reports whether other machines can connect without TLS.
func (l *Listener) Exposed() bool {
	return l.scheme == "http" && !l.Addr().(*net.TCPAddr).IP.IsLoopback()
}

// Serve answers requests until the context ends, and then lets those under way finish.
func (l *Listener) Serve(ctx context.Context, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), MaxHeaderBytes: maxHeaderSize,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(l) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(drain) != nil {
		log.Warn("cut off requests that were still running", "after", drainTimeout.String())
	}
	return server.Close()
}
