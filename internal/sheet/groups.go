package sheet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// grouper follows the key of the current group.
type grouper struct {
	started      bool
	key, scratch []byte
	// continued is the last answer of continues.
	continued bool
	// first has the grouping cells of the group's first row.
	first []grid.Cell
}

// cell is [Plan.cell] for the row that continues saw last. An empty grouping cell
// of a row that continues a group has the group's value.
func (g *grouper) cell(p *Plan, cells []grid.Cell, position int) grid.Cell {
	cell := p.cell(cells, position)
	if cell.Text == "" && g.continued {
		if i := slices.Index(p.GroupBy, position); i >= 0 {
			return g.first[i]
		}
	}
	return cell
}

// continues tells whether a row belongs to the group of the one before: its
// grouping cells are the same, or all empty. A subtotal belongs to none.
func (g *grouper) continues(p *Plan, row grid.Row) bool {
	if len(p.GroupBy) == 0 {
		return false
	}
	cells := row.Cells
	if p.isTotals(row) {
		g.started, g.continued = false, false
		return false
	}
	key, empty := g.scratch[:0], true
	for _, position := range p.GroupBy {
		text := grid.Clean(p.cell(cells, position).Text)
		key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
		empty = empty && text == ""
	}
	if g.continued = g.started && (empty || bytes.Equal(key, g.key)); g.continued {
		g.scratch = key
		return true
	}
	g.started, g.key, g.scratch = true, key, g.key
	g.first = g.first[:0]
	for _, position := range p.GroupBy {
		g.first = append(g.first, p.cell(cells, position))
	}
	return false
}

// groupStarts finds a key that comes back, in 16 bytes a group. Its seed is
// random, so two keys whose hashes collide will not do so in a retry.
type groupStarts struct {
	seed maphash.Seed
	// Many short slices grow without doubling the memory.
	buckets [256][]groupStart
}

type groupStart struct {
	hash uint64
	row  int64
}

func (g *groupStarts) add(key []byte, row int64) {
	hash := maphash.Bytes(g.seed, key)
	g.buckets[byte(hash)] = append(g.buckets[byte(hash)], groupStart{hash, row})
}

// check refuses the earliest group that comes back.
func (g *groupStarts) check(columns []Column) error {
	var first, again int64
	for _, bucket := range &g.buckets {
		slices.SortFunc(bucket, func(a, b groupStart) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.row, b.row)) })
		for i := 1; i < len(bucket); i++ {
			if bucket[i].hash == bucket[i-1].hash && (again == 0 || bucket[i].row < again) {
				first, again = bucket[i-1].row, bucket[i].row
			}
		}
	}
	if again == 0 {
		return nil
	}
	return grid.Refuse("split_group", tasks.Text{
		"en": "Row %d belongs with row %d, but other rows come between them. Sort the file by %s, so that each group's rows are together.",
		"es": "La fila %d va con la fila %d, pero hay otras filas entre ellas. Ordene el archivo por %s para que las filas de cada grupo queden juntas.",
		"ru": "Строка %d относится к той же группе, что и строка %d, но между ними есть другие. Отсортируйте файл по %s, чтобы строки каждой группы шли подряд.",
	}, again, first, label(columns...))
}
