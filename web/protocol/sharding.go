package protocol

// ListTraffic lists the collectives and reshards of a moment, the dearest first.
const ListTraffic Method[TrafficRequest, Traffic] = "traffic"

// BySharding is the colouring by the sharding of an op's first result.
const BySharding = "sharding"

// NotStated is the Sharding of a value for which the program states none.
const NotStated = "not stated"

// Tiling is how one value is spread over devices.
type Tiling struct {
	// Name and Type are the value's. Was is its sharding before the step, if that was another.
	Name, Type, Sharding, Was string
	// Local is its type on one device, if that is known and another. Note says what else there is to know.
	Local, Note string
	// Down and Across say which dimensions the rows and the columns of tiles are along, and by which axes.
	Down, Across string
	// Rows and Columns have the indices that each covers, or Gap for those that are left out.
	Rows, Columns []string
	// Tiles is by row and column. Copies is the number of devices that hold each.
	Tiles  [][]Tile
	Copies int
}

// Gap stands for the rows or the columns in the middle of a large grid.
const Gap = "…"

// Tile is the devices that hold one part of a tensor, in brief and at more length. First is the first of them.
type Tile struct {
	Devices, All string
	First        int
}

// TrafficRequest asks for the first rows of the list, with times for a chip.
type TrafficRequest struct {
	At
	Chip  string
	Count int
}

// Traffic is the start of a list of transfers.
type Traffic struct {
	Chip  string
	Count int
	// Microseconds sums up the times that are known.
	Microseconds float64
	Transfers    []Transfer
}

// Transfer is a collective or a reshard.
type Transfer struct {
	Op ID
	// Name is that of its result.
	Name, Kind string
	// Bytes and Microseconds are negative if they are not known.
	Bytes        int64
	Microseconds float64
	// Among says in brief which devices take part, and Groups lists them.
	Among, Groups string
	// Basis says what the estimate of a reshard rests on.
	Basis string
	// Repeats is as in "in a loop ×3", or "". Microseconds is for all runs, unless their number is Uncounted.
	Repeats   string
	Uncounted bool
	// Line is the innermost place in its location. Without one, it is that of Near, from which its operand comes.
	Line string
	Near *Ref `json:",omitempty"`
	// Made is where it first appears; it is nil if the steps before have not been read.
	Made *Event `json:",omitempty"`
}
