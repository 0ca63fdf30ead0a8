package main

import (
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestUndoOfLinesNeverLosesALaterEdit(t *testing.T) {
	f := setUp(t, tasks.Config{BatchRows: 3})
	f.exec(`INSERT INTO budget.lines SELECT 'acme', 'north', code, 'Old', 'CC01', 1.50, '2026-01-31', true
		FROM unnest('{BACK,EDITED,GONE,RENAMED,SAME}'::text[]) code;
		INSERT INTO budget.lines VALUES ('acme', 'south', 'NEW', 'Theirs')`)
	imported := f.Run(ana, importLines.With(importParams{Mode: "upsert", Undoable: true}, csv("code,name,amount,valid_from",
		"BACK,New,,2026-02-28", "EDITED,Old,2,2026-01-31", "LOW,Negative,-1,", "GONE,New,2,", "RENAMED,Old,2,2026-01-31", "SAME,Old,1.50,2026-01-31",
		"NEW,New,2,", "FILLED,New,2,")))
	f.want("the changes", imported.Changes.Actions, map[tasks.Action]int64{"insert": 2, "update": 4})
	f.want("the changed columns", imported.Changes.Columns, map[string]int64{"name": 2, "amount": 4, "valid_from": 2})

	f.exec(`UPDATE budget.lines SET amount = 3 WHERE code = 'EDITED'; UPDATE budget.lines SET name = 'Later' WHERE code = 'RENAMED';
		UPDATE budget.lines SET active = true WHERE code = 'FILLED'; DELETE FROM budget.lines WHERE code = 'GONE'`)
	undone := f.Run(ana, importLines.Undoing(imported.ID))
	f.want("the counts", undone.Counts, map[string]int64{"restored": 2, "removed": 1, "kept": 3})
	f.want("the kept rows", undone.Changes.Actions, map[tasks.Action]int64{"kept": 3})
	f.want("the table", f.list(allLines), []string{
		"BACK|Old|CC01|1.50|2026-01-31|t", "EDITED|Old|CC01|3|2026-01-31|t", "FILLED|New|2|t", "NEW|Theirs",
		"RENAMED|Later|CC01|1.50|2026-01-31|t", "SAME|Old|CC01|1.50|2026-01-31|t",
	})
}

func TestLinesAreRecordedOnlyOnRequest(t *testing.T) {
	f := setUp(t, tasks.Config{})
	if plain := f.Run(ana, importLines.With(importParams{}, csv("code,name", "A,Plain"))); plain.Changes != nil {
		t.Errorf("it recorded %+v", plain.Changes)
	}
	imported := f.Run(ana, importLines.With(importParams{Undoable: true}, csv("code,name,amount", "A,Taken,", "B,New,", "C,Negative,-1")))
	f.want("the counts", f.Run(ana, importLines.Undoing(imported.ID)).Counts, map[string]int64{"removed": 1, "restored": 0})
	f.want("the table", f.list(allLines), []string{"A|Plain"})
}
