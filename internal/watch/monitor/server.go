// Package monitor serves the read-only web page that shows a live tree or a recording.
//
//	server.go    listening, and the page's files
//	guard.go     which requests are answered
//	source.go    answering GET /journal, which streams the frames in the recording format
//	live.go      from a running executor
//	recorded.go  from a recording, which the page takes a part at a time
//	page/        the page, in plain JavaScript modules; main.js is its map
package monitor

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"
)

//go:embed page
var files embed.FS

const (
	requestTimeout = 10 * time.Second
	closeTimeout   = 500 * time.Millisecond
)

// A Server serves the page.
type Server struct {
	http *http.Server
	addr *net.TCPAddr
}

// Listen serves the page at address, which is HOST:PORT, or a port on loopback. Port 0 picks a free one.
func Listen(address string, source Source) (*Server, error) {
	host, port, err := splitAddress(address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	addr := listener.Addr().(*net.TCPAddr)
	page, _ := fs.Sub(files, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /journal", source)
	s := &Server{addr: addr, http: &http.Server{
		Handler:           guard(hostNames(host, addr.IP), mux),
		ReadHeaderTimeout: requestTimeout,
		WriteTimeout:      requestTimeout,
		IdleTimeout:       requestTimeout,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(io.Discard, "", 0),
	}}
	go func() { _ = s.http.Serve(listener) }() // it returns on Close
	return s, nil
}

func splitAddress(address string) (host, port string, err error) {
	if host, port, err = net.SplitHostPort(address); err != nil {
		host, port = "", address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", "", fmt.Errorf("%q is not a PORT or HOST:PORT, such as 8080 or 0.0.0.0:8080", address)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return host, port, nil
}

// URL returns where a browser on this machine finds the page.
func (s *Server) URL() string {
	addr := *s.addr
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + addr.String() + "/"
}

// Close stops serving, after a moment for the last frames to leave.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if err := s.http.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return s.http.Close()
}
