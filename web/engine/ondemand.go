//go:build !lean

package engine

import (
	"fmt"

	"github.com/passlens/passlens/web/protocol"
)

// onDemand answers the requests that the first download leaves to the whole engine, with all the code that only they
// need.
func onDemand() []handler {
	return []handler{
		handle(protocol.CheckStep, (*Engine).checkStep),
		handle(protocol.CheckSteps, (*Engine).checkSteps),
		handle(protocol.Grade, (*Engine).grade),
		handle(protocol.PlanCalibration, (*Engine).planCalibration),
		handle(protocol.ReadLesson, (*Engine).readLesson),
		handle(protocol.Reduce, (*Engine).reduce),
	}
}

func unknown(method string) error { return fmt.Errorf("unknown request %q", method) }
