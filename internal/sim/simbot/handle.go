package simbot

import "errors"

// Handle has the gripper take hold of whatever is in front of the robot, lift it, and put it back.
// ended and the returned function are as for Drive.
func (r *Robot) Handle(ended func(error)) (stop func()) {
	var release func()
	release = r.gripper.move(0, r.state.Arm, func(err error) {
		if err != nil && !errors.Is(err, errStalled) {
			ended(err)
			return
		}
		release = r.gripper.move(fingersOpen, r.state.Arm, ended)
	})
	return func() { release() }
}
