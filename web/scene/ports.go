package scene

import (
	"math"
	"slices"

	"github.com/passlens/passlens/web/scene/display"
)

// controlInset is how far the control port lies from an item's right corner, unless it is the only port.
const controlInset = 7

func (c chip) width() float64 { return math.Ceil(float64(display.NoteWidth(c.text))) + 10 }

// raised is the room above an item's box that its chips take.
func (it *item) raised() float64 {
	if len(it.chips) == 0 {
		return 0
	}
	return chipHeight + 2
}

// inputRooms returns the width that each input needs, and their sum.
func (it *item) inputRooms() (rooms []float64, total float64) {
	rooms = slices.Repeat([]float64{portWidth}, it.inputs)
	for _, c := range it.chips {
		rooms[c.port] = c.width() + 2
	}
	for _, room := range rooms {
		total += room
	}
	return rooms, total
}

// spaceInputs gives each chip the room that its text needs, and shares the rest evenly.
func (it *item) spaceInputs() {
	rooms, total := it.inputRooms()
	it.width = max(it.width, total+2*controlInset)
	spare := (it.width - total - 2*controlInset) / float64(it.inputs)
	left := controlInset - it.width/2
	it.ports = make([]float64, it.inputs)
	for i, room := range rooms {
		it.ports[i], left = math.Round(left+(room+spare)/2), left+room+spare
	}
}

// isFed reports whether each input of an open item is an operand that feeds an argument which is drawn.
func (it *item) isFed() bool {
	isLacking := func(argument *item) bool { return argument == nil || argument.dropped }
	return len(it.feeds) > 0 && len(it.feeds) == it.inputs && !slices.ContainsFunc(it.feeds, isLacking)
}

// makeRoomForFeeds widens the place of each argument to that of the inputs above it.
func (it *item) makeRoomForFeeds() {
	rooms, _ := it.inputRooms()
	for port, argument := range it.feeds {
		argument.room += rooms[port]
	}
}

// placeFeeds puts the inputs of an open item over the arguments that they feed.
func (it *item) placeFeeds() {
	rooms, _ := it.inputRooms()
	taken := map[*item]float64{}
	it.ports = make([]float64, it.inputs)
	for port, argument := range it.feeds {
		middle := argument.width/2 - it.width/2
		for holder := argument; holder != it; holder = holder.parent {
			middle += holder.place.X
		}
		it.ports[port] = math.Round(middle - argument.room/2 + taken[argument] + rooms[port]/2)
		taken[argument] += rooms[port]
	}
}

func (it *item) inputPort(port int) float64 {
	if it.ports != nil && port >= 0 {
		return it.ports[port]
	}
	return it.evenPort(port, it.inputs)
}

func (it *item) outputPort(port int) float64 {
	if it.kind != display.Open || port < 0 || len(it.children) == 0 {
		return it.evenPort(port, it.outputs)
	}
	// Results leave under the operands of the terminator that gives them.
	for _, last := range slices.Backward(it.children) {
		if last.ghost {
			continue
		}
		if last.inputs == it.outputs {
			return last.place.X + last.width/2 + last.inputPort(port) - it.width/2
		}
		break
	}
	return it.evenPort(port, it.outputs)
}

func (it *item) evenPort(port, count int) float64 {
	switch {
	case port == memoryPort:
		return it.width/2 - controlInset
	case count == 0 || port == middlePort:
		return 0
	case port == controlPort:
		return it.width/2 - controlInset
	}
	return math.Round((float64(port) - float64(count-1)/2) * min((it.width-portWidth)/float64(count), widestPort))
}
