package main

import (
	"slices"
	"strconv"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// withList returns a message that has one field set, to a list of count items.
func withList(field string, count int, item script.Value) script.Value {
	return script.Record(&script.Shape{Fields: []string{field}}, script.List(slices.Repeat([]script.Value{item}, count)...))
}

func cdr() error {
	defaults := script.Record(&script.Shape{})
	header("CDR", "Message", "Bytes", "Read one field", "Decode all", "Encode")
	for _, sample := range []struct {
		name, field string
		message     script.Value
	}{
		{"sensor_msgs/msg/BatteryState", "percentage", defaults},
		{"nav_msgs/msg/Odometry", "twist.twist.linear.x", defaults},
		{"sensor_msgs/msg/LaserScan", "ranges[700]", withList("ranges", 1440, script.Float(2.5))},
		{"nav_msgs/msg/Path", "poses[0].pose.position.x", withList("poses", 2000, defaults)},
		{"sensor_msgs/msg/LaserScan", "ranges[700]", withList("ranges", 250_000, script.Float(2.5))},
	} {
		if err := cdrRow(sample.name, sample.field, sample.message); err != nil {
			return err
		}
	}
	return nil
}

func cdrRow(name, field string, message script.Value) error {
	t, err := rosmsg.Default().Message(name)
	if err != nil {
		return err
	}
	payload, err := t.Append(nil, message)
	if err != nil {
		return err
	}
	projection := t.NewProjection()
	if _, err := projection.Add(field); err != nil {
		return err
	}
	cells := []string{name, strconv.Itoa(len(payload))}
	for _, operation := range []func() error{
		func() error { return projection.Read(payload) },
		func() (err error) { message, err = t.Decode(payload); return err },
		func() (err error) { payload, err = t.Append(payload[:0], message); return err },
	} {
		ns, err := fastest(each(operation))
		if err != nil {
			return err
		}
		cells = append(cells, duration(ns))
	}
	row(cells...)
	return nil
}
