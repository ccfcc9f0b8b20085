package tpu

import "slices"

// Chip holds the published figures of one generation of TPU. Rates are for a whole chip.
type Chip struct {
	Name                         string
	Cores, MXUsPerCore, MXUSide  int
	TeraFlops                    float64 // in bf16
	HBMGigabytes, HBMGigabytesPS float64
	VMEMMebibytes                float64 // for each core
	LinkGigabytesPS              float64 // between two chips, one way
	TorusAxes                    int
	HostGigabytesPS              float64
	// Megacore says that the cores of a chip act as one device.
	Megacore bool
	// LinksAssumed says that the figures of the links between chips are not confirmed.
	LinksAssumed bool
}

// Chips lists the generations, the oldest first.
var Chips = []*Chip{
	{"v2", 2, 1, 128, 46, 16, 716, 16, 60, 2, 16, false, true},
	{"v3", 2, 2, 128, 123, 32, 900, 16, 100, 2, 16, false, false},
	{"v4", 2, 4, 128, 275, 32, 1200, 16, 45, 3, 16, true, false},
	{"v5e", 1, 4, 128, 197, 16, 819, 128, 45, 2, 16, false, false},
	{"v5p", 2, 4, 128, 459, 95, 2765, 64, 90, 3, 16, true, false},
	{"v6e", 1, 2, 256, 918, 32, 1638, 128, 90, 2, 32, false, false},
	{"7x", 2, 2, 256, 2310, 206, 7400, 64, 90, 3, 32, false, true},
}

// DefaultChip is the one that a run assumes unless it is told another.
var DefaultChip = ChipNamed("v5e")

// ChipNamed returns one of Chips, or nil.
func ChipNamed(name string) *Chip {
	if i := slices.IndexFunc(Chips, func(c *Chip) bool { return c.Name == name }); i >= 0 {
		return Chips[i]
	}
	return nil
}

// The constants of the model. The first three are fitted to matmuls on a v6e, and the rest are assumed.
const (
	mxuEfficiency = 0.75 // the share of its peak that a large matmul reaches
	hbmEfficiency = 0.85
	vmemSpeedup   = 3 // how much faster operands are read if they fit into VMEM

	launchMicroseconds = 1.0
	hopMicroseconds    = 1.0
	hostGigaFlops      = 100.0
	hostGigabytesPS    = 20.0
)

// perMicrosecond converts a rate in billions a second.
func perMicrosecond(billions float64) float64 { return billions * 1e3 }

// devices is the number of cores that a program sees on one chip.
func (c *Chip) devices() int {
	if c.Megacore {
		return 1
	}
	return c.Cores
}

// coreFlops is the peak of one such core, per microsecond.
func (c *Chip) coreFlops() float64 { return perMicrosecond(c.TeraFlops*1e3) / float64(c.devices()) }

// coreTime is a roofline: the matrix units and the memory work side by side, and the slower sets the time. The work is
// shared evenly among some cores.
func (c *Chip) coreTime(w work, cores int) float64 {
	share, side := 1/float64(cores), int64(c.MXUSide)
	read, written := share*float64(totalBytes(w.inputs, paddedBytes)), share*float64(totalBytes(w.results, paddedBytes))
	if read <= c.VMEMMebibytes*(1<<20)*float64(c.Cores/c.devices()) {
		read /= vmemSpeedup
	}
	memory := (read + written) / (hbmEfficiency * perMicrosecond(c.HBMGigabytesPS) / float64(c.devices()))
	if len(w.matmuls) == 0 {
		return memory
	}
	var flops float64
	for _, padded := range w.matmuls {
		padded.M, padded.K, padded.N = roundUp(padded.M, sublanes), roundUp(padded.K, side), roundUp(padded.N, side)
		flops += padded.Flops()
	}
	return launchMicroseconds + max(memory, share*flops/(mxuEfficiency*c.coreFlops()))
}

func hostTime(w work) float64 {
	bytes := float64(totalBytes(w.inputs, plainBytes) + totalBytes(w.results, plainBytes))
	return launchMicroseconds + max(w.flops()/perMicrosecond(hostGigaFlops), bytes/perMicrosecond(hostGigabytesPS))
}

func (c *Chip) transferTime(bytes int64) float64 {
	return launchMicroseconds + float64(bytes)/perMicrosecond(c.HostGigabytesPS)
}
