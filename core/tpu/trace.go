package tpu

import "encoding/json"

type traceEvent struct {
	Name     string    `json:"name"`
	Category EventKind `json:"cat,omitempty"`
	Phase    string    `json:"ph"`
	Process  int       `json:"pid"`
	Thread   int       `json:"tid"`
	Start    float64   `json:"ts"`
	Duration float64   `json:"dur"`
	Args     traceArgs `json:"args"`
}

type traceArgs struct {
	Name  string  `json:"name,omitempty"`
	Bytes int64   `json:"bytes,omitempty"`
	Flops float64 `json:"flops,omitempty"`
}

// ChromeTrace returns the events in the JSON that Perfetto and chrome://tracing open.
func (r *Report) ChromeTrace() ([]byte, error) {
	events := []traceEvent{{Name: "process_name", Phase: "M", Args: traceArgs{Name: "TPU " + r.Chip.Name + " (estimated)"}}}
	for i, d := range r.Devices {
		events = append(events, traceEvent{Name: "thread_name", Phase: "M", Thread: i, Args: traceArgs{Name: d.Name}})
	}
	for _, e := range r.Events {
		events = append(events, traceEvent{e.Name, e.Kind, "X", 0, e.Device, e.Start, e.Duration, traceArgs{Bytes: e.Bytes, Flops: e.Matmul.Flops()}})
	}
	return json.Marshal(map[string][]traceEvent{"traceEvents": events})
}
