package simbot

import (
	"errors"
	"math"
	"time"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/ros"
)

// A cadence comes round once per period of the body's time, whichever way that time moves.
type cadence struct{ period, last time.Duration }

func every(period time.Duration) cadence { return cadence{period, -1} }

func (c *cadence) due(now time.Duration) bool {
	previous := c.last
	c.last = now / c.period
	return c.last != previous
}

type telemetry struct {
	node                     *ros.Node
	estop, battery, odom, tf *ros.Publisher
	clock                    *ros.Publisher // nil unless the body has its own time
	fast, slow               cadence
}

func newTelemetry(node *ros.Node, ownTime bool) (*telemetry, error) {
	var errs error
	advertise := func(name, typeName string) *ros.Publisher {
		p, err := node.Advertise(name, typeName, ros.DefaultQoS)
		errs = errors.Join(errs, err)
		return p
	}
	t := &telemetry{
		node: node, fast: every(time.Second / 20), slow: every(time.Second / 10),
		estop:   advertise("emergency_stop", "std_msgs/msg/Bool"),
		battery: advertise("battery_state", "sensor_msgs/msg/BatteryState"),
		odom:    advertise("odom", "nav_msgs/msg/Odometry"),
		tf:      advertise("/tf", "tf2_msgs/msg/TFMessage"),
	}
	if ownTime {
		t.clock = advertise("/clock", "rosgraph_msgs/msg/Clock")
	}
	return t, errs
}

func (t *telemetry) stamp(s State) ros.Stamp {
	if t.clock != nil {
		return ros.StampOf(ros.Time(s.Time))
	}
	return ros.StampOf(t.node.Time())
}

func (t *telemetry) publish(s State, estop, docked bool) {
	stamp := t.stamp(s)
	if t.clock != nil {
		warn(t.node, t.clock.Publish(struct{ Clock ros.Stamp }{stamp}))
	}
	if t.fast.due(s.Time) {
		t.publishEmergencyStop(estop)
		t.publishPose(stamp, s)
	}
	if t.slow.due(s.Time) {
		t.publishBattery(stamp, s.Battery, docked)
	}
}

func (t *telemetry) publishEmergencyStop(pressed bool) { warn(t.node, t.estop.Publish(flag{pressed})) }

// Odometry does not drift, so the odom frame lies on the map frame.
func (t *telemetry) publishPose(stamp ros.Stamp, s State) {
	p := s.Pose.message()
	m := odometry{Header: Header{stamp, "odom"}, ChildFrameID: "base_link"}
	m.Pose.Pose = p
	m.Twist.Twist = twist{geometry.Vector{X: s.Velocity.Linear}, geometry.Vector{Z: s.Velocity.Angular}}
	warn(t.node, t.odom.Publish(m))
	warn(t.node, t.tf.Publish(struct{ Transforms []transformStamped }{[]transformStamped{
		{Header{stamp, "map"}, "odom", transform{Rotation: geometry.Identity.Orientation}},
		{m.Header, m.ChildFrameID, transform{p.Position, p.Orientation}},
	}}))
}

func (t *telemetry) publishBattery(stamp ros.Stamp, level float64, docked bool) {
	unmeasured := math.NaN()
	m := batteryState{
		Header: Header{stamp, "base_link"}, Voltage: 24, Percentage: level, PowerSupplyStatus: discharging, Present: true,
		Temperature: unmeasured, Current: unmeasured, Charge: unmeasured, Capacity: unmeasured, DesignCapacity: unmeasured,
	}
	if docked && level < batteryFull {
		m.PowerSupplyStatus = charging
	} else if docked {
		m.PowerSupplyStatus = full
	}
	warn(t.node, t.battery.Publish(m))
}

// warn logs an error that has no caller to go to.
func warn(node *ros.Node, err error) {
	if err != nil {
		node.Log().Warn(err.Error())
	}
}
