package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func exactKey(header string) string { return strings.ToLower(grid.Clean(header)) }

// nameIndex finds the column that a header stands for.
type nameIndex struct {
	// folded holds -1 for a key that two columns share.
	exact, folded map[string]int
}

func newNameIndex(columns []Column) *nameIndex {
	names := &nameIndex{exact: map[string]int{}, folded: map[string]int{}}
	for i, column := range columns {
		for _, spelling := range column.spellings() {
			key := value.Fold(spelling)
			if owner, taken := names.folded[key]; taken && owner != i {
				names.folded[key] = -1
			} else {
				names.folded[key] = i
			}
			names.exact[exactKey(spelling)] = i
		}
	}
	return names
}

// column returns an index, or -1. A unit after the name is no part of it.
func (n *nameIndex) column(header string) int {
	i := n.byWholeName(header)
	if i < 0 {
		if name, _, hasUnit := value.CutUnit(header); hasUnit {
			return n.byWholeName(name)
		}
	}
	return i
}

func (n *nameIndex) byWholeName(header string) int {
	if header == "" {
		return -1
	}
	if i, ok := n.exact[exactKey(header)]; ok {
		return i
	}
	if i, ok := n.folded[value.Fold(header)]; ok {
		return i
	}
	return -1
}

// countMatches counts the columns that a row would supply as the header.
func (s *scan) countMatches(header []string) int {
	found := map[int]bool{}
	for _, text := range header {
		if column := s.names.column(text); column >= 0 {
			found[column] = true
		}
	}
	for name, ref := range s.Options.Mapping {
		if ref.Header != "" && len(positionsOf(header, ref.Header)) > 0 {
			found[columnIndex(s.Columns, name)] = true
		}
	}
	return len(found)
}

// positionsOf finds a header or a sheet that an option names, as exactly as it can.
func positionsOf(header []string, wanted string) (positions []int) {
	for _, key := range []func(string) string{grid.Clean, exactKey, value.Fold} {
		wantedKey := key(wanted)
		for i, text := range header {
			if text != "" && key(text) == wantedKey {
				positions = append(positions, i+1)
			}
		}
		if positions != nil {
			break
		}
	}
	return positions
}

func (s *scan) mapsByPosition() bool {
	for _, ref := range s.Options.Mapping {
		if ref.Position > 0 {
			return true
		}
	}
	return false
}

// findByHeader returns the position of the header that stands for a column, or 0.
func (s *scan) findByHeader(column int) (int, error) {
	var positions []int
	for i, owner := range s.owners {
		if owner == column && !s.plan.inReport(i+1) {
			positions = append(positions, i+1)
		}
	}
	header := s.plan.Header
	// "Amount" wins over "Amount (USD)".
	if whole := slices.DeleteFunc(slices.Clone(positions), func(p int) bool { return s.names.byWholeName(header[p-1]) < 0 }); len(whole) > 0 {
		positions = whole
	}
	if len(positions) > 1 {
		// It also wins over "Amount %", but not over "Importe" or "AMOUNT".
		exact := slices.DeleteFunc(slices.Clone(positions), func(p int) bool {
			_, known := s.names.exact[exactKey(header[p-1])]
			return !known
		})
		if len(exact) == 1 && !slices.ContainsFunc(positions, func(p int) bool { return !addsSymbol(header[p-1], header[exact[0]-1]) && p != exact[0] }) {
			positions = exact
		}
	}
	return s.single(column, positions)
}

// addsSymbol tells whether header is plain and a sign that changes its meaning.
func addsSymbol(header, plain string) bool {
	return value.Fold(header) == value.Fold(plain) && strings.ContainsAny(header, "%#$€₽")
}

func (s *scan) single(column int, positions []int) (int, error) {
	switch len(positions) {
	case 0:
		return 0, nil
	case 1:
		return positions[0], nil
	}
	return 0, grid.Refuse("duplicate_column", tasks.Text{
		"en": "Columns %s and %s both stand for %s. Delete one, or pick one by its position in the `mapping` option.",
		"es": "Las columnas %s y %s corresponden a %s. Elimine una o elija una por su posición en la opción `mapping`.",
		"ru": "Столбцы %s и %s оба соответствуют %s. Удалите один или укажите номер нужного в параметре `mapping`.",
	}, s.describe(positions[0]), s.describe(positions[1]), label(s.Columns[column]))
}

// describe names a column of the file, as in: 2 (B, "amount").
func (s *scan) describe(position int) string {
	if header := s.plan.Header[position-1]; header != "" {
		return fmt.Sprintf("%d (%s, %q)", position, xlsx.ColumnName(position), excerpt(header))
	}
	return fmt.Sprintf("%d (%s)", position, xlsx.ColumnName(position))
}

