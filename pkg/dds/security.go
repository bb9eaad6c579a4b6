package dds

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/btexec/btexec/pkg/ros"
)

// enclaveFiles are the files of an SROS2 enclave, with the property that names each.
var enclaveFiles = []struct {
	name, fast, cyclone string
	optional            bool
}{
	{"identity_ca.cert.pem", "dds.sec.auth.builtin.PKI-DH.identity_ca", "dds.sec.auth.identity_ca", false},
	{"cert.pem", "dds.sec.auth.builtin.PKI-DH.identity_certificate", "dds.sec.auth.identity_certificate", false},
	{"key.pem", "dds.sec.auth.builtin.PKI-DH.private_key", "dds.sec.auth.private_key", false},
	{"permissions_ca.cert.pem", "dds.sec.access.builtin.Access-Permissions.permissions_ca", "dds.sec.access.permissions_ca", false},
	{"governance.p7s", "dds.sec.access.builtin.Access-Permissions.governance", "dds.sec.access.governance", false},
	{"permissions.p7s", "dds.sec.access.builtin.Access-Permissions.permissions", "dds.sec.access.permissions", false},
	{"crl.pem", "dds.sec.auth.builtin.PKI-DH.identity_crl", "org.eclipse.cyclonedds.sec.auth.crl", true},
}

var securityPlugins = map[ros.Vendor][]string{
	ros.FastDDS: {
		"dds.sec.auth.plugin", "builtin.PKI-DH",
		"dds.sec.crypto.plugin", "builtin.AES-GCM-GMAC",
		"dds.sec.access.plugin", "builtin.Access-Permissions",
	},
	ros.CycloneDDS: {
		"dds.sec.auth.library.path", "dds_security_auth",
		"dds.sec.auth.library.init", "init_authentication",
		"dds.sec.auth.library.finalize", "finalize_authentication",
		"dds.sec.crypto.library.path", "dds_security_crypto",
		"dds.sec.crypto.library.init", "init_crypto",
		"dds.sec.crypto.library.finalize", "finalize_crypto",
		"dds.sec.access.library.path", "dds_security_ac",
		"dds.sec.access.library.init", "init_access_control",
		"dds.sec.access.library.finalize", "finalize_access_control",
	},
}

// readSecurity returns the properties of a secured participant, or none for an open one.
// Where ROS 2 would take a misspelling of "true" or "Enforce" as leave to run open, this does not.
func readSecurity(vendor ros.Vendor, enclave string, getenv func(string) string, warn func(string)) ([]string, error) {
	enable := getenv("ROS_SECURITY_ENABLE")
	if enable == "" || strings.EqualFold(enable, "false") {
		return nil, nil
	}
	enclave = cmp.Or(getenv("ROS_SECURITY_ENCLAVE_OVERRIDE"), enclave)
	properties, err := securityProperties(vendor, getenv("ROS_SECURITY_KEYSTORE"), enclave)
	if enable != "true" {
		err = fmt.Errorf("ROS_SECURITY_ENABLE=%q is neither true nor false", enable)
	}
	if err == nil {
		return properties, nil
	}
	if strategy := getenv("ROS_SECURITY_STRATEGY"); strategy != "" && !strings.EqualFold(strategy, "Permissive") {
		return nil, fmt.Errorf("security is enforced, but %w", err)
	}
	warn("running without security: " + err.Error())
	return nil, nil
}

func securityProperties(vendor ros.Vendor, keystore, enclave string) ([]string, error) {
	if keystore == "" {
		return nil, errors.New("ROS_SECURITY_KEYSTORE is not set")
	}
	dir, err := filepath.Abs(filepath.Join(keystore, "enclaves", enclave))
	if err != nil {
		return nil, err
	}
	var properties []string
	for _, file := range enclaveFiles {
		path := filepath.Join(dir, file.name)
		switch _, err := os.Stat(path); {
		case file.optional && errors.Is(err, os.ErrNotExist):
		case err != nil:
			return nil, fmt.Errorf("enclave %s is incomplete: %w", enclave, err)
		case vendor == ros.FastDDS:
			properties = append(properties, file.fast, "file://"+path)
		default:
			properties = append(properties, file.cyclone, "file:"+path)
		}
	}
	return append(properties, securityPlugins[vendor]...), nil
}
