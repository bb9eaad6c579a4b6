package ros

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// Limits on what waits to be written. Lines beyond them are counted, and the count is logged.
const (
	maxQueuedLines = 4096
	maxLineBytes   = 16 << 10
)

// A logLine is a log entry with its fields written out.
type logLine struct {
	time         time.Time
	level        zapcore.Level
	logger, text string
}

// A logQueue takes lines from any goroutine without waiting for their destination.
type logQueue struct {
	wake func()

	mu       sync.Mutex
	lines    []logLine
	dropped  int // since the last take
	lifetime int // dropped ever
	closed   bool
}

func (q *logQueue) put(line logLine) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
	case len(q.lines) == maxQueuedLines:
		q.dropped++
		q.lifetime++
	default:
		if q.lines = append(q.lines, line); len(q.lines) == 1 {
			q.wake()
		}
	}
}

// take returns the oldest lines up to a limit, and wakes again if more are left. The last take
// returns them all; after it, lines are ignored and wake is not called.
func (q *logQueue) take(limit int, last bool) []logLine {
	q.mu.Lock()
	defer q.mu.Unlock()
	lines := q.lines
	if len(lines) > limit && !last {
		q.lines = lines[limit:]
		q.wake()
		return lines[:limit]
	}
	if q.dropped > 0 {
		notice := lines[len(lines)-1]
		notice.level, notice.text = zapcore.WarnLevel, fmt.Sprintf("%d log lines were dropped: they came faster than they could be written", q.dropped)
		lines = append(lines, notice)
	}
	q.lines, q.dropped, q.closed = nil, 0, q.closed || last
	return lines
}

// A queueCore is the zap core that feeds a logQueue. It takes every level.
type queueCore struct {
	queue  *logQueue
	fields []zapcore.Field
}

func (c queueCore) Enabled(zapcore.Level) bool { return true }
func (c queueCore) Sync() error                { return nil }

func (c queueCore) With(fields []zapcore.Field) zapcore.Core {
	return queueCore{queue: c.queue, fields: slices.Concat(c.fields, fields)}
}

func (c queueCore) Check(e zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	return checked.AddCore(e, c)
}

func (c queueCore) Write(e zapcore.Entry, fields []zapcore.Field) error {
	text := e.Message
	for _, f := range slices.Concat(c.fields, fields) {
		enc := zapcore.NewMapObjectEncoder()
		f.AddTo(enc)
		for _, key := range slices.Sorted(maps.Keys(enc.Fields)) {
			value := fmt.Sprint(enc.Fields[key])
			if value == "" || strings.ContainsAny(value, " \"=") {
				value = fmt.Sprintf("%q", value)
			}
			text += " " + key + "=" + value
		}
	}
	if len(text) > maxLineBytes {
		text = text[:maxLineBytes] + "..."
	}
	c.queue.put(logLine{time: e.Time, level: e.Level, logger: e.LoggerName, text: text})
	return nil
}

// severity returns the name and number of a level in rcl_interfaces/msg/Log.
func severity(level zapcore.Level) (string, uint8) {
	i := min(max(level, zapcore.DebugLevel), zapcore.DPanicLevel) - zapcore.DebugLevel
	return [...]string{"DEBUG", "INFO", "WARN", "ERROR", "FATAL"}[i], 10 * uint8(i+1)
}

// Printable escapes what a terminal would act on, and indents the lines after the first so that
// none can pass for an entry of its own.
func Printable(text string) string {
	var b strings.Builder
	for _, c := range text {
		switch {
		case c == '\n':
			b.WriteString("\n    ")
		case c == '\t' || strconv.IsGraphic(c):
			b.WriteRune(c)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return b.String()
}

// rosout publishes a node's log. A nil one does nothing.
type rosout struct {
	node      *Node
	queue     logQueue
	publisher *Publisher
}

func (n *Node) startLog(base *zap.Logger, publish bool) (err error) {
	if base == nil || n.args.noConsole {
		base = zap.NewNop()
	}
	name := strings.ReplaceAll(n.FullName()[1:], "/", ".")
	core := base.Core()
	if publish && !n.args.noRosout {
		r := &rosout{node: n, queue: logQueue{wake: n.Wake}}
		if r.publisher, err = n.Advertise("/rosout", "rcl_interfaces/msg/Log", rosoutQoS); err != nil {
			return err
		}
		n.rosout, core = r, zapcore.NewTee(core, queueCore{queue: &r.queue})
	}
	// This fails when the core is already stricter than the level, and then there is nothing to do.
	if filtered, err := zapcore.NewIncreaseLevelCore(core, n.args.level(name)); err == nil {
		core = filtered
	}
	n.log = base.WithOptions(zap.WrapCore(func(zapcore.Core) zapcore.Core { return core })).Named(name)
	return nil
}

func (r *rosout) flush(last bool) {
	if r == nil {
		return
	}
	for _, line := range r.queue.take(maxLinesPerSpin, last) {
		_, level := severity(line.level)
		// An error here has nowhere to be logged.
		_ = r.publisher.Publish(struct {
			Stamp     Stamp
			Level     uint8
			Name, Msg string
		}{StampOf(Time(r.node.transport.Wall().UnixNano())), level, line.logger, Printable(line.text)})
	}
}
