package topology_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/topology"
)

func TestOrderAgainstReachability(t *testing.T) {
	const rows = 9
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var graph topology.Graph
		var reaches [rows][rows]bool
		for row := range rows {
			graph.Add(int64(row))
			for column := range 2 {
				graph.Named(column, strconv.Itoa(row), strconv.Itoa(row))
				// Names past the last row's are not in the file.
				parent := rng.IntN(2 * rows)
				if graph.Needs(column, "other case", strconv.Itoa(parent)); parent < rows && parent != row {
					reaches[row][parent] = true
				}
			}
		}
		for via := range rows {
			for from := range rows {
				for to := range rows {
					reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
				}
			}
		}
		order := graph.Order()
		if len(order) != rows {
			t.Fatalf("seed %d: %v", seed, order)
		}
		for i, step := range order {
			if step.InCycle != reaches[step.Row][step.Row] {
				t.Fatalf("seed %d: row %d is wrong in %v", seed, step.Row, order)
			}
			for j, other := range order {
				if reaches[step.Row][other.Row] && !reaches[other.Row][step.Row] && (j > i || other.Depth >= step.Depth) {
					t.Fatalf("seed %d: row %d is not after its ancestor %d in %v", seed, step.Row, other.Row, order)
				}
			}
		}
	}
}
