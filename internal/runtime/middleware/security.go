package middleware

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/source"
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
		logging, err := securityLogging(vendor, getenv, warn)
		return append(properties, logging...), err
	}
	if errors.Is(err, errUnusableToken) {
		return nil, err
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
		uri, err := locate(vendor, filepath.Join(dir, file.name))
		switch {
		case file.optional && errors.Is(err, os.ErrNotExist):
		case err != nil:
			return nil, fmt.Errorf("enclave %s is incomplete: %w", enclave, err)
		case vendor == ros.FastDDS:
			properties = append(properties, file.fast, uri)
		default:
			properties = append(properties, file.cyclone, uri)
		}
	}
	return append(properties, securityPlugins[vendor]...), nil
}

// errUnusableToken stops the node under any strategy, as an enclave's invalid files do.
var errUnusableToken = errors.New("its PKCS#11 file cannot be used")

// locate returns the URI of one of an enclave's files. A .p11 file can stand for a .pem file: it holds
// the URI of an object on a PKCS#11 token. As in ROS 2, Fast DDS prefers it and Cyclone DDS cannot use it.
func locate(vendor ros.Vendor, path string) (string, error) {
	uri, unusable := tokenFor(vendor, path)
	if uri != "" {
		return uri, nil
	}
	_, err := os.Stat(path)
	switch {
	case err != nil && unusable != nil:
		return "", fmt.Errorf("%w: %s", errUnusableToken, unusable.Error())
	case vendor == ros.FastDDS:
		return "file://" + path, err
	}
	return "file:" + path, err
}

// tokenFor reads the .p11 file that stands for a .pem file. It returns nothing if there is none.
func tokenFor(vendor ros.Vendor, path string) (uri string, err error) {
	stem, isPEM := strings.CutSuffix(path, ".pem")
	file := stem + ".p11"
	if _, err := os.Lstat(file); !isPEM || errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	if vendor != ros.FastDDS {
		return "", fmt.Errorf("%s needs RMW_IMPLEMENTATION=%s", file, ros.FastDDS.RMW())
	}
	content, err := source.ReadFile(file)
	if err != nil {
		return "", err
	}
	words := strings.Fields(string(content))
	if len(words) == 0 || !strings.HasPrefix(words[0], "pkcs11:") {
		return "", fmt.Errorf("%s does not begin with pkcs11:, as the URI of a token does", file)
	}
	return words[0], nil
}

var securityLogLevels = map[string]string{
	"FATAL": "EMERGENCY_LEVEL", "ERROR": "ERROR_LEVEL", "WARN": "WARNING_LEVEL", "INFO": "INFORMATIONAL_LEVEL", "DEBUG": "DEBUG_LEVEL",
}

// securityLogging returns the properties that the ROS_SECURITY_LOG_ variables ask for.
func securityLogging(vendor ros.Vendor, getenv func(string) string, warn func(string)) ([]string, error) {
	file, publish, verbosity := getenv("ROS_SECURITY_LOG_FILE"), getenv("ROS_SECURITY_LOG_PUBLISH"), getenv("ROS_SECURITY_LOG_VERBOSITY")
	level := securityLogLevels[strings.ToUpper(verbosity)]
	switch {
	case file == "" && publish == "" && verbosity == "":
		return nil, nil
	case vendor != ros.FastDDS:
		warn("the ROS_SECURITY_LOG_ variables are ignored: only Fast DDS has a security log")
		return nil, nil
	case publish != "" && publish != "true" && publish != "false":
		return nil, fmt.Errorf("ROS_SECURITY_LOG_PUBLISH=%q is neither true nor false", publish)
	case verbosity != "" && level == "":
		return nil, fmt.Errorf("ROS_SECURITY_LOG_VERBOSITY=%q is not FATAL, ERROR, WARN, INFO or DEBUG", verbosity)
	}
	properties := []string{"dds.sec.log.plugin", "builtin.DDS_LogTopic"}
	for _, setting := range [][2]string{{"log_file", file}, {"distribute", publish}, {"logging_level", level}} {
		if setting[1] != "" {
			properties = append(properties, "dds.sec.log.builtin.DDS_LogTopic."+setting[0], setting[1])
		}
	}
	return properties, nil
}
