package project

import "github.com/passlens/passlens/core/read"

// Unchain finds the module for a plan and a view of version 1, which took the passes of several logs, or unrelated
// programs, for the steps of one run. It counts their steps from the start of that module.
func Unchain(contents *read.Contents, plan Plan, view View) (Plan, View) {
	if plan.Module != "" || len(contents.Modules) < 2 {
		return plan, view
	}
	step := view.Step
	if plan.HandOver {
		step = plan.From
	}
	place, found := placeInChain(contents, step)
	if !found {
		return plan, view
	}
	plan.Module = place.Module
	if plan.HandOver {
		plan.From = place.Step
	} else {
		view = View{Step: place.Step}
	}
	return plan, view
}

func placeInChain(contents *read.Contents, step int) (_ read.Place, found bool) {
	if 0 <= step && step < len(contents.Programs) {
		return contents.Programs[step], true
	}
	for _, module := range contents.Modules {
		if module.Run == nil {
			break
		}
		passes := module.Run.Len() - 1
		if step <= passes {
			return read.Place{Module: module.Name, Step: step}, true
		}
		step -= passes
	}
	return read.Place{}, false
}
