package main

import (
	"testing"
	"time"
)

func testUndo(t *testing.T, c clerk) {
	c.run(0, "import", "suppliers.import", c.write("first.csv", "code,name\nA,Ants\n"))
	imported := c.task(0, "import", "suppliers.import", c.write("second.csv", "code,name\nA,Asps\nB,Bees\n"))
	c.run(0, "show", imported.ID).says("changes "+imported.ID, "undo "+imported.ID, `Undo +possible until \d{4}-`)
	if until := imported.UndoUntil; until == nil || !until.Equal(imported.FinishedAt.Add(7*24*time.Hour)) {
		t.Errorf("an import that ended at %v can be undone until %v", imported.FinishedAt, until)
	}
	c.run(0, "changes", imported.ID).says(`2 +update +A +name: Ants → Asps`, `3 +insert +B +name: \(empty\) → Bees`)
	c.run(0, "changes", imported.ID, "-o", "-").says("2,update,A,name,Ants,Asps")

	names := func(want string) {
		t.Helper()
		var got string
		must(t, c.db.QueryRow(t.Context(), `SELECT string_agg(name, ' ' ORDER BY code) FROM budget.suppliers WHERE tenant = $1`, c.tenant).Scan(&got))
		if got != want {
			t.Errorf("the suppliers are %q, want %q", got, want)
		}
	}
	c.run(0, "undo", imported.ID, "--dry-run").says("Restored: 1")
	names("Asps Bees")
	c.run(0, "undo", imported.ID).says("Restored: 1", "Removed: 1")
	names("Ants")
	c.run(0, "show", imported.ID).says("undone by ana").lacks("undo " + imported.ID).lacks("possible until")
}
