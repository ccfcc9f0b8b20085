package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// buffer is a set of tensors that may share memory, by the decisions so far.
type buffer struct {
	values []*ir.Value
	// reads need the contents, and writes overwrite them in place. No two of them are in conflict.
	reads, writes []ir.Use
	// readOnly is a value that must not be overwritten, or nil.
	readOnly *ir.Value
	// racing is a write that all turns of a parallel loop would make into the same memory. Its op may be nil.
	racing ir.Use
	// shelved counts the first reads, which have been put on shelves.
	shelved int
}

func (a *analysis) bufferOf(v *ir.Value) *buffer {
	if known := a.buffers[v]; known != nil {
		return known
	}
	b := &buffer{values: ir.Values(v)}
	if a.whyReadOnly(v) != "" {
		b.readOnly = v
	}
	for _, use := range slices.Backward(v.Uses()) {
		if a.needsContents(use) {
			b.reads = append(b.reads, use)
		}
	}
	a.buffers[v] = b
	return b
}

// buffersAt returns those that become one if an operand stays in place. The operand's own is the first.
func (a *analysis) buffersAt(use ir.Use) []*buffer {
	var all ir.Set[*buffer]
	all.Add(a.bufferOf(use.Value()))
	for _, each := range a.aliasesOf(use) {
		all.Add(a.bufferOf(each.value))
	}
	return all.Items()
}

// keepInPlace decides that an op uses the buffer of its operand itself.
func (a *analysis) keepInPlace(use ir.Use) {
	a.inPlace[use] = true
	joined := a.join(a.buffersAt(use)...)
	if a.accessOf(use)&writes == 0 {
		return
	}
	joined.writes = append(joined.writes, use)
	end := a.spans[use.Op].end
	a.writesEnding[end] = append(a.writesEnding[end], use)
	if a.races(use) {
		joined.racing = use
	}
}

// join makes one of some buffers.
func (a *analysis) join(all ...*buffer) *buffer {
	largest := slices.MaxFunc(all, func(x, y *buffer) int { return x.size() - y.size() })
	for _, other := range all {
		if other != largest {
			a.merge(largest, other)
		}
	}
	return largest
}

func (b *buffer) size() int { return len(b.values) + len(b.reads) }

func (a *analysis) merge(into, other *buffer) {
	for _, v := range other.values {
		a.buffers[v] = into
	}
	into.values = append(into.values, other.values...)
	into.reads = append(into.reads, other.reads...)
	into.writes = append(into.writes, other.writes...)
	if other.readOnly != nil {
		into.readOnly = other.readOnly
	}
	if other.racing.Op != nil {
		into.racing = other.racing
	}
}

// representative returns one value for all that are known to be exactly the same buffer.
func (a *analysis) representative(v *ir.Value) *ir.Value {
	if a.sameAs[v] == nil {
		return v
	}
	a.sameAs[v] = a.representative(a.sameAs[v])
	return a.sameAs[v]
}

func (a *analysis) areSame(x, y *ir.Value) bool { return a.representative(x) == a.representative(y) }

// findSame notes the operand, if there is one, whose very buffer a result is.
func (a *analysis) findSame(result *ir.Value) {
	sources := a.sourcesOf(result)
	isWhole := func(source alias) bool { return source.whole && a.inPlace[source.use] }
	at := slices.IndexFunc(sources, func(source alias) bool { return isWhole(source) && source.sure })
	differs := func(source alias) bool {
		return !isWhole(source) || !a.areSame(source.use.Value(), sources[0].use.Value())
	}
	if at < 0 && len(sources) > 0 && !slices.ContainsFunc(sources, differs) {
		at = 0
	}
	if at >= 0 && !a.areSame(result, sources[at].use.Value()) {
		a.sameAs[a.representative(result)] = sources[at].use.Value()
	}
}
