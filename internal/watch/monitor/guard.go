package monitor

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// policy lets the page load its own files and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// hostNames returns the names by which a browser may ask for a server that was told to listen on host.
func hostNames(host string, ip net.IP) []string {
	names := []string{"localhost", strings.ToLower(host)}
	if own, err := os.Hostname(); err == nil && !ip.IsLoopback() {
		own = strings.ToLower(own)
		names = append(names, own, own+".local")
	}
	return names
}

// guard keeps other web sites from reading the robot's state through a visitor's browser: by their
// own origin, or by pointing a name of theirs at this machine. An IP address cannot be so pointed.
func guard(names []string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		if _, err := netip.ParseAddr(host); err != nil && !slices.Contains(names, host) {
			http.Error(w, "Unknown host name. Use the IP address, or listen on this name.", http.StatusForbidden)
			return
		}
		if origin := r.Header.Get("Origin"); origin != "" && !strings.EqualFold(origin, "http://"+r.Host) {
			http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
			return
		}
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
