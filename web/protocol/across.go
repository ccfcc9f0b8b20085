package protocol

// The requests that go through the steps of a run, each for a short while.
const (
	// CountSteps reads steps of a large dump for their counts, first those near the step that it takes.
	CountSteps Method[int, Counted] = "countSteps"
	// Seek looks for the first step in which a search finds an op.
	Seek Method[Seeking, Sighting] = "seek"
)

// Counted has rows of the pass list by their steps, and the number of those that have no counts yet.
type Counted struct {
	Rows map[int]Step
	Left int
}

// Seeking is the text of a search, and the step to go on from.
type Seeking struct {
	Text string
	From int
}

// Sighting is a step in which Count ops match. If none does and it is not Done, it is the step to go on from.
type Sighting struct {
	Step, Count int
	Done        bool
	// ByText says that steps whose text lacks the words of the search were passed over.
	ByText bool
}
