package sheet

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const maxHeaderRows = 3

// joinHeaderRows replaces a header of several rows, one of which is at index, with a
// single row, and returns that row's index. "Amount" over "Plan" and "Actual" becomes
// "Amount Plan" and "Amount Actual". It goes by the shape of the rows, because a
// workbook lists its merged cells only after them, and a CSV not at all.
func (s *scan) joinHeaderRows(l *peekedRows, index int) int {
	for first := max(0, index-maxHeaderRows+1); first <= index; first++ {
		for last := min(first+maxHeaderRows, len(l.rows)) - 1; last > first && last >= index; last-- {
			rows := l.rows[first : last+1]
			titles := s.joinTitles(rows)
			if titles == nil {
				continue
			}
			header := grid.Row{Number: rows[0].Number, Offset: rows[0].Offset, End: l.rows[last].End}
			for _, title := range titles {
				header.Cells = append(header.Cells, grid.Cell{Text: title})
			}
			l.lastHeaderRow = l.rows[last].Number
			l.rows = slices.Replace(l.rows, first, last+1, header)
			s.note(tasks.Text{
				"en": "The header takes rows %d to %d, whose titles were joined.",
				"es": "El encabezado ocupa las filas %d a %d, cuyos títulos se unieron.",
				"ru": "Заголовок занимает строки с %d по %d; их названия объединены.",
			}, header.Number, l.lastHeaderRow)
			return first
		}
	}
	return index
}

// joinTitles returns nil unless the rows make one header.
func (s *scan) joinTitles(rows []grid.Row) []string {
	width := widest(rows)
	textsOf := func(row grid.Row) []string {
		return append(s.headerTexts(row.Cells), make([]string, width-len(row.Cells))...)
	}
	if rows[len(rows)-1].Number-rows[0].Number != int64(len(rows)-1) {
		return nil
	}
	titles := textsOf(rows[len(rows)-1])
	for _, row := range slices.Backward(rows[:len(rows)-1]) {
		if titles = s.joinTwoRows(textsOf(row), titles); titles == nil {
			return nil
		}
	}
	return titles
}

func (s *scan) joinTwoRows(upper, lower []string) []string {
	titles := slices.Clone(lower)
	// A row of data under a header has no gaps under its titles, and names no column.
	joined, isHeader := false, s.countMatches(lower) > 0
	for i := 0; i < len(upper); {
		end := i + 1
		for upper[i] != "" && lower[i] != "" && end < len(upper) && lower[end] != "" && (upper[end] == "" || upper[end] == upper[i]) {
			end++
		}
		switch {
		case end > i+1 && slices.ContainsFunc(lower[i:end], func(title string) bool { return s.namesOneColumn(title, lower) }):
		case end > i+1:
			for j := i; j < end; j++ {
				titles[j], joined = upper[i]+" "+lower[j], true
			}
		case lower[i] == "" || lower[i] == upper[i]:
			titles[i], isHeader = upper[i], isHeader || upper[i] != "" || len(upper) > 2 && i == 0
		case upper[i] != "":
			return nil
		}
		i = end
	}
	if !joined || !isHeader {
		return nil
	}
	return titles
}

// namesOneColumn tells whether a title needs none above it to find its column.
func (s *scan) namesOneColumn(title string, header []string) bool {
	return s.countMatches([]string{title}) > 0 && !slices.Contains(header[slices.Index(header, title)+1:], title)
}

// skipColumnNumbers leaves out a row 1, 2, 3 under the header, as printed forms have.
// Such a row may be data too, unless the rows below have words where it has numbers.
func (s *scan) skipColumnNumbers(l *peekedRows) {
	p := &s.plan
	if len(l.rows) == 0 || p.Report != 0 || !p.numbersColumns(l.rows[0].Cells) {
		return
	}
	row, below := l.rows[0], l.rows[1:]
	words, texts := 0, 0
	for _, column := range p.Columns {
		if column.Type == TypeText {
			texts++
		}
		if !value.AllDigits(strings.Trim(p.cell(row.Cells, column.Position).Text, "().")) {
			continue
		}
		filled, numbers := 0, 0
		for _, other := range below {
			if text := p.cell(other.Cells, column.Position).Text; text != "" && !p.numbersColumns(other.Cells) {
				if filled++; value.IsNumber(text) {
					numbers++
				}
			}
		}
		if numbers == 0 {
			words += filled
		}
	}
	// Typed columns beside text ones show a real table, where less is proof enough.
	mixedTypes := texts > 0 && texts < len(p.Columns)
	if words < 2 && (!mixedTypes || words == 0 && (len(below) > 0 || len(p.Columns) < 3)) {
		return
	}
	l.rows, p.NumberedColumns, p.Start = below, true, Position{Offset: row.End, Row: row.Number + 1}
	s.warn("column_numbers", "", tasks.Text{
		"en": "Row %d only numbers the columns (%s), so it was not imported. If it is data, move it below another row.",
		"es": "La fila %d solo numera las columnas (%s), así que no se importó. Si son datos, póngala debajo de otra fila.",
		"ru": "Строка %d только нумерует столбцы (%s), поэтому не импортирована. Если это данные, перенесите её ниже другой строки.",
	}, row.Number, excerpt(strings.Join(slices.DeleteFunc(s.headerTexts(row.Cells), func(text string) bool { return text == "" }), ", ")))
}

// numbersColumns tells whether a row counts from 1 under the header's titles. The first
// columns may have letters, and a wide table may skip the numbers of deleted columns.
func (p *Plan) numbersColumns(cells []grid.Cell) bool {
	const leastForGaps = 4
	count, last := 0, 0
	for i, title := range p.Header {
		text := strings.Trim(unpadded(p.cell(cells, i+1)), "().")
		letter, size := utf8.DecodeRuneInString(text)
		if p.inReport(i+1) || text == "" && title == "" || count == 0 && size == len(text) && unicode.IsUpper(letter) && i < 2 && letter == firstLetter(letter)+rune(i) {
			continue
		}
		n, err := strconv.Atoi(text)
		if err != nil || n <= last || count == 0 && n != 1 {
			return false
		}
		count, last = count+1, n
	}
	letters := p.countFilled(cells) - count
	return count >= 2+min(letters, 1) && (last == count || count >= leastForGaps && last <= count+count/2)
}

// firstLetter is that of a capital's alphabet.
func firstLetter(r rune) rune {
	if unicode.Is(unicode.Cyrillic, r) {
		return 'А'
	}
	return 'A'
}
