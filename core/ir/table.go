package ir

// Table has a number for each ID, which is 0 until it is set. It is quicker than a map, and unlike a slice takes room
// only around the IDs that are set. The zero Table is empty.
type Table struct{ pages []*[pageIDs]int32 }

const pageIDs = 256

// Get returns the number of an ID.
func (t *Table) Get(id ID) int {
	if page := int(id / pageIDs); page < len(t.pages) && t.pages[page] != nil {
		return int(t.pages[page][id%pageIDs])
	}
	return 0
}

// Set changes it.
func (t *Table) Set(id ID, number int) {
	page := int(id / pageIDs)
	if page >= len(t.pages) {
		t.pages = append(t.pages, make([]*[pageIDs]int32, page+1-len(t.pages))...)
	}
	if t.pages[page] == nil {
		t.pages[page] = new([pageIDs]int32)
	}
	t.pages[page][id%pageIDs] = int32(number)
}
