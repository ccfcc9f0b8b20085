package xla

import "math"

// bernoulli has B(2), B(4) and so on, for the asymptotic series. From seriesFrom on, those give all of an f64's digits.
var bernoulli = [...]float64{1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6, -3617. / 510}

const seriesFrom = 16

func isPole(x float64) bool { return x <= 0 && x == math.Floor(x) }

func logGamma(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Inf(1)
	}
	y, _ := math.Lgamma(x)
	return y
}

func digamma(x float64) float64 {
	switch {
	case isPole(x):
		return math.NaN()
	case x < 0:
		return digamma(1-x) - math.Pi/math.Tan(math.Pi*(x-math.Round(x)))
	}
	var sum float64
	for ; x < seriesFrom; x++ {
		sum -= 1 / x
	}
	power := 1.0
	for k, b := range bernoulli {
		power /= x * x
		sum -= b / float64(2*k+2) * power
	}
	return sum + math.Log(x) - 0.5/x
}

func polygamma(n, x float64) float64 {
	switch {
	case n == 0:
		return digamma(x)
	case n < 0 || n != math.Floor(n):
		return math.NaN()
	}
	sign := 2*math.Mod(n, 2) - 1
	return sign * math.Gamma(n+1) * zeta(n+1, x)
}

// zeta is Hurwitz's: the sum of (q + k)^-s over all k from 0 on, whose tail comes from the Euler-Maclaurin formula.
func zeta(s, q float64) float64 {
	// Terms that are further from the poles than this are too many to add one by one.
	const farthest = -1 << 12
	switch {
	case s == 1:
		return math.Inf(1)
	case !(s > 1) || q <= 0 && s != math.Floor(s):
		return math.NaN()
	case isPole(q) && math.Mod(s, 2) == 0:
		return math.Inf(1)
	case isPole(q):
		return math.NaN()
	case q < farthest:
		near := q - math.Floor(q) + farthest
		return zeta(s, near) + math.Pow(-1, s)*(zeta(s, 1-near)-zeta(s, 1-q))
	}
	var sum float64
	for ; q < seriesFrom+min(s, 4*seriesFrom); q++ {
		sum += math.Pow(q, -s)
	}
	power := math.Pow(q, -s)
	if power == 0 && !math.IsInf(q, 1) && s > seriesFrom {
		return sum
	}
	sum += math.Pow(q, 1-s)/(s-1) + power/2
	factor := s * power / q / 2
	for k, b := range bernoulli {
		sum += b * factor
		n := float64(2*k + 2)
		factor *= (s + n - 1) * (s + n) / (q * q * (n + 1) * (n + 2))
	}
	return sum
}

// besselI1e is the modified Bessel function of order 1, times exp(-|x|).
func besselI1e(x float64) float64 {
	const asymptoticFrom, terms = 25, 50
	size := math.Abs(x)
	sum, term := 1.0, 1.0
	if size < asymptoticFrom {
		for k := 1.0; k < terms; k++ {
			term *= size * size / (4 * k * (k + 1))
			sum += term
		}
		return x / 2 * sum * math.Exp(-size)
	}
	for k := 1.0; k < terms/2; k++ {
		term *= ((2*k-1)*(2*k-1) - 4) / (8 * k * size)
		sum += term
	}
	return math.Copysign(sum/math.Sqrt(2*math.Pi*size), x)
}
