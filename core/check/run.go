package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// trial is one set of inputs for a function.
type trial struct {
	arguments []*tensor.Tensor
	// stored holds the first values of the variables that the program refers to by name.
	stored      map[string]*tensor.Tensor
	options     tpu.Options
	conventions map[*ir.Snapshot]tpu.Convention
	// extreme says that the inputs are far larger than a model would see, so that overflow and clipping prove nothing.
	extreme bool
	// excused are the ops whose prints and summaries are not compared.
	excused map[ir.ID]bool
	// good is the run of the last step that agreed.
	good *run
}

// run is what one step gave on one trial.
type run struct {
	snapshot *ir.Snapshot
	report   *tpu.Report
	outputs  []output
	byLabel  map[string]*tensor.Tensor
	// huge says that some output is so large that an intermediate value may overflow in another form of the program.
	huge bool
}

// output is a result, a variable, or something that was sent out, printed or written to a summary.
type output struct {
	label  string
	tensor *tensor.Tensor
	// optional says that another step need not give it.
	optional bool
}

// turnsFactor is how many times the turns of the step before a step may take, as a loop lowered to branches does.
const turnsFactor = 16

func (t *trial) sideOf(snapshot *ir.Snapshot) Side {
	options := t.options
	options.Memo = nil // A witness outlives the check.
	options.Convention = t.conventions[snapshot]
	options.Function = options.Convention.Function()
	if t.good != nil && t.good.report.Sequential {
		needed := t.good.report.Turns / interp.SmallTurnsPerIteration * turnsFactor
		options.MaxIterations = max(cmp.Or(options.MaxIterations, interp.DefaultMaxIterations), needed)
	}
	return Side{snapshot, options}
}

// run runs a step. If given, adjust changes the options for this once.
func (t *trial) run(ctx context.Context, snapshot *ir.Snapshot, adjust func(*tpu.Options)) (*run, error) {
	options := t.sideOf(snapshot).Options
	options.Memo, options.Untimed = t.options.Memo, true
	if adjust != nil {
		adjust(&options)
	}
	moved := options.Jitter.Moved
	if t.good != nil && t.good.report.Sequential {
		moved = options.Jitter.MovedResults // An op on vectors rounds inside, where jitter does not reach.
	}
	report, err := tpu.Run(ctx, snapshot, ir.Map(t.arguments, moved), options)
	if err != nil {
		return nil, err
	}
	return t.runOf(snapshot, report), nil
}

func (t *trial) runOf(snapshot *ir.Snapshot, report *tpu.Report) *run {
	r := &run{snapshot: snapshot, report: report, byLabel: map[string]*tensor.Tensor{}}
	for i, result := range report.Results {
		r.add(resultLabel(i), result)
	}
	for _, i := range slices.Sorted(maps.Keys(report.Variables)) {
		r.add(fmt.Sprint("variable ", i), report.Variables[i])
	}
	// An argument that is a tensor in another step has no contents to compare there.
	for _, i := range slices.Sorted(maps.Keys(report.MemRefs)) {
		left := report.MemRefs[i]
		r.keep(output{fmt.Sprintf("whether argument %d is freed", i), tensor.Bool(left == nil), true})
		if left != nil {
			r.keep(output{fmt.Sprint("argument ", i), left, true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(report.Named)) {
		if value := report.Named[name]; value != t.stored[name] {
			r.add(namedLabel(name), value)
		}
	}
	for i, sent := range report.Outfeed {
		r.add(fmt.Sprint("outfeed ", i), sent)
	}
	isExcused := func(record interp.Record) bool { return t.excused[record.Op] }
	r.addRecords(slices.DeleteFunc(slices.Clone(report.Records), isExcused))
	return r
}

func resultLabel(i int) string { return fmt.Sprint("result ", i) }

func namedLabel(name string) string { return fmt.Sprintf("variable %q", name) }

func (r *run) output(label string) *tensor.Tensor { return r.byLabel[label] }

func (r *run) add(label string, held *tensor.Tensor) {
	if held == nil {
		return
	}
	held = held.Content()
	if held.List != nil {
		for i, item := range held.List.Items {
			r.add(fmt.Sprintf("%s, item %d", label, i), item)
		}
		return
	}
	// Rounding changes the digits in a text, so its numbers are compared as well, while it has not become a constant.
	for i, value := range held.Formatted {
		r.keep(output{fmt.Sprintf("%s, value %d", label, i), value, true})
	}
	r.keep(output{label: label, tensor: held})
}

func (r *run) keep(o output) {
	r.outputs = append(r.outputs, o)
	r.byLabel[o.label] = o.tensor
	r.huge = r.huge || o.tensor.HasFloat(func(x float64) bool { return math.Abs(x) > 1e9 })
}

// addRecords numbers the records of each label. Replicas write them in no fixed order, so theirs go by their values.
func (r *run) addRecords(records []interp.Record) {
	if !r.report.Sequential {
		slices.SortStableFunc(records, byValue)
	}
	counts := map[string]int{}
	for _, record := range records {
		r.add(fmt.Sprint(record.Label, " ", counts[record.Label]), record.Tensor)
		counts[record.Label]++
	}
}

func byValue(a, b interp.Record) int {
	return cmp.Or(
		cmp.Compare(a.Label, b.Label),
		slices.Compare(a.Tensor.Floats(), b.Tensor.Floats()),
		slices.Compare(a.Tensor.Ints(), b.Tensor.Ints()),
		slices.Compare(a.Tensor.Strings, b.Tensor.Strings),
	)
}

func (r *run) hasNaN() bool {
	return slices.ContainsFunc(r.outputs, func(o output) bool { return hasNaN(o.tensor) })
}

func hasNaN(t *tensor.Tensor) bool { return t.HasFloat(math.IsNaN) }

func isAllNaN(t *tensor.Tensor) bool {
	if t == nil {
		return true
	}
	return t.Elem.IsFloat() && t.HasNumbers() && !t.HasFloat(func(x float64) bool { return !math.IsNaN(x) })
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func hasFinite(t *tensor.Tensor) bool {
	return !t.Elem.IsFloat() && t.Stored() > 0 || t.HasFloat(isFinite)
}
