package engine

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/protocol/chipdata"
)

func (e *Engine) hardware(selected protocol.ID) (chipdata.Hardware, error) {
	report := e.lastRun.report
	if report == nil {
		return chipdata.Hardware{}, errors.New("nothing has run")
	}
	hardware := chipdata.Hardware{MXUSide: report.Chip.MXUSide, Mesh: report.Mesh,
		Cores: ir.Map(report.Devices[1:], func(d *tpu.Device) chipdata.Core {
			return chipdata.Core{ID: d.ID, Replica: d.Replica, Logical: d.Logical, At: d.Coordinates}
		})}
	if event := mainEvent(report, ir.ID(selected), func(e *tpu.Event) float64 { return e.Matmul.Flops() }); event != nil {
		m := event.Matmul
		hardware.Matmul = &chipdata.Matmul{Name: event.Name, Selected: event.Op == ir.ID(selected),
			Batch: m.Batch, M: m.M, K: m.K, N: m.N, Cores: int64(max(event.Sharers, 1))}
	}
	if event := mainEvent(report, ir.ID(selected), exchangedBytes); event != nil {
		hardware.Collective = collectiveOf(report, event)
		hardware.Collective.Selected = event.Op == ir.ID(selected)
	}
	return hardware, nil
}

// exchangedBytes is 0 for an event that is no collective with a known course.
func exchangedBytes(event *tpu.Event) float64 {
	if len(event.Group) < 2 || event.Exchange == tpu.Permute && event.Pairs == nil {
		return 0
	}
	return float64(event.Bytes)
}

// mainEvent returns, of the cores' events that have a size, the selected op's or else the largest; or nil.
func mainEvent(report *tpu.Report, selected ir.ID, size func(*tpu.Event) float64) (main *tpu.Event) {
	for i := range report.Events {
		switch event := &report.Events[i]; {
		case event.Device == 0 || size(event) == 0:
		case event.Op == selected:
			return event
		case main == nil || size(event) > size(main):
			main = event
		}
	}
	return main
}

// collectiveOf gathers the groups in which an event's op ran.
func collectiveOf(report *tpu.Report, of *tpu.Event) *chipdata.Collective {
	collective := &chipdata.Collective{Name: of.Name, Kind: string(of.Exchange)}
	grouped := make([]bool, len(report.Devices))
	isGrouped := func(device int) bool { return grouped[device] }
	for _, event := range report.Events {
		if event.Op != of.Op || event.Exchange != of.Exchange || exchangedBytes(&event) == 0 {
			continue
		}
		if slices.ContainsFunc(event.Group, isGrouped) {
			continue
		}
		cores := ir.Map(event.Group, func(device int) int {
			grouped[device] = true
			return device - 1 // the host is no core
		})
		collective.Groups = append(collective.Groups, cores)
		for _, pair := range event.Pairs {
			collective.Pairs = append(collective.Pairs, [2]int{cores[pair[0]], cores[pair[1]]})
		}
	}
	return collective
}
