package ir

import "slices"

// Set keeps its items in the order in which they were first added, so that results never depend on map order.
// The zero Set is empty.
type Set[T comparable] struct {
	items []T
	index map[T]int
}

// Add adds item and reports whether it is new.
func (s *Set[T]) Add(item T) bool {
	if s.Has(item) {
		return false
	}
	if s.index == nil {
		s.index = map[T]int{}
	}
	s.index[item] = len(s.items)
	s.items = append(s.items, item)
	return true
}

// AddAll adds each item.
func (s *Set[T]) AddAll(items ...T) {
	for _, item := range items {
		s.Add(item)
	}
}

// Has reports whether item is there.
func (s *Set[T]) Has(item T) bool { return s.Index(item) >= 0 }

// Index returns the place of item, or -1.
func (s *Set[T]) Index(item T) int {
	if at, found := s.index[item]; found {
		return at
	}
	return -1
}

// Len returns the number of items.
func (s *Set[T]) Len() int { return len(s.items) }

// Items returns the items in order. The caller must not change the list.
func (s *Set[T]) Items() []T { return slices.Clip(s.items) }
