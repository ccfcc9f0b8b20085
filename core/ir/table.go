package ir

// Table has a number for each ID, which is 0 until it is set. Unlike a map it keeps neighbours together, so that a walk
// over a large program stays in the cache; unlike a slice it takes room only around the IDs that are set. The zero Table
// is empty.
type Table struct{ pages map[ID]*[pageIDs]int32 }

const pageIDs = 128

// Get returns the number of an ID.
func (t *Table) Get(id ID) int {
	if page := t.pages[id/pageIDs]; page != nil {
		return int(page[id%pageIDs])
	}
	return 0
}

// Set changes it.
func (t *Table) Set(id ID, number int) {
	page := t.pages[id/pageIDs]
	if page == nil {
		if t.pages == nil {
			t.pages = map[ID]*[pageIDs]int32{}
		}
		page = new([pageIDs]int32)
		t.pages[id/pageIDs] = page
	}
	page[id%pageIDs] = int32(number)
}
