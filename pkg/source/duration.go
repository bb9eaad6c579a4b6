package source

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a length of time that is not negative: seconds ("0.5"), or a number with a
// unit ("500ms", "3 s", "2min", "1h30m").
func ParseDuration(text string) (time.Duration, error) {
	if seconds, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
		if ns := math.Round(seconds * 1e9); ns >= 0 && ns < math.MaxInt64 {
			return time.Duration(ns), nil
		}
	} else if d, err := time.ParseDuration(unitSpellings.Replace(text)); err == nil && d >= 0 {
		return d, nil
	}
	return 0, fmt.Errorf("%q is not a duration; write seconds, such as 0.5, or add a unit: 500ms, 3s, 2m, 1h", text)
}

// unitSpellings leaves a space between digits in place, so that "1 5s" stays an error.
var unitSpellings = strings.NewReplacer(
	" min", "m", "min", "m", " sec", "s", "sec", "s", " h", "h", " m", "m", " s", "s", " u", "u", " µ", "µ", " n", "n")
