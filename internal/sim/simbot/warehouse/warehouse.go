// Package warehouse gives simbot what examples/warehouse talks to besides the robot: an order desk,
// aisle reservations, an arm that picks, and an operator with a button.
package warehouse

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/pkg/ros"
)

// An item is a line of the one order, and where it really is.
type item struct {
	Sku, Station string
	aisle        string
	at           simbot.Pose
}

var stock = []item{
	{"bolts", "blue", "north", simbot.Pose{X: 2, Y: 1}},
	{"nuts", "green", "south", simbot.Pose{X: 2, Y: -1.5}},
	{"washers", "rack", "north", simbot.Pose{X: 1.2, Y: 2}},
}

const (
	armsReach    = 0.25 // m, from where the robot should stand
	buttonPeriod = 100 * time.Millisecond
	pressLength  = 500 * time.Millisecond
	// reminderGap is how often the operator presses again until the aisle is released, since a press
	// during a pause confirms nothing.
	reminderGap = 2 * time.Second
)

var errSlipped = errors.New("the item slipped")

type warehouse struct {
	node  *ros.Node
	robot *simbot.Robot

	reserved string // the aisle, or ""
	attempts int64

	button     *ros.Publisher
	releasedAt ros.Monotonic // when the button springs back
	operator   *ros.Timer
}

type outcome struct {
	Success bool
	Message string
}

// Serve adds the warehouse to a robot's node. Its types must be on AMENT_PREFIX_PATH.
func Serve(node *ros.Node, robot *simbot.Robot) error {
	if _, err := node.Types().Action("warehouse_msgs/action/Pick"); err != nil {
		return fmt.Errorf("--warehouse needs examples/warehouse on AMENT_PREFIX_PATH: %w", err)
	}
	w := &warehouse{node: node, robot: robot}
	w.operator = node.NewTimer(w.confirm)
	node.Every(buttonPeriod, w.publishButton)

	var errs [7]error
	errs[0] = node.Params().Declare(
		ros.Param{Name: "slips", Default: int64(1), Max: 1000, Description: "How many picks fail before the first that works."},
		ros.Param{Name: "operator", Default: true, Description: "Press the button after each pick. If false, call press_button."},
	)
	w.button, errs[1] = node.Advertise("button", "std_msgs/msg/Bool", ros.DefaultQoS)
	_, errs[2] = ros.Serve(node, "get_order", "warehouse_msgs/srv/GetOrder", order)
	_, errs[3] = ros.Serve(node, "reserve_aisle", "warehouse_msgs/srv/ReserveAisle", w.reserve)
	_, errs[4] = ros.Serve(node, "release_aisle", "std_srvs/srv/Trigger", w.release)
	_, errs[5] = ros.Serve(node, "press_button", "std_srvs/srv/Trigger", func(struct{}) outcome {
		w.press()
		return outcome{Success: true}
	})
	errs[6] = simbot.ServeAction(robot, "pick", "warehouse_msgs/action/Pick", w.pick)
	return errors.Join(errs[:]...)
}

func order(struct{}) any {
	type line struct{ Sku, Station string }
	var response struct {
		Order struct {
			ID    string
			Picks []line
		}
	}
	response.Order.ID = "A17"
	for _, it := range stock {
		response.Order.Picks = append(response.Order.Picks, line{it.Sku, it.Station})
	}
	return response
}

func (w *warehouse) reserve(request struct{ Aisle string }) outcome {
	if w.reserved != "" && w.reserved != request.Aisle {
		return outcome{Message: "the robot still holds the aisle " + w.reserved}
	}
	w.reserved = request.Aisle
	w.node.Log().Info("reserved the aisle " + w.reserved)
	return outcome{Success: true}
}

func (w *warehouse) release(struct{}) outcome {
	if w.reserved != "" {
		w.node.Log().Info("released the aisle " + w.reserved)
	}
	w.reserved = ""
	w.operator.Stop()
	return outcome{Success: true}
}

func (w *warehouse) pick(goal struct{ Sku string }, _ *actionserver.ServerGoal) (simbot.Task, error) {
	i := slices.IndexFunc(stock, func(it item) bool { return it.Sku == goal.Sku })
	switch {
	case i < 0:
		return simbot.Task{}, fmt.Errorf("there are no %q in stock", goal.Sku)
	case w.robot.State().Pose.Distance(stock[i].at) > armsReach:
		return simbot.Task{}, fmt.Errorf("the %s are out of reach", goal.Sku)
	case w.reserved != stock[i].aisle:
		return simbot.Task{}, fmt.Errorf("the aisle %s is not reserved", stock[i].aisle)
	}
	return simbot.Task{
		Start: func(ended func(error)) func() {
			return w.robot.Handle(func(err error) {
				if err == nil {
					err = w.picked(goal.Sku)
				}
				ended(err)
			})
		},
		Result: func(err error) any {
			var result struct{ Message string }
			if err != nil {
				result.Message = err.Error()
			}
			return result
		},
	}, nil
}

// picked follows the arm's movement, and says whether that got the item.
func (w *warehouse) picked(sku string) error {
	params := w.node.Params()
	w.attempts++
	if w.attempts <= ros.ParamAs[int64](params, "slips") {
		return errSlipped
	}
	w.node.Log().Info("picked " + sku)
	if ros.ParamAs[bool](params, "operator") {
		w.operator.At(w.node.Now().Add(pressLength))
	}
	return nil
}

func (w *warehouse) confirm() {
	w.press()
	w.operator.At(w.node.Now().Add(reminderGap))
}

func (w *warehouse) press() {
	w.releasedAt = w.node.Now().Add(pressLength)
	w.publishButton()
}

func (w *warehouse) publishButton() {
	if err := w.button.Publish(struct{ Data bool }{w.node.Now() < w.releasedAt}); err != nil {
		w.node.Log().Warn(err.Error())
	}
}
