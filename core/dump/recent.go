package dump

import "container/list"

// recent keeps the values that were last used, as many as fit in its room.
type recent[Key comparable, Value any] struct {
	// least is the number that it keeps whatever their size.
	room, least int
	used        int
	order       list.List // of *kept, the newest first
	entries     map[Key]*list.Element
}

type kept[Key comparable, Value any] struct {
	key   Key
	value Value
	size  int
}

func (r *recent[Key, Value]) Get(key Key) (value Value, known bool) {
	element := r.entries[key]
	if element == nil {
		return value, false
	}
	r.order.MoveToFront(element)
	return element.Value.(*kept[Key, Value]).value, true
}

// Put makes room for a value by dropping the oldest.
func (r *recent[Key, Value]) Put(key Key, value Value, size int) {
	const overhead = 128
	if r.entries == nil {
		r.entries = map[Key]*list.Element{}
	}
	if former := r.entries[key]; former != nil {
		r.drop(former)
	}
	r.entries[key] = r.order.PushFront(&kept[Key, Value]{key, value, size + overhead})
	r.used += size + overhead
	for r.used > r.room && r.order.Len() > r.least {
		r.drop(r.order.Back())
	}
}

func (r *recent[Key, Value]) drop(element *list.Element) {
	gone := r.order.Remove(element).(*kept[Key, Value])
	delete(r.entries, gone.key)
	r.used -= gone.size
}
