package ui

import "github.com/passlens/passlens/web/protocol"

// nextChange selects the changed op after (by 1) or before (by -1) the selection, once the step's changes are known.
func (a *App) nextChange(by int) { a.changeSought = by }

func (a *App) syncNextChange() {
	by := a.changeSought
	if by == 0 {
		return
	}
	if a.tab != graphTab {
		changed := fetch(a, protocol.ListChanged, a.view.At)
		if !changed.fresh {
			return
		}
		a.changeSought = 0
		if len(changed.value) > 0 {
			a.showOp(neighbor(changed.value, a.view.Op, by))
		}
		return
	}
	if a.graph.waiting {
		return
	}
	a.changeSought = 0
	if a.graph.picture == nil {
		return
	}
	changes := a.graph.picture.Changes()
	if len(changes) > 0 {
		a.showBox(neighbor(changes, a.selectedBox(), by))
	}
}
