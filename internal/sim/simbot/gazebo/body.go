// Package gazebo is the simbot.Body of the robot in sim/robot.sdf.
package gazebo

import (
	"errors"
	"math"
	"sync"
	"time"

	"github.com/btexec/btexec/internal/sim/gz"
	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	batteryTopic = "/model/robot/battery/main"
	// silenceLimit is how long Gazebo's clock, which ticks in a paused world too, may be missing.
	silenceLimit = 5 * time.Second
	// brakeTime bounds Close's wait for the wheels to stop, which they do not in a paused world.
	brakeTime = 2 * time.Second
)

var errAbsent = errors.New("waiting for Gazebo to run the robot (it needs GZ_IP=127.0.0.1 and the same GZ_PARTITION and GZ_DISCOVERY_MSG_PORT)")

// sensors is what one run of Gazebo has sent so far.
type sensors struct {
	clock    time.Duration
	odometry *gz.Odometry
	battery  *gz.Battery
	joints   gz.Joints
}

// A Body is a connection to Gazebo, which may start later and may restart.
type Body struct {
	node    *gz.Node
	command simbot.Command
	heardAt ros.Monotonic

	mu      sync.Mutex
	sensors sensors
	heard   bool // the clock, since the last Sense
}

// Open joins a Gazebo partition.
func Open(settings gz.Settings) (_ *Body, err error) {
	b := &Body{}
	b.node, err = gz.Open(settings,
		keep(b, "/clock", func(m gz.Clock) {
			if m.Sim < b.sensors.clock {
				b.sensors = sensors{}
			}
			b.sensors.clock, b.heard = m.Sim, true
		}),
		keep(b, "/robot/odometry", func(m gz.Odometry) { b.sensors.odometry = &m }),
		keep(b, "/robot/joints", func(m gz.Joints) { b.sensors.joints = m }),
		keep(b, batteryTopic+"/state", func(m gz.Battery) { b.sensors.battery = &m }),
	)
	return b, err
}

func keep[T gz.Incoming[T]](b *Body, topic string, store func(T)) gz.Subscription {
	return gz.Subscribe(topic, func(message T) {
		b.mu.Lock()
		defer b.mu.Unlock()
		store(message)
	})
}

// Sense implements simbot.Body.
func (b *Body) Sense(now ros.Monotonic) (simbot.State, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.heard {
		b.heard, b.heardAt = false, now
	}
	s := b.sensors
	if now.Sub(b.heardAt) > silenceLimit || s.odometry == nil || s.battery == nil || s.joints == nil {
		return simbot.State{}, errAbsent
	}
	pose, twist := s.odometry.Pose, s.odometry.Twist
	return simbot.State{
		Time:     s.clock,
		Pose:     simbot.Pose{X: pose.X, Y: pose.Y, Yaw: pose.Yaw},
		Velocity: simbot.Velocity{Linear: twist.Linear.X, Angular: twist.Angular.Z},
		Arm:      simbot.Arm{Reach: s.joints["reach"], Fingers: (s.joints["left"] + s.joints["right"]) / 2},
		// Gazebo's own percentage changes scale with a plugin option, and its charge dips below zero.
		Battery: max(0, min(s.battery.Charge/s.battery.Capacity, 1)),
	}, nil
}

// Act implements simbot.Body. It sends the whole command every time, so a Gazebo that missed one
// or has restarted needs no catching up.
func (b *Body) Act(c simbot.Command) {
	b.command = c
	b.node.Publish("/robot/cmd_vel", gz.Twist{Linear: gz.Vector{X: c.Velocity.Linear}, Angular: gz.Vector{Z: c.Velocity.Angular}})
	b.node.Publish("/robot/reach", gz.Double(c.Arm.Reach))
	b.node.Publish("/robot/fingers", gz.Double(c.Arm.Fingers))
	if c.Charge {
		b.node.Publish(batteryTopic+"/recharge/start", gz.Trigger{})
	} else {
		b.node.Publish(batteryTopic+"/recharge/stop", gz.Trigger{})
	}
	// Gazebo starts to drain the battery when the wheels turn, and goes on until told.
	if c.Velocity == (simbot.Velocity{}) {
		b.node.Publish("/robot/idle", gz.Trigger{})
	}
}

// Close stops the wheels, which would otherwise keep their last speed for ever, and disconnects.
func (b *Body) Close() error {
	const pause = 50 * time.Millisecond
	for waited := time.Duration(0); waited < brakeTime; waited += pause {
		b.Act(simbot.Command{Arm: b.command.Arm})
		time.Sleep(pause)
		s, _ := b.Sense(b.heardAt)
		if waited > 0 && math.Abs(s.Velocity.Linear)+math.Abs(s.Velocity.Angular) < 0.01 {
			break
		}
	}
	return b.node.Close()
}
