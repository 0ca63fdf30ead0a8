package chaos

import (
	"bytes"
	"encoding/csv"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// shape is a definition of the ledger's, and a way to launch it.
type shape struct {
	definition string
	options    tasks.FileOptions
	// clean files have no bad row.
	clean bool
	// mode is set for an import into the declared table.
	mode tasks.Mode
}

// undoable is an import into the declared table that is undone once it has ended.
const undoable = "undoable.import"

var (
	asXLSX = tasks.FileOptions{Format: tasks.FormatXLSX}
	shapes = []shape{
		{definition: "row"},
		{definition: "batch"},
		{definition: "batch", options: asXLSX},
		{definition: "batch", options: tasks.FileOptions{DryRun: true}},
		{definition: "parallel"},
		{definition: "grouped"},
		{definition: "atomic"},
		{definition: "atomic", clean: true},
		{definition: "tree"},
		{definition: "sql"},
		{definition: "gorm"},
		{definition: "stock.import", mode: tasks.ModeUpsert},
		{definition: "stock.import", mode: tasks.ModeSync},
		{definition: undoable, mode: tasks.ModeUpsert},
		{definition: undoable, mode: tasks.ModeSync},
		{definition: "export"},
		{definition: "export", options: asXLSX},
		{definition: "post"},
		{definition: "parent"},
	}
)

func (s shape) isImport() bool {
	return s.definition != "export" && s.definition != "post" && s.definition != "parent"
}

// isWhole reports whether the task is one transaction.
func (s shape) isWhole() bool { return s.definition == "atomic" || s.options.DryRun }

// job is one launch, with what has to come of each of its rows.
type job struct {
	shape
	clerk tasks.Actor
	// key is the task's subject and its idempotency key.
	key string
	// rows[i] has n = i+1.
	rows []row
	// undoID is empty unless the import was undone.
	id, undoID string
}

type row struct {
	amount, group, parent string
	// bad rows have to be rejected. An orphan is written first, and rejected later.
	bad, orphan bool
}

func newJob(rng *rand.Rand, s shape, key string) *job {
	size := 150 + rng.IntN(600)
	switch {
	case rng.IntN(6) == 0:
		size = 1 + rng.IntN(99) // runs inline
	case s.isWhole():
		size /= 3
	}
	j := &job{shape: s, clerk: pick(rng, clerks), key: key, rows: make([]row, size)}
	group := 0
	for i := range j.rows {
		if rng.IntN(4) == 0 {
			group++
		}
		j.rows[i] = row{amount: strconv.Itoa(i + 1), group: "g" + strconv.Itoa(group)}
		if !s.isImport() {
			continue
		}
		j.rows[i].amount = strconv.Itoa(100 + rng.IntN(1e6))
		if !s.clean && rng.IntN(60) == 0 {
			// Refused by the column's type, by the table's check, and by the handler.
			j.rows[i].amount, j.rows[i].bad = pick(rng, []string{"many", "-1", "13"}), true
		}
	}
	switch s.definition {
	case "grouped":
		j.spoilGroups()
	case "tree":
		j.chooseParents(rng)
	case "stock.import", undoable:
		j.clerk.Company = key
	}
	return j
}

func (j *job) spoilGroups() {
	spoilt := map[string]bool{}
	for _, r := range j.rows {
		spoilt[r.group] = spoilt[r.group] || r.bad
	}
	for i, r := range j.rows {
		j.rows[i].bad = spoilt[r.group]
	}
}

// chooseParents gives each row a sound parent further down the file, or a missing one.
func (j *job) chooseParents(rng *rand.Rand) {
	parents := []string{""}
	for i := range slices.Backward(j.rows) {
		switch r := &j.rows[i]; {
		case r.bad:
		case rng.IntN(50) == 0:
			r.parent, r.bad, r.orphan = strconv.Itoa(len(j.rows)+1), true, true
		default:
			r.parent = pick(rng, parents)
			parents = append(parents, strconv.Itoa(i+1))
		}
	}
}

// file is the import's upload.
func (j *job) file() (name string, content []byte, err error) {
	table := [][]string{{"n", "amount", "group", "parent"}}
	for i, r := range j.rows {
		table = append(table, []string{strconv.Itoa(i + 1), r.amount, r.group, r.parent})
	}
	var out bytes.Buffer
	if j.options.Format != tasks.FormatXLSX {
		err := csv.NewWriter(&out).WriteAll(table)
		return "entries.csv", out.Bytes(), err
	}
	book := excelize.NewFile()
	defer book.Close()
	for i := range table {
		if err := book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &table[i]); err != nil {
			return "", nil, err
		}
	}
	err = book.Write(&out)
	return "entries.xlsx", out.Bytes(), err
}

// readTable returns the rows of a result file, without its header.
func (j *job) readTable(file io.Reader) (table [][]string, err error) {
	if j.options.Format != tasks.FormatXLSX {
		table, err = csv.NewReader(file).ReadAll()
	} else if book, openErr := excelize.OpenReader(file); openErr != nil {
		err = openErr
	} else {
		defer book.Close()
		table, err = book.GetRows(book.GetSheetName(0), excelize.Options{RawCellValue: true})
	}
	return table[min(1, len(table)):], err
}

// sharedWith shares every parent, and so its children.
func (s shape) sharedWith() []string {
	if s.definition == "parent" {
		return []string{"ledger"}
	}
	return nil
}
