package protocol

import "strconv"

// Decimal gives a number with three digits, or more before the point.
func Decimal(x float64) string {
	digits := 0
	switch {
	case x < 10:
		digits = 2
	case x < 100:
		digits = 1
	}
	return strconv.FormatFloat(x, 'f', digits, 64)
}

// scaled gives a quantity in the largest of the units in which it is at least 1.
func scaled(x, step float64, units ...string) string {
	for ; x >= step && len(units) > 1; units = units[1:] {
		x /= step
	}
	return Decimal(x) + " " + units[0]
}

// Duration spells a time.
func Duration(microseconds float64) string { return scaled(microseconds, 1000, "µs", "ms", "s") }

// Size spells a number of bytes.
func Size(bytes int64) string {
	if bytes < 1024 {
		return strconv.FormatInt(bytes, 10) + " B"
	}
	return scaled(float64(bytes)/1024, 1024, "KiB", "MiB", "GiB")
}
