package gazebo

import (
	"os"
	"os/exec"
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
	Build, Image, Command string
	NetworkMode           string `yaml:"network_mode"`
	Environment           map[string]string
	Ports, Volumes        []string
	Healthcheck           struct{ Test []string }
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
	return servicesFor(t, rig.PickAndPlace)
}

// servicesFor reads the file as compose does with MISSION set.
func servicesFor(t *testing.T, mission string) map[string]service {
	t.Helper()
	text := strings.ReplaceAll(string(read(t, "docker-compose.yml")), "${MISSION:-"+rig.PickAndPlace+"}", mission)
	var file struct{ Services map[string]service }
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	return file.Services
}

func TestComposeRunsTheCommandsThatAreTested(t *testing.T) {
	// A published port reaches the container from outside its loopback.
	const monitor = "monitor_address:=0.0.0.0:8080"
	all := servicesFor(t, rig.Warehouse)
	for name, want := range map[string][]string{
		"gazebo":   rig.Gazebo(rig.World),
		"robot":    rig.GazeboRobot,
		"gui":      rig.GazeboWindow,
		"executor": rig.Executor(rig.Warehouse, rig.SimTime, monitor),

		"kinematic-robot":    rig.KinematicRobot,
		"kinematic-executor": rig.Executor(rig.Warehouse, monitor),
	} {
		if got := strings.Fields(all[name].Command); !slices.Equal(got, want) {
			t.Errorf("%s runs %q, want %q", name, got, want)
		}
		if got := "AMENT_PREFIX_PATH=" + all[name].Environment["AMENT_PREFIX_PATH"]; want[0] != "gz" && got != rig.Interfaces {
			t.Errorf("%s has %s, want %s", name, got, rig.Interfaces)
		}
		if all[name].Image != all["network"].Image {
			t.Errorf("%s has an image of its own", name)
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

// The stand-in for docker answers `info` with a status, and `logs` with a line.
func TestTestComposeSaysWhatHappened(t *testing.T) {
	for _, c := range []struct {
		info, log, want string
		passes          bool
	}{
		{"1", "", "DID NOT RUN", true},
		{"0", "run 1 ended in SUCCESS", "down --volumes", true},
		{"0", "run 1 ended in FAILURE", "FAILED", false},
	} {
		dir := t.TempDir()
		docker := "#!/bin/sh\ncase $* in info) exit " + c.info + ";; *logs*) echo " + c.log + ";; *) echo $*;; esac\n"
		if err := os.WriteFile(filepath.Join(dir, "docker"), []byte(docker), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
		output, err := exec.CommandContext(t.Context(), filepath.Join(top, "scripts/test-compose")).CombinedOutput()
		if (err == nil) != c.passes || !strings.Contains(string(output), c.want) {
			t.Errorf("got %v, and want %q in:\n%s", err, c.want, output)
		}
	}
}
