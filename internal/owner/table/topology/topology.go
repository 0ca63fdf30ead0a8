// Package topology orders the rows of a file so that each comes after those that it names as its parents.
package topology

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// Graph collects rows. It keeps hashes rather than names, which takes about 100 bytes a row.
type Graph struct {
	rows  []int64
	names []name
	needs []need
}

type name struct {
	hash uint64
	row  int32
}

type need struct {
	exact, folded uint64
	row           int32
}

// Step is a row's place in the order.
type Step struct {
	Row int64
	// Depth is greater than that of the row's parents, unless they are in a cycle with it.
	Depth int32
	// InCycle says that the row is its own ancestor.
	InCycle bool
}

var seed = maphash.MakeSeed()

func hash(column int, text string, folded bool) uint64 {
	type key struct {
		column int
		text   string
		folded bool
	}
	return maphash.Comparable(seed, key{column, text, folded})
}

// Add starts a row. Rows are added in the file's order.
func (g *Graph) Add(row int64) { g.rows = append(g.rows, row) }

func (g *Graph) last() int32 { return int32(len(g.rows) - 1) }

// Named gives the last row a name that the cells of a parent column may hold.
func (g *Graph) Named(column int, exact, folded string) {
	g.names = append(g.names, name{hash(column, exact, false), g.last()}, name{hash(column, folded, true), g.last()})
}

// Needs makes the last row come after those with a name: the exact one or, if no row has that, the folded one.
func (g *Graph) Needs(column int, exact, folded string) {
	g.needs = append(g.needs, need{hash(column, exact, false), hash(column, folded, true), g.last()})
}

// maxNamesakes bounds the work on a name that many rows have. Two already make it ambiguous.
const maxNamesakes = 8

func (g *Graph) parents(row int32) (parents []int32) {
	first, _ := slices.BinarySearchFunc(g.needs, row, func(n need, row int32) int { return cmp.Compare(n.row, row) })
	for _, n := range g.needs[first:] {
		if n.row != row {
			break
		}
		for _, wanted := range [...]uint64{n.exact, n.folded} {
			at, found := slices.BinarySearchFunc(g.names, wanted, func(n name, hash uint64) int { return cmp.Compare(n.hash, hash) })
			for i := at; i < min(at+maxNamesakes, len(g.names)) && g.names[i].hash == wanted; i++ {
				// A row named "a" whose parent is "A" means another.
				if parent := g.names[i].row; parent != row || wanted == n.exact {
					parents = append(parents, parent)
				}
			}
			if found {
				break
			}
		}
	}
	return parents
}

// Order returns all the rows, by depth and then as they were added. It is never nil.
func (g *Graph) Order() []Step {
	slices.SortFunc(g.names, func(a, b name) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.row, b.row)) })
	s := search{graph: g, steps: make([]Step, len(g.rows)), low: make([]int32, len(g.rows))}
	for row := range int32(len(g.rows)) {
		if s.low[row] == 0 {
			s.visit(row)
		}
	}
	slices.SortStableFunc(s.steps, func(a, b Step) int { return cmp.Compare(a.Depth, b.Depth) })
	return s.steps
}

// search is Tarjan's, for strongly connected components. It finishes parents before their children.
type search struct {
	graph *Graph
	steps []Step
	// low is 0 for a row not yet visited, and finished once its component is complete.
	low     []int32
	stack   []int32
	visited int32
}

const finished = -1

func (s *search) visit(row int32) {
	s.visited++
	index, step := s.visited, &s.steps[row]
	s.low[row], s.stack, step.Row = index, append(s.stack, row), s.graph.rows[row]
	for _, parent := range s.graph.parents(row) {
		if s.low[parent] == 0 {
			s.visit(parent)
		}
		if s.low[parent] == finished {
			step.Depth = max(step.Depth, s.steps[parent].Depth+1)
		} else {
			s.low[row], step.InCycle = min(s.low[row], s.low[parent]), true
		}
	}
	if s.low[row] != index {
		return
	}
	start := len(s.stack) - 1
	for ; s.stack[start] != row; start-- {
		step.Depth = max(step.Depth, s.steps[s.stack[start]].Depth)
	}
	for _, member := range s.stack[start:] {
		s.low[member], s.steps[member].Depth = finished, step.Depth
	}
	s.stack = s.stack[:start]
}
