package tensor

import (
	"slices"
	"sync"

	"github.com/passlens/passlens/core/ir"
)

// Recycler lends the buffers of large tensors, and takes each back when the last claim on it is dropped. A buffer
// starts with the claim of its maker. One on which a claim is never dropped is left to the collector, so to forget is
// always safe.
//
// A recycler serves one run at a time. The nil Recycler lends nothing.
type Recycler struct {
	free      [][]byte
	freeBytes int
	// made are the loans since the last call of Begin.
	made []*loan
}

// loan is shared by all tensors that have their elements in its buffer.
type loan struct {
	from   *Recycler
	buffer []byte
	claims int
}

const (
	// leastLent is the size in bytes below which the allocator does as well.
	leastLent = 8 << 10
	// mostMade bounds the buffers that one computation keeps from the collector.
	mostMade               = 16
	mostFree, mostFreeSize = 32, 256 << 20
)

var recyclers = sync.Pool{New: func() any { return new(Recycler) }}

// OpenRecycler returns a recycler, which may have the buffers of an earlier run.
func OpenRecycler() *Recycler { return recyclers.Get().(*Recycler) }

// Close ends the use of a recycler. The tensors that still have claims stay as they are.
func (r *Recycler) Close() {
	r.Begin()
	recyclers.Put(r)
}

// Begin starts a computation. The makers of earlier tensors keep their claims.
func (r *Recycler) Begin() {
	if r != nil {
		clear(r.made)
		r.made = r.made[:0]
	}
}

// End drops the maker's claim on all that was made since Begin.
func (r *Recycler) End() {
	if r == nil {
		return
	}
	for _, l := range r.made {
		l.drop()
	}
	r.Begin()
}

// Claim keeps the elements of t as they are, until a matching Drop.
func (r *Recycler) Claim(t *Tensor) {
	if t.loan != nil && t.loan.from == r {
		t.loan.claims++
	}
}

// Drop gives up a claim.
func (r *Recycler) Drop(t *Tensor) {
	if t.loan != nil && t.loan.from == r {
		t.loan.drop()
	}
}

func (l *loan) drop() {
	l.claims--
	if r := l.from; l.claims == 0 && len(l.buffer) <= mostFreeSize {
		r.free = append(r.free, l.buffer)
		r.freeBytes += len(l.buffer)
		for len(r.free) > mostFree || r.freeBytes > mostFreeSize {
			r.remove(0)
		}
	}
}

func (r *Recycler) remove(i int) []byte {
	buffer := r.free[i]
	r.free = slices.Delete(r.free, i, i+1)
	r.freeBytes -= len(buffer)
	return buffer
}

// lend gives t a buffer, and reports whether that was used before. It picks the smallest that fits, and of those the
// one that is likeliest to be in the cache.
func (r *Recycler) lend(t *Tensor, size int) (isUsed bool) {
	const mostWaste = 4
	best, bestSize := -1, mostWaste*size
	for i, buffer := range r.free {
		if size <= len(buffer) && len(buffer) <= bestSize {
			best, bestSize = i, len(buffer)
		}
	}
	t.loan = &loan{from: r, claims: 1}
	if best >= 0 {
		t.loan.buffer = r.remove(best)
	} else {
		t.loan.buffer = allocate(int64(size))
	}
	t.bytes = t.loan.buffer[:size:size]
	r.made = append(r.made, t.loan)
	return best >= 0
}

// Zeros makes a tensor within the budget.
func (m *Math) Zeros(elem *ir.Type, shape ...int64) *Tensor {
	t, isUsed := m.newTensor(elem, shape)
	if isUsed {
		clear(t.bytes)
	}
	return t
}

// blank is Zeros for a caller that writes every element.
func (m *Math) blank(elem *ir.Type, shape ...int64) *Tensor {
	t, _ := m.newTensor(elem, shape)
	return t
}

func (m *Math) newTensor(elem *ir.Type, shape []int64) (t *Tensor, isUsed bool) {
	kept := storageOf(elem)
	if kept == nothing {
		noKernel(elem)
	}
	m.Reserve(shape...)
	size := ir.Product(shape) * kept.size()
	if m.Recycler == nil || kept == text || size < leastLent || len(m.Recycler.made) == mostMade {
		return Zeros(elem, shape...), false
	}
	t = &Tensor{Elem: elem, Shape: shape, storage: kept}
	return t, m.Recycler.lend(t, int(size))
}
