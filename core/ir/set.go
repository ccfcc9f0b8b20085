package ir

import "slices"

// Set keeps its items in the order in which they were first added, so that results never depend on map order.
// The zero Set is empty.
type Set[T comparable] struct {
	items []T
	// index is nil while there are few items, which are quicker to search than to hash.
	index map[T]int
}

const fewItems = 8

// Add adds item and reports whether it is new.
func (s *Set[T]) Add(item T) bool {
	if s.Has(item) {
		return false
	}
	s.items = append(s.items, item)
	if len(s.items) <= fewItems {
		return true
	}
	if s.index == nil {
		s.index = make(map[T]int, cap(s.items))
		for at, earlier := range s.items[:fewItems] {
			s.index[earlier] = at
		}
	}
	s.index[item] = len(s.items) - 1
	return true
}

// AddAll adds each item.
func (s *Set[T]) AddAll(items ...T) {
	if s.items == nil && len(items) > fewItems {
		s.items = make([]T, 0, len(items))
	}
	for _, item := range items {
		s.Add(item)
	}
}

// Has reports whether item is there.
func (s *Set[T]) Has(item T) bool { return s.Index(item) >= 0 }

// Index returns the place of item, or -1.
func (s *Set[T]) Index(item T) int {
	if s.index == nil {
		return slices.Index(s.items, item)
	}
	if at, found := s.index[item]; found {
		return at
	}
	return -1
}

// Len returns the number of items.
func (s *Set[T]) Len() int { return len(s.items) }

// Items returns the items in order. The caller must not change the list.
func (s *Set[T]) Items() []T { return slices.Clip(s.items) }
