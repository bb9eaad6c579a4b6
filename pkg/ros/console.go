package ros

import (
	"fmt"
	"io"
	"time"

	"go.uber.org/zap"
)

// consoleCloseLimit bounds the wait for a terminal or pipe that has stopped reading.
const consoleCloseLimit = time.Second

// A Console writes a log in the format of ROS 2 from a goroutine of its own, so that a slow
// terminal or a full pipe never holds up the code that logs.
type Console struct {
	queue logQueue
	wake  chan struct{}
	stop  chan struct{}
	done  chan struct{}
}

// NewConsole starts a console on w. The caller must Close it.
func NewConsole(w io.Writer) *Console {
	c := &Console{wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{})}
	c.queue.wake = func() {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
	go c.run(w)
	return c
}

// Logger returns a logger for Options.Log. It takes every level; the node filters.
func (c *Console) Logger() *zap.Logger { return zap.New(queueCore{queue: &c.queue}) }

// Dropped returns how many lines were lost because the destination could not keep up.
func (c *Console) Dropped() int {
	c.queue.mu.Lock()
	defer c.queue.mu.Unlock()
	return c.queue.lifetime
}

// Close writes the lines that are waiting, for at most a second. Call it once.
func (c *Console) Close() {
	close(c.stop)
	select {
	case <-c.done:
	case <-time.After(consoleCloseLimit):
	}
}

func (c *Console) run(w io.Writer) {
	defer close(c.done)
	var buf []byte
	for last := false; !last; {
		select {
		case <-c.wake:
		case <-c.stop:
			last = true
		}
		buf = buf[:0]
		for _, line := range c.queue.take(maxQueuedLines, last) {
			level, _ := severity(line.level)
			buf = fmt.Appendf(buf, "[%s] [%d.%09d] [%s]: %s\n",
				level, line.time.Unix(), line.time.Nanosecond(), line.logger, Printable(line.text))
		}
		if len(buf) > 0 {
			_, _ = w.Write(buf) // a log that cannot be written cannot say so
		}
	}
}
