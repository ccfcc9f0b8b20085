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
			Batch: m.Batch, M: m.M, K: m.K, N: m.N, Cores: sharers(report, event)}
	}
	if event := mainEvent(report, ir.ID(selected), reducedBytes); event != nil {
		hardware.AllReduce = &chipdata.AllReduce{Name: event.Name, Selected: event.Op == ir.ID(selected), Groups: groupsOf(report, event.Op)}
	}
	return hardware, nil
}

// sharers counts the cores of one replica that do an event's work together.
func sharers(report *tpu.Report, shared *tpu.Event) int64 {
	var cores ir.Set[int]
	replica := report.Devices[shared.Device].Replica
	for _, event := range report.Events {
		isSame := event.Op == shared.Op && event.Start == shared.Start && event.Matmul == shared.Matmul
		if isSame && event.Device != 0 && report.Devices[event.Device].Replica == replica {
			cores.Add(event.Device)
		}
	}
	return int64(cores.Len())
}

func reducedBytes(event *tpu.Event) float64 {
	if len(event.Group) < 2 || event.Name == "tf.AllToAll" || event.Name == "tf.CollectivePermute" {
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

func groupsOf(report *tpu.Report, op ir.ID) (groups [][]int) {
	grouped := make([]bool, len(report.Devices))
	for _, event := range report.Events {
		if event.Op != op || reducedBytes(&event) == 0 || slices.ContainsFunc(event.Group, func(device int) bool { return grouped[device] }) {
			continue
		}
		groups = append(groups, ir.Map(event.Group, func(device int) int {
			grouped[device] = true
			return device - 1 // the host is no core
		}))
	}
	return groups
}
