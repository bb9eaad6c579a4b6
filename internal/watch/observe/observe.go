// Package observe is the executor extension behind the parameters monitor_address, record_file and
// groot2_port. With none of them set it does nothing.
//
//	observe.go    the parameters, and starting and stopping what they ask for
//	feed.go       the executor's hooks -> journal frames, on the loop's goroutine
//	conditions.go, goals.go   sampling those two
//	losses.go     reporting drops and a failing disk
package observe

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/btexec/btexec/internal/watch/groot2"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/monitor"
	"github.com/btexec/btexec/internal/watch/recorder"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// Extension returns the extension. One value serves any number of executors.
func Extension() executor.Extension { return executor.Extension{Attach: attach} }

const loopback = "127.0.0.1"

var parameters = []ros.Param{
	{Name: "record_file", Default: "", ReadOnly: true,
		Description: "Add a flight recording to this file. Empty is off."},
	{Name: "record_max_megabytes", Default: int64(64), Min: recorder.MinSize >> 20, Max: 1024, ReadOnly: true,
		Description: "The most that the recording's two files hold together, in MiB."},
	{Name: "groot2_port", Default: int64(0), Max: math.MaxUint16 - 1, ReadOnly: true,
		Description: "Answer Groot2 on this port and the next; Groot2 expects 1667. 0 is off."},
	{Name: "groot2_host", Default: loopback, ReadOnly: true,
		Description: "The address that groot2_port is opened on."},
}

// addressParameter takes the type that it is given, since a bare port arrives as a number.
func addressParameter(params *ros.Params) ros.Param {
	p := ros.Param{Name: "monitor_address", Default: "", ReadOnly: true,
		Description: "Serve the web monitor here: HOST:PORT, or a PORT on loopback. Empty is off."}
	given, _ := params.Given(p.Name)
	if port, ok := given.Value.(int64); ok {
		p.Default = port
	}
	return p
}

// outputs are what a journal goes to. Any may be nil.
type outputs struct {
	page     *monitor.Server
	recorder *recorder.Recorder
	groot    *groot2.Server
}

func attach(e *executor.Executor) error {
	params, log := e.Node().Params(), e.Node().Log()
	if err := errors.Join(params.Declare(addressParameter(params)), params.Declare(parameters...)); err != nil {
		return err
	}
	address, file := fmt.Sprint(params.Get("monitor_address")), ros.ParamAs[string](params, "record_file")
	port := int(ros.ParamAs[int64](params, "groot2_port"))
	if address == "" && file == "" && port == 0 {
		return nil
	}

	var options journal.Options
	var mirror groot2.Mirror
	if address != "" {
		options.History = monitor.History
	}
	if port != 0 {
		options.Watch = mirror.Apply
		e.Observe(executor.Hooks{
			Loaded: mirror.Transitions.Loaded,
			Ticked: func(*executor.Tick) { mirror.Transitions.Ticked() },
			Turned: mirror.Transitions.Flush,
		})
	}
	j, out := journal.Start(options), new(outputs)
	e.Observe(newFeed(e, j).hooks())
	e.Observe(lossHooks(e.Node(), j, out))
	e.Observe(executor.Hooks{Close: func() {
		j.Close()
		if err := out.close(); err != nil {
			log.Warn(err.Error())
		}
	}})

	var err error
	if address != "" {
		if out.page, err = monitor.Listen(address, &monitor.Live{Journal: j}); err != nil {
			return fmt.Errorf("parameter monitor_address: %w", err)
		}
		log.Info("monitor: " + out.page.URL())
	}
	if port != 0 {
		host := cmp.Or(ros.ParamAs[string](params, "groot2_host"), loopback)
		if out.groot, err = groot2.Listen(host, port, &mirror); err != nil {
			return fmt.Errorf("parameter groot2_port: %w", err)
		}
		log.Info("Groot2 can connect to " + out.groot.Addr().String())
	}
	if file != "" {
		if out.recorder, err = recorder.Start(j, file, int(ros.ParamAs[int64](params, "record_max_megabytes"))<<20); err != nil {
			return fmt.Errorf("parameter record_file: %w", err)
		}
		log.Info("recording to " + file)
	}
	return nil
}

// close follows the journal's Close.
func (o *outputs) close() error {
	var errs [2]error
	if o.recorder != nil {
		errs[0] = o.recorder.Wait()
	}
	if o.page != nil {
		errs[1] = o.page.Close()
	}
	if o.groot != nil {
		o.groot.Close()
	}
	return errors.Join(errs[:]...)
}
