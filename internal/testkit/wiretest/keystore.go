package wiretest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const governance = `<dds><domain_access_rules><domain_rule>
<domains><id>%d</id></domains>
<allow_unauthenticated_participants>false</allow_unauthenticated_participants>
<enable_join_access_control>true</enable_join_access_control>
<discovery_protection_kind>ENCRYPT</discovery_protection_kind>
<liveliness_protection_kind>ENCRYPT</liveliness_protection_kind>
<rtps_protection_kind>SIGN</rtps_protection_kind>
<topic_access_rules><topic_rule>
<topic_expression>*</topic_expression>
<enable_discovery_protection>true</enable_discovery_protection>
<enable_liveliness_protection>true</enable_liveliness_protection>
<enable_read_access_control>true</enable_read_access_control>
<enable_write_access_control>true</enable_write_access_control>
<metadata_protection_kind>ENCRYPT</metadata_protection_kind>
<data_protection_kind>ENCRYPT</data_protection_kind>
</topic_rule></topic_access_rules>
</domain_rule></domain_access_rules></dds>
`

const permissions = `<dds><permissions><grant name="grant">
<subject_name>CN=node</subject_name>
<validity><not_before>2020-01-01T00:00:00</not_before><not_after>2100-01-01T00:00:00</not_after></validity>
<allow_rule><domains><id>%d</id></domains>
<publish><topics><topic>%[2]s</topic></topics></publish>
<subscribe><topics><topic>%[2]s</topic></topics></subscribe>
</allow_rule>
<default>DENY</default>
</grant></permissions></dds>
`

// Secured is the same graph with security enforced, under a new SROS2 keystore and authority.
// enclaves maps each enclave to the pattern of the DDS topics that it may use.
func (n *Net) Secured(t testing.TB, enclaves map[string]string) *Net {
	t.Helper()
	n.NeedDDS(t)
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip(err)
	}
	keystore := t.TempDir()
	openssl := func(dir, args string) {
		cmd := exec.Command("openssl", strings.Fields(args)...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("openssl %s: %v\n%s", args, err, output)
		}
	}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	const request = "req -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
	openssl(keystore, request+"-x509 -subj /CN=authority -keyout ca.key -out ca.pem")
	for enclave, topics := range enclaves {
		dir := filepath.Join(keystore, "enclaves", enclave)
		must(os.MkdirAll(dir, 0o700))
		must(os.Link(filepath.Join(keystore, "ca.key"), filepath.Join(dir, "ca.key")))
		for _, name := range []string{"identity_ca.cert.pem", "permissions_ca.cert.pem"} {
			must(os.Symlink(filepath.Join(keystore, "ca.pem"), filepath.Join(dir, name)))
		}
		openssl(dir, request+"-subj /CN=node -keyout key.pem -out request.pem")
		openssl(dir, "x509 -req -in request.pem -CA identity_ca.cert.pem -CAkey ca.key -CAcreateserial -out cert.pem")
		for name, text := range map[string]string{
			"governance":  fmt.Sprintf(governance, n.Domain),
			"permissions": fmt.Sprintf(permissions, n.Domain, topics),
		} {
			must(os.WriteFile(filepath.Join(dir, name+".xml"), []byte(text), 0o600))
			openssl(dir, "smime -sign -text -signer permissions_ca.cert.pem -inkey ca.key -in "+name+".xml -out "+name+".p7s")
		}
	}
	return n.With("ROS_SECURITY_ENABLE=true", "ROS_SECURITY_STRATEGY=Enforce", "ROS_SECURITY_KEYSTORE="+keystore)
}
