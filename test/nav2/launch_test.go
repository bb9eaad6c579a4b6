//go:build nav2

package nav2_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

func TestTheLaunchFiles(t *testing.T) {
	for _, c := range []struct {
		name, file, namespace, arguments string
	}{
		{"navigation", "navigation.launch.py", "/", ""},
		{"processes", "bringup.launch.py", "/", "map:=unused use_composition:=False"},
		{"composed", "bringup.launch.py", "/", "map:=unused use_composition:=True"},
		{"namespace", "bringup.launch.py", "/robot1", "map:=unused use_composition:=True use_namespace:=True namespace:=robot1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := smallWorld
			w.namespace = c.namespace
			eachStackIn(t, w, func(s *stack) {
				line := []string{"launch", wiretest.Path(s, "launch/"+c.file), "use_sim_time:=False", "params_file:=" + s.launchParams()}
				net := s.net.With("AMENT_PREFIX_PATH="+s.launchPrefix()+":"+os.Getenv("AMENT_PREFIX_PATH"), "PYTHONUNBUFFERED=1")
				launch := net.Start(s, "ros2", append(line, strings.Fields(c.arguments)...)...)
				launch.Expect(s, "each goal is a run")
				launch.Expect(s, "Managed nodes are active")
				if composed := strings.Contains(launch.Output(), "Loaded node"); composed != strings.Contains(c.arguments, "use_composition:=True") {
					s.Errorf("whether a container has loaded the servers is %v", composed)
				}
				n := s.navigation()
				n.expectArrival(n.goTo(1, 0), 1, 0)
				n.expectArrival(n.goTo(2, 0), 2, 0)

				launch.Signal(s, syscall.SIGINT)
				launch.Expect(s, `\[bt_navigator-\d+\]: process has finished cleanly`)
				if strings.Contains(launch.Output(), "there is no parameter") {
					s.Error("a parameter from the launch file is unknown")
				}
			})
		})
	}
}

// launchParams writes a file with the trials' servers and Nav2's own section for bt_navigator.
func (s *stack) launchParams() string {
	section := regexp.MustCompile(`(?m)^bt_navigator:\n(?:(?: .*)?\n)+`).Find(st.Must(os.ReadFile(stockParams(s.T))))
	if section == nil {
		s.Fatal("Nav2's parameter file has no section for bt_navigator")
	}
	return s.write("nav2_params.yaml", string(section)+string(st.Must(os.ReadFile(s.params))))
}

// launchPrefix installs btexec. It also hides nav2_bringup's localisation, since the test is the map and the transforms.
func (s *stack) launchPrefix() string {
	const launchFiles, index = "share/nav2_bringup/launch/", "share/ament_index/resource_index/packages/"
	links := map[string]string{
		"lib/btexec/btexec":       wiretest.Build(s, "cmd/btexec"),
		"lib/btexec/bt_navigator": wiretest.Path(s, "scripts/bt_navigator"),
		index + "btexec":          s.write("marker", ""),
		index + "nav2_bringup":    s.write("marker", ""),
	}
	for _, file := range st.Must(os.ReadDir(installed(s.T, launchFiles))) {
		links[launchFiles+file.Name()] = installed(s.T, launchFiles+file.Name())
	}
	links[launchFiles+"localization_launch.py"] = s.write("nothing.py", "from launch import LaunchDescription as generate_launch_description\n")
	prefix := s.TempDir()
	for link, target := range links {
		st.Must(0, os.MkdirAll(filepath.Dir(filepath.Join(prefix, link)), 0o700))
		st.Must(0, os.Symlink(target, filepath.Join(prefix, link)))
	}
	return prefix
}
