package engine

import "slices"

// recent remembers the values of the last few keys.
type recent[Key comparable, Value any] struct {
	keys   []Key
	values []Value
}

func (r *recent[Key, Value]) get(key Key, derive func() Value) Value {
	const capacity = 4
	for i, known := range r.keys {
		if known == key {
			value := r.values[i]
			r.keys = slices.Insert(slices.Delete(r.keys, i, i+1), 0, key)
			r.values = slices.Insert(slices.Delete(r.values, i, i+1), 0, value)
			return value
		}
	}
	value := derive()
	kept := min(len(r.keys), capacity-1)
	r.keys, r.values = append([]Key{key}, r.keys[:kept]...), append([]Value{value}, r.values[:kept]...)
	return value
}

// keep forgets all but the latest.
func (r *recent[Key, Value]) keep(count int) {
	count = min(count, len(r.keys))
	r.keys, r.values = slices.Delete(r.keys, count, len(r.keys)), slices.Delete(r.values, count, len(r.values))
}
