package chip

// course is how one kind of collective goes on in a group of n cores, each at its seat of a ring.
type course struct {
	hops func(n int) int
	// parts counts how much of a share, out of n, a seat has after some hops.
	parts func(n, seat, share int, hops int64) int
	// target is the seat to which another sends in a hop, or -1.
	target func(n, seat int, hop int64) int
	// doing says what happens in each of the equal stages of the hops, and done how it ends.
	doing []string
	done  string
	// partial and whole name the shares.
	partial, whole string
}

const (
	allReduce = "all-reduce"
	permute   = "collective-permute"
)

var courses = map[string]course{
	allReduce: {
		hops: func(n int) int { return 2 * (n - 1) }, parts: held, target: nextSeat,
		doing: []string{"shares are passed on and added", "the finished shares go round"},
		done:  "every core has the whole sum", partial: "partial sum", whole: "whole sum",
	},
	"reduce-scatter": {
		hops: onceRound, parts: scattered, target: nextSeat,
		doing: []string{"shares are passed on and added"},
		done:  "each core has the sum of its own share", partial: "partial sum", whole: "whole sum",
	},
	"all-gather": {
		hops: onceRound, parts: gathered, target: nextSeat,
		doing: []string{"the shares go round"}, done: "every core has all shares", whole: "a core's share",
	},
	"all-to-all": {
		hops: onceRound, parts: gathered, target: func(n, seat int, hop int64) int { return (seat + 1 + int(hop)) % n },
		doing: []string{"each core sends a piece to another"},
		done:  "every core has its piece from each", whole: "piece from a core",
	},
	"collective-broadcast": {
		hops: onceRound, target: frontSeat,
		parts: func(n, seat, _ int, hops int64) int { return gathered(n, seat, 0, hops) },
		doing: []string{"the first core's tensor is passed on"}, done: "every core has it", whole: "received",
	},
	// A permute goes by its pairs.
	permute: {
		hops:  func(int) int { return 1 },
		doing: []string{"each source sends its tensor"}, done: "each target has its source's tensor", whole: "received",
	},
}

func onceRound(n int) int { return n - 1 }

func nextSeat(n, seat int, _ int64) int { return (seat + 1) % n }

func frontSeat(_, seat int, hop int64) int {
	if int64(seat) != hop {
		return -1
	}
	return seat + 1
}

// held counts the parts that have been added into a share on the core at a seat of a ring of n, after some hops.
// Share s sets out from seat s. In n-1 hops it gathers every core's part, and in n-1 more it reaches all of them.
func held(n, seat, share int, hops int64) int {
	distance := (seat - share + n) % n
	switch {
	case hops >= int64(distance+n):
		return n
	case hops >= int64(distance):
		return distance + 1
	}
	return 1
}

// scattered is held for shares that each end at the seat of their own number.
func scattered(n, seat, share int, hops int64) int {
	return held(n, seat, (share+1)%n, min(hops, int64(n-1)))
}

// gathered has share s whole from when it has come from seat s.
func gathered(n, seat, share int, hops int64) int {
	if hops < int64((seat-share+n)%n) {
		return 0
	}
	return n
}
