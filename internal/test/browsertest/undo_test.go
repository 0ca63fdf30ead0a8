package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestFromBadRowsToACorrectedImportAndItsUndo(t *testing.T) {
	parallel(t)
	s := newStack(t)
	b := s.signIn(storekeeper("en"))
	const original = "S1|Saw|10|1|t S2|Rake|20|2|t S3|Hoe|30|2|t"

	t.Log("the dry run shows the changes, and saves none")
	b.click("button", "Import")
	b.upload("stock.csv", "code,name,amount,shelf,pin\nS1,SAW,10,Garden,secret1\nS2,RAKE,25,Garden,\nS3,HOE,plenty,Garden,\n"+
		"S4,"+markup+",40,Tools,\nS5,Axe,50,Toolz,\n")
	b.click(".dialog-foot .primary", "Dry run")
	b.see(".column-counts .warning", "Name Every row (2)")
	b.see(".column-counts .info", "Amount 1 of 2 rows")
	b.see("[data-action=update] tr", "2 S1 Before: Saw → After: SAW Before: Tools → After: Garden Before: empty → After: •••")
	b.see("[data-action=insert]", "Would be added 1 row")
	b.see("[data-action=insert] tr", "5 S4 "+markup+" 40 Tools")
	b.seeNo("dialog", "secret1")
	b.seeNo("button", "Undo")
	b.audit("changes")
	name, file := b.download("All changes (CSV)")
	if name != "stock.import-changes.csv" || !strings.Contains(file, "S2,amount,20,25") || strings.Contains(file, "secret1") {
		t.Errorf("%s holds %q", name, file)
	}
	s.wantValue(original, allStock)

	t.Log("the import, and the correction of its two bad rows")
	b.click("button", "Import for real")
	b.see(".banner", "3 rows imported · 2 rejected")
	b.see("[data-action=update] h3", "Updated")
	const imported = "S1|SAW|10|2|t S2|RAKE|25|2|t S3|Hoe|30|2|t S4|" + markup + "|40|1|t"
	s.wantValue(imported, allStock)
	b.click("button", "Correct the rows here")
	b.fill("4.amount", "35")
	b.click("[role=group] button", "Tools")
	b.click(".dialog-foot .primary", "Import")
	b.see(".banner.success", "2 rows imported")
	s.wantValue("S1|SAW|10|2|t S2|RAKE|25|2|t S3|HOE|35|2|t S4|"+markup+"|40|1|t S5|Axe|50|1|t", allStock)

	t.Log("the first import points to the correction, which is undone first")
	b.click("a", "The import that this file corrects")
	b.see(".banner", "3 rows imported")
	b.see("#undo-until", "Possible until")
	b.click("button", "Undo this import")
	b.focusIsOn("Undo this import?")
	b.press(kb.Escape)
	b.focusIsOn("Undo this import…")
	b.press(kb.Enter)
	b.see(".effects", "1 row that it added will be deleted. 2 rows that it updated will get their old values back.")
	b.audit("undo")
	b.click(".banner.warning a", "View that import")
	b.see(".banner.success", "2 rows imported")
	b.click("button", "Undo this import")
	b.click("button", "Undo the import")
	b.see(".banner.success", "The import was undone Restored: 1 · Removed: 1")
	s.wantValue(imported, allStock)
	b.click("a", "The import that this undoes")
	b.see(".banner", "Ana Ruiz undid this import.")
	b.seeNo("button", "Undo")

	t.Log("a colleague's later change is kept, as the undo's dry run foretells")
	s.exec(`UPDATE stock SET amount = 26 WHERE code = 'S2'`)
	edited := strings.Replace(imported, "|25|", "|26|", 1)
	b.click("a", "The import that this file corrects")
	b.click("button", "Undo this import")
	b.see(".effects", "")
	b.seeNo(".banner", "A later import")
	b.click("button", "Dry run")
	b.see(".banner.warning", "The import can be undone, except for 1 row")
	b.see("[data-action=kept]", "Would be left as they are 1 row")
	s.wantValue(edited, allStock)
	b.click("button", "Undo for real")
	b.click("button", "Undo the import")
	b.see(".banner.warning", "The import was undone, except for 1 row")
	b.see("[data-action=kept] tr", "S2")
	b.see("[data-action=kept] .prose", "changed")
	b.audit("undone")
	s.wantValue("S1|Saw|10|1|t S2|RAKE|26|2|t S3|Hoe|30|2|t", allStock)

	t.Log("going back cannot undo it twice")
	evaluate[bool](b, `history.back(), true`)
	b.see("dialog", "Ana Ruiz undid this import.")
	b.seeNo("button", "Undo the import")
}

func TestManyChangesOnAPhoneInRussian(t *testing.T) {
	parallel(t)
	s := newStack(t)
	user := storekeeper("ru")
	var file strings.Builder
	file.WriteString("code;name;amount\nS1;" + strings.Repeat("Пила ", 20) + ";10,5\n")
	for i := range 12 {
		fmt.Fprintf(&file, "N%d;Гвоздь;1\n", i)
	}
	id := s.importFile(user, "stock.import", "stock.csv", file.String(), object{})
	s.await(id, tasks.StatusCompleted, 0)
	b := s.signIn(user)
	b.look(darkPhone)
	b.visit("#/finished?task=" + id)
	b.click("nav a", "Изменения")
	b.see("[data-action=update] tr", "Было: 10 → Стало: 10,5")
	b.see("[data-action=insert]", "Показано 10 из 12.")
	b.audit("dark-phone-changes")
	b.click("button", "Показать ещё")
	b.see("[data-action=insert] tr", "N11")
	b.focusIsOn("N11") // the table, since the button has gone
	b.click("button", "Откатить этот импорт")
	b.see(".effects", "Добавленные им строки (12) будут удалены.")
	b.audit("dark-phone-undo")
}
