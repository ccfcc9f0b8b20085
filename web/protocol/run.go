package protocol

// RunRequest asks the simulator to run @main.
type RunRequest struct{ At }

// Run is the outcome of a run.
type Run struct{}
