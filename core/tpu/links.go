package tpu

import "slices"

// Exchange is a kind of collective.
type Exchange string

// The kinds of collective.
const (
	AllReduce     Exchange = "all-reduce"
	AllGather     Exchange = "all-gather"
	ReduceScatter Exchange = "reduce-scatter"
	AllToAll      Exchange = "all-to-all"
	Permute       Exchange = "collective-permute"
	Broadcast     Exchange = "collective-broadcast"
)

// CollectiveTime is that of a collective among some cores, which lie on the squarest torus that holds them. The bytes
// are those of one core's operands or of its results, whichever are more.
func (c *Chip) CollectiveTime(kind Exchange, bytes int64, cores int) float64 {
	if cores < 2 {
		return 0
	}
	sides := c.torusFor(cores)
	var latency float64
	for _, side := range sides {
		latency += hopMicroseconds * float64(side) / 2
	}
	overOneLink := float64(bytes) / perMicrosecond(c.LinkGigabytesPS)
	// A pass goes both ways round the rings of all axes at once.
	pass := max(latency, overOneLink/float64(2*len(sides)))
	switch kind {
	case AllReduce:
		return 2 * pass // One scatters the sums, and one gathers them.
	case AllToAll:
		// A piece goes a quarter of the way round the longest ring on average, and half of them go each way.
		return max(latency, overOneLink*float64(slices.Max(sides))/8)
	case Permute:
		return max(hopMicroseconds, overOneLink)
	}
	return pass
}

// torusFor returns the sides longer than 1 of the squarest torus that holds so many cores.
func (c *Chip) torusFor(cores int) []int {
	sides := slices.Repeat([]int{1}, c.TorusAxes)
	for i, size := 0, 1; size < max(2, cores/c.devices()); i, size = i+1, size*2 {
		sides[i%len(sides)] *= 2
	}
	return slices.DeleteFunc(sides, func(side int) bool { return side == 1 })
}
