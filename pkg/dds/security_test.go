//go:build cgo && linux

package dds_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/internal/testkit/wiretest"
)

func TestSecurityAdmitsOnlyTheKeystoresNodes(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		secured := net.Secured(t, map[string]string{"/": "rt/*", "/robot/echo": "rt/*", "/limited": "rt/other"})
		secured.StartRole(t, echoRole, "/robot/echo")
		expectCallers(t,
			caller{"in the root enclave", secured, true},
			caller{"with a permissive strategy", secured.With("ROS_SECURITY_STRATEGY="), true},
			caller{"without security", net, false},
			caller{"of another authority", net.Secured(t, map[string]string{"/": "rt/*"}), false})
		limited := secured.With("ROS_SECURITY_ENCLAVE_OVERRIDE=/limited")
		expectRefusal(t, limited.StartRole(t, echoRole, "/robot/echo"), "topic rt/ping: ")
	})
}

func TestEnforcedSecurityNeverRunsOpen(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		secured := net.Secured(t, map[string]string{"/": "*"})
		expectRefusal(t, secured.StartRole(t, echoRole, "/unknown"), "security is enforced, but enclave /unknown is incomplete")
		for _, name := range []string{"cert.pem", "key.pem", "governance.p7s", "permissions.p7s", "identity_ca.cert.pem"} {
			path := filepath.Join(secured.Getenv("ROS_SECURITY_KEYSTORE"), "enclaves", name)
			good, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, content := range [][]byte{good[:len(good)/2], good} {
				if err := os.WriteFile(path, content, 0o600); err != nil {
					t.Fatal(err)
				}
				if p := secured.StartRole(t, idleRole); len(content) < len(good) {
					expectRefusal(t, p, "cannot join domain")
				} else {
					p.Expect(t, "ready")
					p.Kill()
				}
			}
		}
	})
}
