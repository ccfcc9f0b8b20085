package protocol

import "github.com/passlens/passlens/core/project"

// The requests on quantization.
const (
	// PlanCalibration replies with the entries that quantize a step from samples. If the plan calibrates already, only the
	// samples change.
	PlanCalibration Method[Calibration, Calibrated] = "planCalibration"
	// RankErrors runs a step, and lists its ops by their quantization error.
	RankErrors Method[RunRequest, []OpError] = "rankErrors"
)

// Calibration has the bytes of a file of samples. Without any, the inputs of the request are the one sample.
type Calibration struct {
	RunRequest
	Samples []byte
}

// Calibrated is what the plan is to have. Given, unless it is nil, is the first sample as the simulator's inputs.
type Calibrated struct {
	Entries []project.Entry
	Given   map[int]string
}

// OpError is a row of a ranking. Steps and Scale are empty for fake quantization.
type OpError struct {
	Ref
	Own, Total, Steps, Scale string
}
