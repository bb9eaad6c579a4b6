package middleware

import (
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/ros"
)

func TestChooseVendor(t *testing.T) {
	both, cyclone := []ros.Vendor{ros.FastDDS, ros.CycloneDDS}, []ros.Vendor{ros.CycloneDDS}
	for _, c := range []struct {
		rmw   string
		built []ros.Vendor
		want  ros.Vendor
		err   string
	}{
		{"", both, ros.FastDDS, ""},
		{"", cyclone, ros.CycloneDDS, ""},
		{"rmw_cyclonedds_cpp", both, ros.CycloneDDS, ""},
		{"rmw_fastrtps_dynamic_cpp", both, ros.FastDDS, ""},
		{"rmw_fastrtps_cpp", cyclone, 0, "this binary has rmw_cyclonedds_cpp"},
		{"rmw_zenoh_cpp", both, 0, `RMW_IMPLEMENTATION="rmw_zenoh_cpp" is not built in`},
		{"", nil, 0, "CGO_ENABLED=1"},
	} {
		got, err := chooseVendor(c.rmw, c.built)
		if got != c.want || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%q of %x: got %x, %v", c.rmw, c.built, got, err)
		}
	}
}

func TestVariables(t *testing.T) {
	const secure = "ROS_SECURITY_ENABLE=true "
	for _, c := range []struct {
		env          string
		want         network
		err, warning string
	}{
		{env: ""},
		{env: "ROS_DOMAIN_ID=42", want: network{domain: 42}},
		{env: "ROS_DOMAIN_ID=010", want: network{domain: 8}},
		{env: "ROS_DOMAIN_ID=233", err: "from 0 to 232"},
		{env: "ROS_DOMAIN_ID=-1", err: "from 0 to 232"},
		{env: "ROS_DOMAIN_ID=robot", err: `ROS_DOMAIN_ID="robot"`},
		{env: "ROS_LOCALHOST_ONLY=0"},
		{env: "ROS_LOCALHOST_ONLY=true", warning: "takes only 1"},
		{env: "ROS_LOCALHOST_ONLY=1 ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET", want: network{reach: loopbackOnly}},
		{env: "ROS_LOCALHOST_ONLY=1 ROS_DISTRO=jazzy", want: network{reach: loopbackOnly}},
		{env: "ROS_LOCALHOST_ONLY=1 ROS_DISTRO=kilted", warning: "no effect since Kilted"},
		{env: "ROS_LOCALHOST_ONLY=1 ROS_DISTRO=lyrical ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST", want: network{reach: loopbackOnly}},
		{env: "ROS_AUTOMATIC_DISCOVERY_RANGE=subnet", want: network{reach: thisHost}, warning: "using LOCALHOST"},
		{env: "ROS_AUTOMATIC_DISCOVERY_RANGE=OFF ROS_STATIC_PEERS=127.0.0.2", want: network{reach: nobody}, warning: "is ignored"},
		{env: "ROS_STATIC_PEERS=127.0.0.2;;127.0.0.3;", want: network{peers: []string{"127.0.0.2", "127.0.0.3"}}},
		{env: "ROS_STATIC_PEERS=::1", err: "ROS_STATIC_PEERS"},
		{env: "ROS_DISCOVERY_SERVER=127.0.0.1", warning: "only Fast DDS"},
		{env: "ROS_SECURITY_ENABLE=false ROS_SECURITY_STRATEGY=Enforce"},
		{env: secure, warning: "running without security: ROS_SECURITY_KEYSTORE is not set"},
		{env: secure + "ROS_SECURITY_STRATEGY=Permissive", warning: "running without security"},
		{env: secure + "ROS_SECURITY_STRATEGY=Enforce", err: "ROS_SECURITY_KEYSTORE is not set"},
		{env: secure + "ROS_SECURITY_STRATEGY=enforce", err: "security is enforced"},
		{env: "ROS_SECURITY_ENABLE=1 ROS_SECURITY_STRATEGY=Enforce", err: "neither true nor false"},
	} {
		getenv := func(name string) string {
			_, rest, _ := strings.Cut(c.env, name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		}
		var warning, failure string
		warn := func(text string) { warning += text }
		got, err := readNetwork(ros.CycloneDDS, getenv, warn)
		if err == nil {
			_, err = readSecurity(ros.CycloneDDS, "/", getenv, warn)
		}
		if err != nil {
			failure = err.Error()
		}
		says := func(text, part string) bool { return (text == "") == (part == "") && strings.Contains(text, part) }
		if got.domain != c.want.domain || got.reach != c.want.reach || !slices.Equal(got.peers, c.want.peers) ||
			!says(failure, c.err) || !says(warning, c.warning) {
			t.Errorf("%s: got %+v, error %q, warning %q", c.env, got, failure, warning)
		}
	}
}

func TestWhenRCLIsUsed(t *testing.T) {
	both, cyclone := []ros.Vendor{ros.FastDDS, ros.CycloneDDS}, []ros.Vendor{ros.CycloneDDS}
	for _, c := range []struct {
		transport, rmw string
		shims          []ros.Vendor
		hasRCL, want   bool
		err            string
	}{
		{shims: both, hasRCL: true},
		{rmw: "rmw_cyclonedds_cpp", shims: both, hasRCL: true},
		{rmw: "rmw_zenoh_cpp", shims: both, hasRCL: true, want: true},
		{rmw: "rmw_zenoh_cpp", shims: both},
		{shims: cyclone, hasRCL: true, want: true},
		{transport: "rmw", shims: both, hasRCL: true, want: true},
		{transport: "dds", rmw: "rmw_zenoh_cpp", shims: both, hasRCL: true},
		{transport: "rmw", shims: both, err: "built by colcon"},
		{transport: "rcl", shims: both, hasRCL: true, err: "neither dds nor rmw"},
	} {
		env := map[string]string{"BTEXEC_TRANSPORT": c.transport, "RMW_IMPLEMENTATION": c.rmw}
		got, err := needsRCL(func(name string) string { return env[name] }, c.shims, c.hasRCL)
		if got != c.want || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func TestWhatRCLIsTold(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		vendor  ros.Vendor
		version int
		env     map[string]string
		profile string // the variable that names ours
	}{
		{ros.FastDDS, 2, nil, "FASTRTPS_DEFAULT_PROFILES_FILE"},
		{ros.FastDDS, 3, map[string]string{"ROS_LOCALHOST_ONLY": "1"}, "FASTDDS_DEFAULT_PROFILES_FILE"},
		{ros.FastDDS, 4, nil, ""},
		{ros.FastDDS, 2, map[string]string{"FASTRTPS_DEFAULT_PROFILES_FILE": "own.xml"}, ""},
		{ros.FastDDS, 3, map[string]string{"FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA"}, ""},
		{ros.CycloneDDS, 0, nil, ""},
		{ros.AnyRMW, 0, nil, ""},
	} {
		config, err := rclConfig(c.vendor, c.version, "/", func(name string) string { return c.env[name] }, func(string) {})
		if _, ours := config.Files[c.profile]; err != nil || ours != (len(config.Files) > 0) || ours != (c.profile != "") {
			t.Errorf("%+v: got %+v, %v", c, config, err)
		}
		// rcl may be kept from confining the node only where the profile does that.
		if _, removed := config.Variables["ROS_LOCALHOST_ONLY"]; removed != (c.profile != "") {
			t.Errorf("%+v: got the variables %v", c, config.Variables)
		}
	}
}
