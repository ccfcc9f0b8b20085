package protocol

// FollowOp replies with what an op has become at another step, or what it came from there.
const FollowOp Method[Following, Kin] = "followOp"

// Following asks for the kin, at a step, of the op that the user chose.
type Following struct {
	Chosen Place
	Step   int
}

// Kin are the ops of a step that the chosen op became or came from.
type Kin struct {
	// Chosen has no name if its step lacks it.
	Chosen Ref
	// Ops are in the order of the text, and Groups has the first of each name.
	Ops    []ID
	Groups []Ref
	// Lead is the op to inspect, or 0. It may be one that the step has just removed.
	Lead ID
	// Basis says how they are known, unless that is sure. Leapt says that the steps on the way were not read.
	Basis string
	Leapt bool
	// History is that of the chosen op. In a dump that is not read whole, it has the steps that were crossed so far.
	History []Event
}
