// Package chipdata has what the chip view is told. It stands apart so that the view's build links nothing of the core.
package chipdata

// Hardware is the cores of a run, and one piece of work of each kind.
type Hardware struct {
	MXUSide int
	// Mesh is the number of chips along x, y and z, and the number of cores on each.
	Mesh  [4]int
	Cores []Core
	// Collective and Matmul are those of the selected op, or else the run's largest. Each is nil if the run has none.
	Collective *Collective
	Matmul     *Matmul
}

// Core is one that the run has used. At is its place on the mesh.
type Core struct {
	ID, Replica, Logical int
	At                   [4]int
}

// Collective is an exchange within each of some groups of cores, which are indices into Hardware.Cores.
type Collective struct {
	// Name is that of the op, and Kind is like "all-gather".
	Name, Kind string
	Selected   bool
	Groups     [][]int
	// Pairs are the sources and targets of a permute.
	Pairs [][2]int
}

// Matmul is Batch products of an M × K by a K × N matrix.
type Matmul struct {
	Name           string
	Selected       bool
	Batch, M, K, N int64
	// Cores is the number of cores that share it.
	Cores int64
}
