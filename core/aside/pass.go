package aside

// Pass is what a log says of one step.
type Pass struct {
	Diagnostics []Diagnostic
	// LeftOut counts the diagnostics for which there was no room.
	LeftOut int
}
