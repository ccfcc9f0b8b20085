package chip

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/passlens/passlens/web/protocol/chipdata"
)

func TestCyclesOfAFullTile(t *testing.T) {
	if got := (array{&chipdata.Matmul{M: 128, K: 128, N: 128}, 128}).last(); got != 509 {
		t.Errorf("128³ on a 128×128 array ends at cycle %d, want 509", got)
	}
}

func TestArrayMakesEachProductOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.Int64Range(1, 11)
		a := array{&chipdata.Matmul{M: size.Draw(t, "m"), K: size.Draw(t, "k"), N: size.Draw(t, "n")}, 4}
		var total int64
		for step := range a.last() + 1 {
			others := slices.DeleteFunc(a.grid(a.at(step), 0, 0, 1, 2, 6).Cells, func(ink Ink) bool { return ink == Product })
			drawn := int64(36 - len(others))
			if total += drawn; drawn != a.products(a.at(step)) {
				t.Fatalf("cycle %d shows %d products, and counts %d", step, drawn, a.products(a.at(step)))
			}
		}
		if total != a.M*a.K*a.N {
			t.Fatalf("got %d products, want %d", total, a.M*a.K*a.N)
		}
	})
}

func TestSharesFollowARing(t *testing.T) {
	for n := 2; n < 7; n++ {
		parts := make([][]int, n) // by seat and share
		for seat := range parts {
			parts[seat] = slices.Repeat([]int{1}, n)
		}
		for hop := range 2 * (n - 1) {
			for seat := range n {
				share, next := (seat-hop+2*n)%n, (seat+1)%n
				parts[next][share] = min(parts[seat][share]+1, n)
			}
			for seat, shares := range parts {
				for share, want := range shares {
					if got := held(n, seat, share, int64(hop+1)); got != want || hop == 2*n-3 && got != n {
						t.Fatalf("of %d cores, after hop %d, core %d has %d parts of share %d, want %d", n, hop+1, seat, got, share, want)
					}
				}
			}
		}
	}
}

func TestEachCollectiveEndsAsItShould(t *testing.T) {
	const n = 5
	for kind, c := range courses {
		for at := range n * n {
			seat, share := at/n, at%n
			wantsWhole := kind != "reduce-scatter" || seat == share
			if c.parts != nil && (c.parts(n, seat, share, int64(c.hops(n))) == n) != wantsWhole {
				t.Errorf("after a %s, core %d has the wrong part of share %d", kind, seat, share)
			}
		}
		p, hardware := Player{Speed: 1, Playing: true}, ringOfFour()
		hardware.Collective.Kind, hardware.Collective.Pairs = kind, [][2]int{{0, 3}}
		p.Show(hardware)
		p.Advance(0.5)
		if !slices.ContainsFunc(p.Frame(800, 260).Boxes, func(b Box) bool { return b.Ink == Product && b.W != 10 }) {
			t.Errorf("nothing is on its way in a %s", kind)
		}
	}
}

func ringOfFour() chipdata.Hardware {
	hardware := chipdata.Hardware{MXUSide: 128, Mesh: [4]int{4, 1, 1, 1},
		Collective: &chipdata.Collective{Kind: allReduce, Groups: [][]int{{0, 1, 2, 3}}},
		Matmul:     &chipdata.Matmul{M: 4, K: 300, N: 8}}
	for i := range 4 {
		hardware.Cores = append(hardware.Cores, chipdata.Core{ID: i, Replica: i, At: [4]int{i}})
	}
	return hardware
}

func TestPacketTakesTheLinkRoundTheTorus(t *testing.T) {
	f := &Frame{width: 800, height: 300}
	b := newBoard([4]int{4, 1, 1, 1}, f)
	b.drawPacket(f, [4]int{3}, [4]int{0}, 0.25)
	b.drawPacket(f, [4]int{3}, [4]int{0}, 0.75)
	if last, first := b.corner([4]int{3}).x+b.width/2, b.corner([4]int{}).x+b.width/2; f.Boxes[0].X < last || f.Boxes[1].X > first {
		t.Errorf("the packet is at %v and %v, want it outside %v to %v", f.Boxes[0].X, f.Boxes[1].X, first, last)
	}
}

func TestPlayer(t *testing.T) {
	p, hardware := Player{Speed: 1, Playing: true}, ringOfFour()
	expect := func(want string) {
		t.Helper()
		if p.Status() != want {
			t.Errorf("got %q, want %q", p.Status(), want)
		}
		for _, box := range slices.Concat(p.Frame(800, 260).Boxes, p.Frame(0, 0).Boxes) {
			if sum := float64(box.X + box.Y + box.W + box.H); math.IsNaN(sum) || math.IsInf(sum, 0) {
				t.Fatalf("%s has the box %v", want, box)
			}
		}
	}
	p.Show(hardware)
	p.Advance(5)
	expect("Hop 3 of 6: the finished shares go round")
	p.JumpTo(99)
	p.Advance(5)
	expect("Hop 6 of 6: every core has the whole sum")
	hardware.Matmul.Selected = true
	p.Show(hardware)
	expect("Cycle 0 of 1157: the weights shift in")
	p.JumpTo(129)
	expect("Cycle 129 of 1157: 3 of 16384 cells multiply")
	p.Show(chipdata.Hardware{})
	expect("No matmul ran on a core.")
	p.Switch(Cores)
	expect("This run used no TPU core.")
}
