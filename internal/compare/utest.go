package compare

import (
	"slices"
	"sync"

	"github.com/aclements/go-moremath/stats"
)

// Up to these sample sizes the p-value is exact. They are benchstat's.
const (
	exactLimit     = 50
	exactTiedLimit = 25
)

// uTest returns the two-sided p-value of the Mann-Whitney U test on sorted
// samples: the smaller tail doubled, at most 1.
//
// The library's exact test assumes that U is symmetric, which it is not when
// samples of unequal size have ties; it is also most of benchstat's time.
func uTest(xs, ys []float64) (float64, error) {
	n, m := len(xs), len(ys)
	var room [2 * exactLimit]int // spares the usual test an allocation
	groups, u := rank(xs, ys, room[:0])
	tied := len(groups) < n+m
	switch {
	case len(groups) == 1:
		return 1, stats.ErrSamplesEqual
	case max(n, m) > exactLimit, tied && max(n, m) > exactTiedLimit:
		result, err := stats.MannWhitneyUTest(xs, ys, stats.LocationDiffers)
		if err != nil {
			return 1, err
		}
		return result.P, nil
	}

	// The upper tail of one sample is the lower tail of the other.
	if u > n*m {
		n, m, u = m, n, 2*n*m-u
	}
	if !tied {
		return min(1, 2*untiedTail(groups, n, m, u)), nil
	}
	tail := lowerTail(groups, n, m, u)
	if tail > 0.5 {
		tail = min(tail, lowerTail(groups, m, n, 2*n*m-u))
	}
	return min(1, 2*tail), nil
}

// rank appends to groups the size of each run of equal values in both samples
// together. It also returns twice the U of xs, which is then a whole number:
// 2 for each pair with x > y, and 1 for each tie.
func rank(xs, ys []float64, groups []int) (_ []int, u int) {
	for i, j := 0, 0; i < len(xs) || j < len(ys); {
		var v float64
		if j == len(ys) || i < len(xs) && xs[i] <= ys[j] {
			v = xs[i]
		} else {
			v = ys[j]
		}
		i0, j0 := i, j
		for i < len(xs) && xs[i] == v {
			i++
		}
		for j < len(ys) && ys[j] == v {
			j++
		}
		groups = append(groups, i-i0+j-j0)
		u += (i - i0) * (j0 + j) // each of these xs beats j0 ys, and ties with j-j0
	}
	return groups, u
}

// untiedTails remembers tails without ties, which depend on n, m and u alone.
var untiedTails sync.Map

func untiedTail(groups []int, n, m, u int) float64 {
	key := [3]int{n, m, u}
	tail, ok := untiedTails.Load(key)
	if !ok {
		tail = lowerTail(groups, n, m, u)
		untiedTails.Store(key, tail)
	}
	return tail.(float64)
}

// scratch holds the tables of lowerTail, which are large and soon needed again.
var scratch = sync.Pool{New: func() any { return new([]float64) }}

// lowerTail returns the share of all ways to deal the groups' values into n xs
// and m ys for which twice U is at most u.
func lowerTail(groups []int, n, m, u int) float64 {
	// ways[k*width+v] counts the deals so far that have k xs and a score of v.
	width := u + 1
	buf := scratch.Get().(*[]float64)
	defer scratch.Put(buf)
	*buf = slices.Grow((*buf)[:0], (n+1)*width)
	ways := (*buf)[:(n+1)*width]
	clear(ways)
	ways[0] = 1

	choose := binomials()
	dealt := 0
	for _, size := range groups {
		// Going down through k lets each row be updated in place.
		for k := min(n, dealt+size); k >= max(1, dealt+size-m); k-- {
			// Each x still to come beats every y so far, so a higher score is lost.
			limit := u - 2*(n-k)*(dealt+size-k)
			for taken := max(1, k-dealt); taken <= min(size, k); taken++ {
				xs := k - taken
				ys := dealt - xs
				gain := taken * (2*ys + size - taken)
				count := min(2*xs*ys, limit-gain) + 1
				if count <= 0 {
					continue
				}
				from, to := ways[xs*width:][:count], ways[k*width+gain:][:count]
				c := choose[size][taken]
				for v, w := range from {
					to[v] += c * w
				}
			}
		}
		dealt += size
	}
	sum := 0.0
	for _, w := range ways[n*width:] {
		sum += w
	}
	return sum / choose[n+m][n]
}

// binomials returns Pascal's triangle, which unlike the library's Choose is
// exact wherever a float64 can be.
var binomials = sync.OnceValue(func() [][]float64 {
	rows := make([][]float64, 2*exactLimit+1)
	for n := range rows {
		rows[n] = make([]float64, n+1)
		rows[n][0], rows[n][n] = 1, 1
		for k := 1; k < n; k++ {
			rows[n][k] = rows[n-1][k-1] + rows[n-1][k]
		}
	}
	return rows
})
