package gazebo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/sim/rig"
)

const top = "../.."

type service struct {
	Build, Command string
	NetworkMode    string `yaml:"network_mode"`
	Environment    map[string]string
	Ports, Volumes []string
	Healthcheck    struct{ Test []string }
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(top, name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func services(t *testing.T) map[string]service {
	t.Helper()
	var file struct{ Services map[string]service }
	if err := yaml.Unmarshal(read(t, "docker-compose.yml"), &file); err != nil {
		t.Fatal(err)
	}
	return file.Services
}

func TestComposeRunsTheCommandsThatAreTested(t *testing.T) {
	all := services(t)
	for name, want := range map[string][]string{
		"gazebo": rig.Gazebo(rig.World),
		"robot":  rig.GazeboRobot,
		"gui":    rig.GazeboWindow,
		// A published port reaches the container from outside its loopback.
		"executor": rig.Executor(rig.PickAndPlace, rig.SimTime, "monitor_address:=0.0.0.0:8080"),
	} {
		if got := strings.Fields(all[name].Command); !slices.Equal(got, want) {
			t.Errorf("%s runs %q, want %q", name, got, want)
		}
	}
	if got := "GZ_SIM_RESOURCE_PATH=" + all["gazebo"].Environment["GZ_SIM_RESOURCE_PATH"]; got != rig.ResourcePath {
		t.Errorf("gazebo has %s, want %s", got, rig.ResourcePath)
	}
}

func TestComposeStaysOnLoopback(t *testing.T) {
	for name, s := range services(t) {
		for _, port := range s.Ports {
			if !strings.HasPrefix(port, "127.0.0.1:") {
				t.Errorf("%s publishes %s", name, port)
			}
		}
		confined := s.Environment["ROS_LOCALHOST_ONLY"] == "1" && s.Environment["GZ_IP"] == "127.0.0.1"
		if name != "network" && (s.NetworkMode != "service:network" || !confined) {
			t.Errorf("%s has the network %q and the environment %v", name, s.NetworkMode, s.Environment)
		}
	}
}

func TestComposeAndDockerfileNameFilesThatExist(t *testing.T) {
	var paths []string
	for _, s := range services(t) {
		if s.Build != "" {
			paths = append(paths, filepath.Join(s.Build, "Dockerfile"))
		}
		for _, word := range slices.Concat(strings.Fields(s.Command), s.Volumes) {
			// bin/X is built from cmd/X.
			if path, _, _ := strings.Cut(word, ":"); strings.Contains(path, "/") && !filepath.IsAbs(path) {
				paths = append(paths, strings.Replace(path, "bin/", "cmd/", 1))
			}
		}
	}
	for _, copied := range regexp.MustCompile(`(?m)^COPY ([^-\s]\S*)`).FindAllSubmatch(read(t, "Dockerfile"), -1) {
		paths = append(paths, string(copied[1]))
	}
	if !slices.Contains(paths, rig.World) || !slices.Contains(paths, "./config") {
		t.Fatalf("found only %q", paths)
	}
	for _, path := range paths {
		if _, err := os.Stat(filepath.Join(top, path)); err != nil {
			t.Error(err)
		}
	}
}
