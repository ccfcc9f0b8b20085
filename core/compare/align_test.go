package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// outline has a word for each pass: - or + if only one run has it, its name, and its verdict.
func outline(a, b *Trace, rows Rows) string {
	var words []string
	for _, row := range rows[1:] {
		only := map[[2]bool]string{{true, false}: "-", {false, true}: "+"}[row.Has]
		words = append(words, only+row.Name(a.Run, b.Run)+map[Verdict]string{Different: "≠", Unknown: "?"}[row.Verdict])
	}
	return strings.Join(words, " ")
}

func TestRunsAreAlignedAndJudged(t *testing.T) {
	for _, c := range []struct {
		what, a, b, rows string
		verdict          Verdict
		first, rejoin    int
	}{
		{"equal", "a<0 a=1 b=2", "a<0 a=1 b=2", "a b", Same, -1, -1},
		{"a fault", "a<0 a=1 b=2 c=3", "a<0 a=1 b=9 c=8", "a b≠ c≠", Different, 2, -1},
		{"a fault that heals", "a=1 b=2 c=3", "a=1 b=9 c=3", "a b≠ c", Different, 2, 3},
		{"other inputs", "a<0 a=1 b=2", "a<9 a=1 b=2", "a b", Different, 0, 1},
		{"an idle pass more", "a=1 b=2", "a=1 x=1 b=2", "a +x b", Same, -1, -1},
		{"a pass less", "a=1 x=2 b=3", "a=1 b=4", "a -x≠ b≠", Different, 2, -1},
		{"only changes", "a=1 c=1 b=2 c=3 b=3 c=3", "a=1 b=2 c=3", "a -c b c -b -c", Same, -1, -1},
		{"only changes, and a fault", "a=1 c=1 c=2 d=3", "a=1 c=7 d=8", "a -c c≠ d≠", Different, 3, -1},
		{"a new name", "a=1 old=2 c=3", "a=1 new=2 c=3", "a new c", Same, -1, -1},
		{"a failure", "a=1 b=1 c=3", "a=1 b!1", "a b≠ -c≠", Different, 2, -1},
		{"a failure of its own", "a=1 b=2 c=3", "a=1 x!1", "a +x≠ -b≠ -c≠", Different, 2, -1},
		{"the same failure", "a=1 b!2", "a=1 b!2", "a b", Same, -1, -1},
		{"unreadable in one", "a=1 b=2 c=3", "a=1 b=? c=3", "a b? c", Unknown, -1, -1},
		{"unreadable in both", "a=1 b=? c=?", "a=1 b=? c=?", "a b? c?", Unknown, -1, -1},
		{"before banners", "a<0 b<1 c<2", "a<0 b<1 c<2", "a b c?", Same, -1, -1},
		{"an end that one lacks", "a<0 b<1 c<2", "a<0 a=1 b=2 c=3", "a b c?", Unknown, -1, -1},
		{"a crash", "a<0 a=1 b=2 c=3", "a<0 b<1", "a b? -c?", Unknown, -1, -1},
		{"one chosen pass", "a=1 c=2 b=3 c=4", "c=2 c=4", "-a? c -b? c", Same, -1, -1},
	} {
		a, b := traceOf(t, logOf(c.a)), traceOf(t, logOf(c.b))
		rows := rowsOf(a, b)
		o := rows.Outcome()
		if got := outline(a, b, rows); got != c.rows || o.Verdict != c.verdict || o.First != c.first || o.Rejoin != c.rejoin {
			t.Errorf("%s: got %q and %+v, want %q", c.what, got, o, c.rows)
		}
		if mirrored := rowsOf(b, a).Outcome().Verdict; mirrored != c.verdict {
			t.Errorf("%s, swapped: got %q", c.what, mirrored)
		}
	}
}

func TestALogThatIsCutOffAnywhereIsNeverTheSame(t *testing.T) {
	log := logOf("a<0 a=1 b<1 b=2 c<2 c=3")
	whole := traceOf(t, log)
	for end := len(logOf("a<0")); end < len(strings.TrimSpace(log)); end++ {
		if rows := rowsOf(whole, traceOf(t, log[:end])); rows.Outcome().Verdict == Same {
			t.Fatalf("the first %d bytes are the same as the whole:\n%s", end, log[:end])
		}
	}
}

func TestLongRunsOfFewPassesStayAligned(t *testing.T) {
	const steps, fault = 17_000, 5_000
	random := rand.New(rand.NewPCG(1, 2))
	var a, b []string
	extra := 0
	for i := range steps {
		name := "p" + fmt.Sprint(random.IntN(6))
		a = append(a, fmt.Sprint(name, "=", i))
		result := i
		if i >= fault {
			result += steps
		}
		b = append(b, fmt.Sprint(name, "=", result))
		if random.IntN(100) == 0 {
			b, extra = append(b, fmt.Sprint("extra=", result)), extra+1
		}
	}
	rows := rowsOf(traceOf(t, logOf(strings.Join(a, " "))), traceOf(t, logOf(strings.Join(b, " "))))
	if first := rows[rows.Outcome().First]; len(rows) != 1+steps+extra || first.Steps[0] != fault+1 {
		t.Errorf("got %d rows, want %d; the first to differ is %+v", len(rows), 1+steps+extra, first)
	}
}

func TestASubsequenceIsPairedWhole(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		kinds := 2 + random.IntN(2000)
		var keys [2][]hash
		for range random.IntN(3000) {
			key := hash(random.IntN(kinds))
			keys[0] = append(keys[0], key)
			if random.IntN(20) > 0 {
				keys[1] = append(keys[1], key)
			}
		}
		score := func(i, j int) int32 { return points(keys[0][i] == keys[1][j], 1) }
		pairs := align(pair{len(keys[0]), len(keys[1])}, score, keys)
		if len(pairs) != len(keys[1]) || !slices.Equal(pairs, longestChain(pairs)) {
			t.Errorf("seed %d: paired %d of %d", seed, len(pairs), len(keys[1]))
		}
	}
}