func (s *scan) findMapped(column int, ref tasks.ColumnRef) (int, error) {
	name := s.Columns[column].Name
	switch {
	case ref == (tasks.ColumnRef{}) && s.Columns[column].Required:
		return 0, requiredUnread(s.Columns[column])
	case ref.Position > len(s.plan.Header):
		return 0, grid.Refuse("mapping_not_found", tasks.Text{
			"en": "The `mapping` option puts %q in column %d, but the file's last column is %d.",
			"es": "La opción `mapping` sitúa %q en la columna %d, pero la última columna del archivo es la %d.",
			"ru": "Параметр `mapping` помещает %q в столбец %d, но последний столбец файла — %d.",
		}, excerpt(name), ref.Position, len(s.plan.Header))
	case ref.Position > 0 || ref.Header == "":
		return ref.Position, nil
	}
	positions := positionsOf(s.plan.Header, ref.Header)
	if positions == nil {
		return 0, grid.Refuse("mapping_not_found", tasks.Text{
			"en": "The `mapping` option takes %q from the header %q, which the file does not have.",
			"es": "La opción `mapping` toma %q del encabezado %q, que no está en el archivo.",
			"ru": "Параметр `mapping` берёт %q из столбца %q, но такого заголовка в файле нет.",
		}, excerpt(name), excerpt(ref.Header))
	}
	return s.single(column, positions)
}

// mapColumns places each column by the mapping option or else by find. It goes
// on after a failure, so that a preview shows all that it can.
func (s *scan) mapColumns(find func(column int) (int, error)) error {
	p := &s.plan
	for _, text := range p.Header {
		s.owners = append(s.owners, s.names.column(text))
	}
	var (
		failure error
		missing []Column
	)
	s.positions = make([]int, len(s.Columns))
	for i, column := range s.Columns {
		var err error
		if ref, mapped := s.Options.Mapping[column.Name]; mapped {
			s.positions[i], err = s.findMapped(i, ref)
		} else {
			s.positions[i], err = find(i)
		}
		failure = cmp.Or(failure, err)
		if s.positions[i] > 0 {
			p.Columns = append(p.Columns, PlannedColumn{Name: column.Name, Type: column.Type, Position: s.positions[i]})
		} else if column.Required || slices.Contains(s.GroupBy, column.Name) {
			missing = append(missing, column)
		}
	}
	switch {
	case failure != nil:
		return failure
	case missing != nil:
		return s.missingColumns(missing)
	case p.Columns == nil:
		return s.missingColumns(s.unmapped())
	}
	for _, name := range s.GroupBy {
		p.GroupBy = append(p.GroupBy, s.positions[columnIndex(s.Columns, name)])
	}
	s.startStats()
	return nil
}

func requiredUnread(column Column) *tasks.Failure {
	return grid.Refuse("missing_column", tasks.Text{
		"en": "%s is required, but the `mapping` option leaves it unread. Choose a column of the file for it.",
		"es": "%s es obligatoria, pero la opción `mapping` la deja sin leer. Elija para ella una columna del archivo.",
		"ru": "Столбец %s обязателен, но параметр `mapping` оставляет его непрочитанным. Выберите для него столбец файла.",
	}, label(column))
}

func (s *scan) unmapped() (columns []Column) {
	for i, column := range s.Columns {
		if s.positions[i] == 0 {
			columns = append(columns, column)
		}
	}
	return columns
}

func (s *scan) missingColumns(columns []Column) *tasks.Failure {
	found := slices.DeleteFunc(slices.Clone(s.plan.Header), func(h string) bool { return h == "" })
	// A row that names no column may be data, and so hold a sensitive value.
	mayLeak := s.plan.Columns == nil && slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Sensitive })
	if mayLeak || len(found) == 0 {
		return grid.Refuse("missing_column", tasks.Text{
			"en": "The file has no column for %s. Add or rename the header, or set the `mapping` option.",
			"es": "El archivo no tiene columna para %s. Agregue o renombre el encabezado, o indique la opción `mapping`.",
			"ru": "В файле нет столбца для %s. Добавьте или переименуйте заголовок либо задайте параметр `mapping`.",
		}, label(columns...))
	}
	return grid.Refuse("missing_column", tasks.Text{
		"en": "The file has no column for %s. Its header, on row %d, has %s. Add or rename the column, or set the `mapping` option.",
		"es": "El archivo no tiene columna para %s. Su encabezado, en la fila %d, tiene %s. Agregue o renombre la columna, o indique la opción `mapping`.",
		"ru": "В файле нет столбца для %s. В заголовке (строка %d) есть %s. Добавьте или переименуйте столбец либо задайте параметр `mapping`.",
	}, label(columns...), *s.headerRow, quoteList(found))
}
