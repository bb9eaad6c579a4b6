// Package loopback keeps tests, the demo and the simulation away from real robots. It gives the
// environment in which ROS 2 and Gazebo use only the loopback interface and a domain that nothing
// else on the machine is using, whatever the user's own variables say.
package loopback

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
)

// overridden are the prefixes of the variables that could lead traffic elsewhere.
var overridden = []string{
	"ROS_DOMAIN_ID=", "ROS_LOCALHOST_ONLY=", "ROS_AUTOMATIC_DISCOVERY_RANGE=", "ROS_STATIC_PEERS=",
	"ROS_DISCOVERY_SERVER=", "ROS_SUPER_CLIENT=", "ROS2_EASY_MODE=", "ROS_SECURITY_",
	"FASTRTPS_", "FASTDDS_", "RMW_FASTRTPS_", "SKIP_DEFAULT_XML", "CYCLONEDDS_URI=",
	"GZ_IP=", "GZ_PARTITION=", "GZ_RELAY=", "GZ_DISCOVERY_", "IGN_IP=", "IGN_PARTITION=", "IGN_RELAY=", "IGN_DISCOVERY_",
	"GZ_TRANSPORT_", "IGN_TRANSPORT_",
}

func isOverridden(variable string) bool {
	return slices.ContainsFunc(overridden, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

// A Domain is a ROS domain reserved until Release, or until the process ends.
type Domain struct {
	ID   int
	lock net.Listener
}

// Reserve finds a domain that is not the user's own, not reserved, and has no node on this machine.
func Reserve() (*Domain, error) {
	// The ports of domains 102 to 214 are among those that Linux hands out at random.
	// Cyclone DDS's security plugin takes no domain above 230.
	for _, span := range [][2]int{{230, 215}, {101, 1}} {
		for id := span[0]; id >= span[1]; id-- {
			if strconv.Itoa(id) == os.Getenv("ROS_DOMAIN_ID") {
				continue
			}
			lock, err := net.Listen("unix", fmt.Sprintf("@btexec-domain-%d", id))
			if err != nil {
				continue
			}
			if !inUse(id) {
				return &Domain{ID: id, lock: lock}, nil
			}
			lock.Close()
		}
	}
	return nil, errors.New("no ROS domain is free on this machine")
}

// inUse reports whether anything listens on a discovery port of the domain: the multicast one, or
// that of one of its first 32 participants.
func inUse(domain int) bool {
	base := 7400 + 250*domain
	for port := base; port < base+10+2*32; port += 2 {
		conn, err := net.ListenUDP("udp4", &net.UDPAddr{Port: port})
		if err != nil {
			return true
		}
		conn.Close()
	}
	return false
}

// Release lets others reserve the domain.
func (d *Domain) Release() { d.lock.Close() }

// An Env is a whole environment, as NAME=value. Later entries win.
type Env []string

// Get returns the value of a variable, or "".
func (e Env) Get(name string) string {
	for _, variable := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// Environ is the process's environment, confined to d: the Env of a child process.
func (d *Domain) Environ() Env {
	return append(slices.DeleteFunc(os.Environ(), isOverridden), d.Variables()...)
}

// Variables are the settings that confine a process, as NAME=value.
func (d *Domain) Variables() []string {
	partition := fmt.Sprintf("btexec-%d", d.ID)
	return []string{
		"ROS_DOMAIN_ID=" + strconv.Itoa(d.ID),
		"ROS_LOCALHOST_ONLY=1",
		"ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST",
		"SKIP_DEFAULT_XML_FILE=1", // a Fast DDS profile in the working directory
		"GZ_IP=127.0.0.1", "GZ_PARTITION=" + partition,
		"GZ_TRANSPORT_IMPLEMENTATION=zeromq", // Zenoh would not keep to GZ_IP
		"IGN_IP=127.0.0.1", "IGN_PARTITION=" + partition,
	}
}

// held keeps the collector from closing the locks of Confine.
var held []*Domain

// Confine reserves a domain and changes the environment of this process, and so of the children
// it starts from now on. Call it from main or TestMain, before any participant is opened.
func Confine() (*Domain, error) {
	d, err := Reserve()
	if err != nil {
		return nil, err
	}
	held = append(held, d)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); isOverridden(variable) {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	for _, variable := range d.Variables() {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return d, err
}
