package project

import "github.com/passlens/passlens/core/read"

// Unchain finds the module for a plan and a view of version 1, which took the passes of several logs for those of one
// run, and counts their steps from the start of that module.
func Unchain(contents *read.Contents, plan Plan, view View) (Plan, View) {
	if plan.Module != "" || len(contents.Modules) < 2 {
		return plan, view
	}
	step := view.Step
	if plan.HandOver {
		step = plan.From
	}
	earlier := 0
	for _, module := range contents.Modules {
		if module.Run == nil {
			break
		}
		passes := module.Run.Len() - 1
		if step > earlier+passes {
			earlier += passes
			continue
		}
		plan.Module = module.Name
		if plan.HandOver {
			plan.From -= earlier
		} else {
			view = View{Step: step - earlier}
		}
		break
	}
	return plan, view
}
