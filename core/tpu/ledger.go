package tpu

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// ledger keeps the time of the devices, and writes the report.
type ledger struct {
	report *Report
	cores  map[int]*Device
	// isBlank says that nothing is booked.
	isBlank bool
	// flops are those of the matrix units, and the bytes those that ops on the cores made.
	flops, plainBytes, paddedBytes float64
}

func newLedger(chip *Chip) *ledger {
	report := &Report{
		Chip: cmp.Or(chip, DefaultChip), Devices: []*Device{{Name: "host", ID: -1}},
		MemRefs: map[int]*tensor.Tensor{},
		Costs:   map[ir.ID]*OpCost{}, Values: map[ir.ID][]Summary{}, Rescales: map[ir.ID][]tensor.Rescale{},
	}
	return &ledger{report: report, cores: map[int]*Device{}}
}

// note adds a caveat, once.
func (l *ledger) note(caveat string) {
	if !slices.Contains(l.report.Caveats, caveat) {
		l.report.Caveats = append(l.report.Caveats, caveat)
	}
}

// coresOf returns the cores of one replica.
func (l *ledger) coresOf(c *cluster, replica int) []*Device {
	cores := make([]*Device, c.cores)
	for logical := range cores {
		cores[logical] = l.coreOf(c, replica, logical)
	}
	return cores
}

func (l *ledger) coreOf(c *cluster, replica, logical int) *Device {
	id := c.id(replica, logical)
	if l.cores[id] == nil {
		core := &Device{Name: fmt.Sprint("core ", id), ID: id, Replica: replica, Logical: logical}
		core.index = len(l.report.Devices)
		l.cores[id], l.report.Devices = core, append(l.report.Devices, core)
	}
	return l.cores[id]
}

func (t thread) devices() []*Device {
	switch {
	case !t.onCore:
		return t.report.Devices[:1]
	case t.partition != unknown:
		return []*Device{t.coreOf(t.cluster, max(t.replica, 0), t.partition)}
	}
	return t.coresOf(t.cluster, max(t.replica, 0))
}

// sharing counts the cores among which the thread's work and tensors are divided.
func (t thread) sharing() int {
	if t.partition != unknown {
		return t.sharers
	}
	return t.cluster.cores
}

// book has devices do something together as soon as all are free, from a time on. It returns when that ends.
func (l *ledger) book(devices []*Device, from float64, e Event) float64 {
	if l.isBlank {
		return from
	}
	e.Start = from
	for _, d := range devices {
		e.Start = max(e.Start, d.freeAt)
	}
	cost := l.report.Costs[e.Op]
	if cost == nil {
		cost = &OpCost{byDevice: map[int]float64{}}
		l.report.Costs[e.Op] = cost
	}
	for _, d := range devices {
		e.Device, d.freeAt = d.index, e.Start+e.Duration
		cost.byDevice[d.index] += e.Duration
		cost.Microseconds = max(cost.Microseconds, cost.byDevice[d.index])
		if len(l.report.Events) < MaxEvents {
			l.report.Events = append(l.report.Events, e)
		} else {
			l.report.DroppedEvents++
		}
	}
	cost.Bytes, cost.Matmul = max(cost.Bytes, e.Bytes), cmp.Or(e.Matmul, cost.Matmul)
	l.report.Microseconds = max(l.report.Microseconds, e.Start+e.Duration)
	return e.Start + e.Duration
}

// shared returns the event of each of some cores that share work. It counts so many of their shares toward the totals.
func (l *ledger) shared(w work, cores int, shares float64) Event {
	bytes, part := totalBytes(w.results, paddedBytes), shares/float64(cores)
	l.flops += part * w.flops()
	l.plainBytes += part * float64(totalBytes(w.results, plainBytes))
	l.paddedBytes += part * float64(bytes)
	duration := l.report.Chip.coreTime(w, cores)
	return Event{Kind: Compute, Duration: duration, Bytes: bytes, Matmul: w.largestMatmul(), Sharers: cores}
}

func (t thread) occupy(devices []*Device, op *ir.Op, e Event) {
	e.Op, e.Name = t.code.Blame(op).ID(), op.Name()
	t.now = t.book(devices, t.now, e)
}

// spend charges a kernel's work to the devices on which the thread runs.
func (t thread) spend(op *ir.Op, inputs, results []*tensor.Tensor) {
	w, costs := workOf(op, inputs, results)
	if !costs {
		return
	}
	devices := t.devices()
	if !t.onCore {
		t.occupy(devices, op, Event{Kind: Compute, Duration: hostTime(w), Bytes: totalBytes(w.results, plainBytes)})
		return
	}
	if t.isXLA && t.sharing() > 1 {
		t.note(unpartitionedCaveat)
	}
	t.occupy(devices, op, t.shared(w, t.sharing(), float64(len(devices))))
	t.memory.touch(devices, t.sharing(), flat(inputs...), flat(results...))
}

// collectiveAmong completes the event of a collective of so many members, of which it has the kind and the bytes.
func (l *ledger) collectiveAmong(members int, e Event) Event {
	chip := l.report.Chip
	if chip.LinksAssumed && members > 1 {
		l.note("the links of TPU " + chip.Name + " are not confirmed, so the times of collectives are assumed")
	}
	e.Kind, e.Duration = Collective, chip.CollectiveTime(e.Exchange, e.Bytes, members)
	return e
}

// spendTogether charges a collective to the cores of its members.
func (t thread) spendTogether(op *ir.Op, devices []*Device, members int, e Event) {
	e.Group = ir.Map(devices, func(d *Device) int { return d.index })
	t.occupy(devices, op, t.collectiveAmong(members, e))
}

// close works out the totals, and returns the report.
func (l *ledger) close(root *ir.Op) *Report {
	r := l.report
	count := 0
	for _, entry := range root.Attr("tf.devices").Entries() {
		count += strings.Count(entry.Name, "TPU:")
	}
	for _, core := range r.Devices[1:] {
		count = max(count, core.ID+1)
	}
	if r.Mesh[0]*r.Mesh[1]*r.Mesh[2]*r.Mesh[3] == 0 {
		r.Mesh = assumedMesh(count, r.Chip.devices())
	}
	for _, core := range r.Devices[1:] {
		core.Coordinates, r.PeakBytes = coordinates(r.Mesh, core.ID), max(r.PeakBytes, core.PeakBytes)
	}
	if l.paddedBytes > 0 {
		r.PaddingWaste = 1 - l.plainBytes/l.paddedBytes
		r.MXUUse = l.flops / (r.Microseconds * r.Chip.coreFlops() * float64(len(l.cores)))
	}
	return r
}

// assumedMesh is the squarest one for so many cores. The topology is no longer in the IR once the program is compiled.
func assumedMesh(cores, perChip int) [4]int {
	mesh := [4]int{1, 1, 1, perChip}
	for axis := 0; mesh[0]*mesh[1]*perChip < cores; axis = 1 - axis {
		mesh[axis] *= 2
	}
	return mesh
}

// meshOrder lists the axes of a mesh from the one that varies fastest in a core's ID.
var meshOrder = []int{3, 0, 1, 2}

func coreID(mesh [4]int, at []int64) (id int) {
	for _, axis := range slices.Backward(meshOrder) {
		if id *= mesh[axis]; axis < len(at) {
			id += int(at[axis])
		}
	}
	return id
}

func coordinates(mesh [4]int, id int) (at [4]int) {
	for _, axis := range meshOrder {
		at[axis], id = id%mesh[axis], id/mesh[axis]
	}
	return at
}
