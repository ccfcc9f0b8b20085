package affine

import "slices"

// Map is a function from dimensions and symbols to some results. It is never changed.
type Map struct {
	Dims, Symbols int
	Results       []*Expr
}

// Set is the points at which all of its constraints hold.
type Set struct {
	// Map has a result for each constraint, which is at least zero.
	Map
	// IsEquality marks the constraints that are exactly zero.
	IsEquality []bool
}

// Projection returns the map from some dimensions to those at these positions.
func Projection[N int | int64](dims int, positions ...N) Map {
	m := Map{Dims: dims}
	for _, position := range positions {
		m.Results = append(m.Results, Dim(int(position)))
	}
	return m
}

// MinorIdentity returns the map from some dimensions to the last of them.
func MinorIdentity(dims, results int) Map {
	m := Map{Dims: dims}
	for position := dims - results; position < dims; position++ {
		m.Results = append(m.Results, Dim(position))
	}
	return m
}

// Identity returns the map from some dimensions to themselves.
func Identity(dims int) Map { return MinorIdentity(dims, dims) }

// Inputs counts the dimensions and symbols.
func (m Map) Inputs() int { return m.Dims + m.Symbols }

// Equal reports whether two maps are spelt alike.
func (m Map) Equal(other Map) bool {
	return m.Dims == other.Dims && m.Symbols == other.Symbols && slices.EqualFunc(m.Results, other.Results, (*Expr).Equal)
}

// IsIdentity reports whether the results are the dimensions, in their order.
func (m Map) IsIdentity() bool {
	return slices.EqualFunc(m.Results, Identity(m.Dims).Results, (*Expr).Equal)
}

// Positions returns the dimension that each result is. It is false if one is something else, or two are the same.
func (m Map) Positions() ([]int, bool) {
	positions := make([]int, 0, len(m.Results))
	for _, result := range m.Results {
		if result.Kind != Dimension || slices.Contains(positions, int(result.Value)) {
			return nil, false
		}
		positions = append(positions, int(result.Value))
	}
	return positions, true
}

// Eval appends the results for some inputs, of which the dimensions come first. It is false if one has no value.
func (m Map) Eval(results, inputs []int64) ([]int64, bool) {
	for _, result := range m.Results {
		value, ok := result.Eval(inputs[:m.Dims], inputs[m.Dims:])
		if !ok {
			return nil, false
		}
		results = append(results, value)
	}
	return results, true
}

// Contains reports whether a point is in the set. It is not ok if a constraint has no value there.
func (s Set) Contains(inputs []int64) (contains, ok bool) {
	for i, constraint := range s.Results {
		value, ok := constraint.Eval(inputs[:s.Dims], inputs[s.Dims:])
		if !ok || value < 0 || value > 0 && s.IsEquality[i] {
			return false, ok
		}
	}
	return true, true
}
