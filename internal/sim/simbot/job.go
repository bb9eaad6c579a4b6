package simbot

// A job is the use of the wheels or the gripper by one goal at a time.
type job struct {
	ended func(error) // nil while free
	count int
}

// start preempts the current use. The returned function ends the new one without telling it.
func (j *job) start(ended func(error)) (release func()) {
	j.end(errPreempted)
	j.count++
	j.ended = ended
	mine := j.count
	return func() {
		if j.count == mine {
			j.ended = nil
		}
	}
}

func (j *job) active() bool { return j.ended != nil }

func (j *job) end(err error) {
	if ended := j.ended; ended != nil {
		j.ended = nil
		ended(err)
	}
}
