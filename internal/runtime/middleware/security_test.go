//go:build cgo && linux

package middleware_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

func TestSecurityAdmitsOnlyTheKeystoresNodes(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		secured := net.Secured(t, map[string]string{"/": "r*", "/robot/echo": "r*", "/limited": "ros_discovery_info"})
		secured.StartRole(t, echoRole, "/robot/echo")
		expectCallers(t,
			caller{"in the root enclave", secured, true},
			caller{"with a permissive strategy", secured.With("ROS_SECURITY_STRATEGY="), true},
			caller{"without security", net, false},
			caller{"of another authority", net.Secured(t, map[string]string{"/": "r*"}), false})
		if onHumblesRCL(net) && net.Vendor == ros.FastDDS {
			return // that RMW crashes on a subscription that is denied, in any node
		}
		limited := secured.With("ROS_SECURITY_ENCLAVE_OVERRIDE=/limited")
		expectRefusal(t, limited.StartRole(t, echoRole, "/robot/echo"), "cannot read rt/ping: ")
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
					expectRefusal(t, p, cannotJoin)
				} else {
					p.Expect(t, "ready")
					p.Kill()
				}
			}
		}
	})
}

func TestAnEnclaveWithATokenNeverRunsOpen(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		secured := net.Secured(t, map[string]string{"/": "*"}).With("ROS_SECURITY_STRATEGY=Permissive")
		dir := filepath.Join(secured.Getenv("ROS_SECURITY_KEYSTORE"), "enclaves")
		if err := os.Remove(filepath.Join(dir, "key.pem")); err != nil {
			t.Fatal(err)
		}
		for content, cause := range map[string]string{"pkcs11:object=absent;type=private\n": cannotJoin, "": "does not begin with pkcs11:"} {
			if err := os.WriteFile(filepath.Join(dir, "key.p11"), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			if net.Vendor != ros.FastDDS {
				cause = "key.p11 needs RMW_IMPLEMENTATION=rmw_fastrtps_cpp"
			}
			expectRefusal(t, secured.StartRole(t, idleRole), cause)
		}
	})
}

func TestAKeyOnATokenSecuresTheNode(t *testing.T) {
	const module, pin = "/usr/lib/softhsm/libsofthsm2.so", "1234"
	net := wiretest.New(t, ros.FastDDS)
	if _, err := os.Stat(module); err != nil || exec.Command("openssl", "engine", "pkcs11").Run() != nil {
		t.Skip("this needs softhsm2 and libengine-pkcs11-openssl")
	}
	secured := net.Secured(t, map[string]string{"/": "*", "/hsm": "*"})
	dir := filepath.Join(secured.Getenv("ROS_SECURITY_KEYSTORE"), "enclaves", "hsm")
	key := filepath.Join(dir, "key.pem")
	withToken := secured.With("ROS_SECURITY_STRATEGY=Permissive", "PKCS11_MODULE_PATH="+module, "FASTDDS_PKCS11_PIN="+pin,
		"SOFTHSM2_CONF="+writeFile(t, "softhsm2.conf", "directories.tokendir = "+t.TempDir()+"\n"))
	for _, args := range [][]string{
		{"--init-token", "--free", "--label", "robot", "--so-pin", pin},
		{"--import", key, "--token", "robot", "--label", "key", "--id", "01"},
	} {
		if withToken.Start(t, "softhsm2-util", append(args, "--pin", pin)...).Wait(t) != 0 {
			t.Fatal("the token cannot be made")
		}
	}
	uri := []byte("pkcs11:token=robot;object=key;type=private\n")
	if err := errors.Join(os.Remove(key), os.WriteFile(filepath.Join(dir, "key.p11"), uri, 0o600)); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, withToken.With("FASTDDS_PKCS11_PIN=0000").StartRole(t, echoRole, "/hsm"), cannotJoin)
	if onHumblesRCL(net) { // which knows no .p11 file
		expectRefusal(t, withToken.StartRole(t, echoRole, "/hsm"), cannotJoin)
		return
	}
	withToken.StartRole(t, echoRole, "/hsm").Expect(t, "ready")
	expectCallers(t, caller{"with a key in a file", secured, true}, caller{"without security", net, false})
}

func TestTheSecurityLog(t *testing.T) {
	secured := wiretest.New(t, ros.FastDDS).Secured(t, map[string]string{"/": "*"})
	expectRefusal(t, secured.With("ROS_SECURITY_LOG_VERBOSITY=loud").StartRole(t, idleRole), "is not FATAL, ERROR")
	expectRefusal(t, secured.With("ROS_SECURITY_LOG_PUBLISH=1").StartRole(t, idleRole), "neither true nor false")
	file := filepath.Join(t.TempDir(), "security.log")
	logged := secured.With("ROS_SECURITY_LOG_FILE="+file, "ROS_SECURITY_LOG_VERBOSITY=debug")
	logged.StartRole(t, idleRole).Expect(t, "ready")
	if _, err := os.Stat(file); err != nil {
		t.Error(err)
	}
}
