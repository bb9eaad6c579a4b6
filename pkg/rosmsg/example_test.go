package rosmsg_test

import (
	"fmt"

	"github.com/btexec/btexec/pkg/rosmsg"
)

func Example() {
	battery, err := rosmsg.Default().Message("sensor_msgs/msg/BatteryState")
	if err != nil {
		panic(err)
	}
	// A struct needs only the fields that matter; the others keep their defaults.
	payload, err := battery.Marshal(nil, struct{ Percentage float32 }{0.9})
	if err != nil {
		panic(err)
	}
	message, err := battery.Decode(payload)
	fmt.Println(message.Get("percentage"), message.Get("voltage"), err)
	// Output: 0.9 0 <nil>
}
