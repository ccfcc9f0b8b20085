package tensor

import (
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// identity is a hash that only tensors with the same contents share. It holds for one tensor, and not for its copies,
// which may have another shape or be changed.
type identity struct {
	of   *Tensor
	hash uint64
}

// IsPlain reports whether t is numbers or nothing at all, and so refers to no other tensor.
func (t *Tensor) IsPlain() bool {
	return t.storage != text && t.Variable == nil && t.List == nil && t.Parts == nil && t.Formatted == nil
}

// Size counts the bytes of the numbers of t.
func (t *Tensor) Size() int { return len(t.bytes) }

// IsCheap reports whether the last step in making t was as fast as a copy, so that it hardly pays to keep it.
func (t *Tensor) IsCheap() bool { return t.isCheap }

// Identity returns a hash that a plain tensor only shares with those that have the same bytes.
func (t *Tensor) Identity() uint64 {
	if t.identity.of != t {
		t.SetIdentity(xxhash.Sum64(t.bytes))
	}
	return t.identity.hash
}

// SetIdentity spares Identity the reading of all elements, by a hash of how they came about.
func (t *Tensor) SetIdentity(hash uint64) { t.identity = identity{t, hash} }

// Overlaps reports whether two tensors share some numbers.
func (t *Tensor) Overlaps(other *Tensor) bool {
	start := func(x *Tensor) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(x.bytes))) }
	return start(t) < start(other)+uintptr(other.Size()) && start(other) < start(t)+uintptr(t.Size())
}

// Lasting returns t, or a copy if a Recycler may take its buffer back.
func (t *Tensor) Lasting() *Tensor {
	if t.loan == nil {
		return t
	}
	lasting := t.Clone()
	if t.identity.of == t {
		lasting.SetIdentity(t.identity.hash)
	}
	return lasting
}
