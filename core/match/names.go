package match

import "strings"

// namesakes remembers how alike the names of two ops are.
type namesakes map[[2]hash]int

// likeness is 2 for names that differ only in their dialect, 1 for those that share a stem, as "addf" and "fadd" do,
// and otherwise 0.
func (n namesakes) likeness(a, b *vertex) int {
	likeness, known := n[[2]hash{a.name, b.name}]
	if !known {
		likeness = compareNames(mnemonic(a.Name()), mnemonic(b.Name()))
		n[[2]hash{a.name, b.name}] = likeness
	}
	return likeness
}

func mnemonic(name string) string {
	return strings.ToLower(strings.ReplaceAll(name[strings.LastIndexByte(name, '.')+1:], "_", ""))
}

func compareNames(a, b string) int {
	if a == b {
		return 2
	}
	// Long names share three letters by chance.
	stem := min(max(3, min(len(a), len(b))/2+1), len(a), len(b))
	for i := 0; i+stem <= len(a); i++ {
		if strings.Contains(b, a[i:i+stem]) {
			return 1
		}
	}
	return 0
}
