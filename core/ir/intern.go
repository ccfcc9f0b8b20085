package ir

import (
	"hash/maphash"
	"math/bits"
	"sync"
	"weak"
)

// internTable finds the one copy of a value, but does not keep it alive: what a document has interned goes with it.
// Nobody can tell, since a value that is made again is not compared with one that nobody holds.
type internTable[T any] struct {
	lock sync.Mutex
	// slots are probed in order from a hash. Their number is a power of two, and at most half are taken.
	slots []internSlot[T]
	taken int
}

type internSlot[T any] struct {
	hash  uint64 // 0 if the slot is free
	value weak.Pointer[T]
}

const fewestSlots = 1 << 12

// intern returns the value of a hash that is the wanted one. If there is none, it builds it.
func (t *internTable[T]) intern(hash uint64, isWanted func(*T) bool, build func() *T) *T {
	hash |= 1 << 63
	t.lock.Lock()
	defer t.lock.Unlock()
	if 2*t.taken >= len(t.slots) {
		t.sweep()
	}
	mask := uint64(len(t.slots) - 1)
	for at := hash & mask; t.slots[at].hash != 0; at = (at + 1) & mask {
		slot := &t.slots[at]
		if slot.hash != hash {
			continue
		}
		if value := slot.value.Value(); value != nil && isWanted(value) {
			return value
		}
	}
	value := build()
	t.put(internSlot[T]{hash, weak.Make(value)})
	return value
}

// put takes a free slot, or that of a value of the same hash which is gone.
func (t *internTable[T]) put(entry internSlot[T]) {
	mask := uint64(len(t.slots) - 1)
	for at := entry.hash & mask; ; at = (at + 1) & mask {
		slot := &t.slots[at]
		if slot.hash == 0 {
			t.taken++
		} else if slot.hash != entry.hash || slot.value.Value() != nil {
			continue
		}
		*slot = entry
		return
	}
}

// sweep forgets the values that are gone, and sizes the table for those that are left.
func (t *internTable[T]) sweep() {
	living := t.slots[:0]
	for _, slot := range t.slots {
		if slot.value.Value() != nil {
			living = append(living, slot)
		}
	}
	size := max(fewestSlots, 1<<bits.Len(uint(3*len(living))))
	t.slots, t.taken = make([]internSlot[T], size), 0
	for _, slot := range living {
		t.put(slot)
	}
}

var hashSeed = maphash.MakeSeed()

// mix folds a number into a hash.
func mix(hash, number uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(hash^number, odd)
	return high ^ low
}
