//go:build !linux

package realtime

import "errors"

func apply(Options, *undoList) error {
	return errors.New("real-time priority and CPU pinning need Linux")
}
