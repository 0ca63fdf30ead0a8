package repeats

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestAgreesWithAMap(t *testing.T) {
	const rows = 40_000
	for name, distinct := range map[string]int{"one key": 1, "many repeats": rows / 4, "few repeats": rows * 100} {
		t.Run(name, func(t *testing.T) {
			var finder Finder
			defer finder.Close()
			var got, want []Repeat
			random, first := rand.New(rand.NewPCG(1, 2)), map[string]int64{}
			for i := range int64(rows) {
				key := strings.Repeat("k", 120) + strconv.Itoa(random.IntN(distinct))
				if earlier, seen := first[key]; seen {
					want = append(want, Repeat{Index: i, Offset: 7 * i, Earlier: earlier})
				} else {
					first[key] = i + 2
				}
				if err := finder.Add(Row{Index: i, Number: i + 2, Offset: 7 * i}, []byte(key)); err != nil {
					t.Fatal(err)
				}
			}
			if finder.keys.file == nil {
				t.Fatal("the keys never left memory")
			}
			err := finder.Each(t.Context(), func(r Repeat) error { got = append(got, r); return nil })
			if err != nil || len(want) == 0 || !slices.Equal(got, want) {
				t.Fatalf("%d repeats and %v, want %d", len(got), err, len(want))
			}
		})
	}
}

func TestEqualHashesAreNotEqualKeys(t *testing.T) {
	var set keySet
	set.clear()
	var got []int64
	for i, key := range []string{"a", "b", "a", "b", "c"} {
		got = append(got, set.addHashed(1, []byte(key), int64(i+1)))
	}
	if want := []int64{0, 0, 1, 2, 0}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
