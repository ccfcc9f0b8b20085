package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
)

const (
	// noiseSamples is how often both steps are run with jitter before a difference counts, and noiseFactor how many times
	// the furthest move of an element it must exceed.
	noiseSamples = 6
	noiseFactor  = 8
	// underflowFloor is the most that is lost where a factor underflows, as in exp(a) × exp(b) but not in exp(a + b).
	underflowFloor = 1e-6
)

// difference is an output that two runs do not agree on.
type difference struct {
	label, detail string
	// at is the element that differs most.
	at int64
	// sure says that rounding cannot explain it.
	sure bool
}

// comparison holds two runs against each other, each element on its own scale.
type comparison struct {
	trial     *trial
	want, got *run
	// slack is how far each output may move because it is quantized.
	slack map[string]float64
	// noise is how far rounding alone has moved each element of each output, and unstable holds the outputs whose shape
	// it has changed.
	noise    map[string][]float64
	unstable map[string]bool
}

// judge returns the first output in which a run differs from the good one by more than rounding explains, or nil.
func (t *trial) judge(ctx context.Context, got *run, slack map[string]float64) (*difference, error) {
	if t.extreme && (slack != nil || tpu.IsQuantized(t.good.snapshot)) {
		return nil, nil
	}
	c := &comparison{t, t.good, got, slack, map[string][]float64{}, map[string]bool{}}
	found := c.firstDifference()
	for sample := uint64(1); sample <= noiseSamples && found != nil && !found.sure; sample++ {
		// Only the good step may excuse a difference by its narrow types: a pass that lowers precision changes the numbers.
		if err := c.sample(ctx, c.want, tensor.Jitter{Seed: sample, Narrow: true}); err != nil {
			return nil, err
		}
		if err := c.sample(ctx, c.got, tensor.Jitter{Seed: sample + noiseSamples}); err != nil {
			return nil, err
		}
		found = c.firstDifference()
	}
	if found != nil && slack != nil && c.agreeUnrounded(ctx) {
		return nil, nil
	}
	return found, nil
}

// sample runs a step again with jitter, and adds what moved to the noise.
func (c *comparison) sample(ctx context.Context, plain *run, jitter tensor.Jitter) error {
	moved, err := c.trial.run(ctx, plain.snapshot, func(options *tpu.Options) { options.Jitter = jitter })
	if errors.As(err, new(*ir.Error)) {
		return nil // The sample only tells nothing.
	}
	if err != nil {
		return err
	}
	for _, o := range plain.outputs {
		other := moved.output(o.label)
		if other == nil || !slices.Equal(other.Shape, o.tensor.Shape) {
			c.unstable[o.label] = true
			continue
		}
		if int64(len(c.noise[o.label])) != o.tensor.Stored() {
			c.noise[o.label] = make([]float64, o.tensor.Stored())
		}
		noise := c.noise[o.label]
		for i := range noise {
			noise[i] = max(noise[i], gap(o.tensor, other, i))
		}
	}
	return nil
}

func (c *comparison) firstDifference() *difference {
	for _, o := range slices.Concat(c.want.outputs, c.got.outputs) {
		if o.optional && (c.want.output(o.label) == nil || c.got.output(o.label) == nil) {
			continue
		}
		if found := c.differenceIn(o.label); found != nil {
			return found
		}
	}
	return nil
}

// outputOf returns an output of a run. A named variable that the run left alone has its first value.
func (c *comparison) outputOf(r *run, label string) *tensor.Tensor {
	if found := r.output(label); found != nil {
		return found
	}
	for name, value := range c.trial.stored {
		if namedLabel(name) == label {
			return value
		}
	}
	return nil
}

func (c *comparison) differenceIn(label string) *difference {
	a, b := c.outputOf(c.want, label), c.outputOf(c.got, label)
	switch {
	case a == b || c.unstable[label]:
		return nil
	case a == nil:
		return &difference{label: label, detail: "the step before did not give it"}
	case b == nil:
		return &difference{label: label, detail: "it is not given any more"}
	case a.Elem != b.Elem || !slices.Equal(a.Shape, b.Shape):
		return &difference{label: label, detail: fmt.Sprintf("%s became %s", a.Type(), b.Type()), sure: a.Elem != b.Elem}
	}
	worst, widest := -1, 0.0
	for i := range int(a.Stored()) {
		if apart := gap(a, b, i); apart > widest && !c.forgives(label, a, b, i) {
			worst, widest = i, apart
		}
	}
	if worst < 0 {
		return nil
	}
	at := int64(worst)
	detail := literal.ElementText(a, at) + " became " + literal.ElementText(b, at)
	if len(a.Shape) > 0 {
		detail += fmt.Sprint(" at ", tensor.Unravel(at, a.Shape))
	}
	return &difference{label: label, detail: detail, at: at}
}

// gap is how far two elements are apart. For anything but two finite floats, it is 0 or infinite.
func gap(a, b *tensor.Tensor, i int) float64 {
	at := int64(i)
	if !a.Elem.IsFloat() {
		if tensor.Relate(a, at, b, at) == tensor.Equal {
			return 0
		}
		return math.Inf(1)
	}
	x, y := a.At(at), b.At(at)
	switch {
	case isFinite(x) && isFinite(y):
		return math.Abs(x - y)
	case cmp.Compare(x, y) == 0:
		return 0
	}
	return math.Inf(1)
}

// forgives reports whether rounding explains why two elements are not equal.
func (c *comparison) forgives(label string, a, b *tensor.Tensor, i int) bool {
	allowed := 0.0
	if noise := c.noise[label]; i < len(noise) {
		allowed = noiseFactor * noise[i]
	}
	if math.IsInf(allowed, 1) {
		return true
	}
	if !a.Elem.IsFloat() {
		return false
	}
	x, y := a.At(int64(i)), b.At(int64(i))
	if !isFinite(x) || !isFinite(y) {
		return c.trial.extreme && (!isFinite(x) || c.want.huge)
	}
	share, floor := tolerance(a.Elem)
	if c.trial.extreme {
		floor = max(floor, underflowFloor)
	}
	allowed += share*max(math.Abs(x), math.Abs(y)) + floor + c.slack[label]
	return math.Abs(x-y) <= allowed
}

// tolerance returns the share of its size by which a float may always move, and the size below which it counts as zero.
func tolerance(elem *ir.Type) (share, floor float64) {
	switch {
	case elem.Width() >= 32:
		return 1e-5, 1e-30
	case elem == ir.F16:
		return 4e-3, 1e-7
	}
	return 2e-2, 1e-30
}
