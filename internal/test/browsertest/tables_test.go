package browsertest

import (
	"archive/zip"
	"html"
	"io/fs"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const stockSchema = `
	CREATE TABLE shelves (id serial PRIMARY KEY, tenant text NOT NULL, name text NOT NULL, UNIQUE (tenant, name));
	INSERT INTO shelves (tenant, name) VALUES ('acme', 'Tools'), ('acme', 'Garden'), ('other', 'Theirs');
	CREATE TABLE stock (tenant text, code text, name text, amount numeric, shelf_id int REFERENCES shelves,
		active boolean NOT NULL DEFAULT true, pin text, PRIMARY KEY (tenant, code));
	INSERT INTO stock VALUES ('acme', 'S1', 'Saw', 10, 1), ('acme', 'S2', 'Rake', 20, 2), ('acme', 'S3', 'Hoe', 30, 2)`

var stock = tasks.Table{
	Name: "stock", Title: text("Stock", "Склад"), Roles: []string{"stock"}, Scope: map[string]string{"tenant": "tenant"}, Key: []string{"code"},
	Columns: []tasks.TableColumn{
		{Name: "code", Title: labels["code"]},
		{Name: "name", Title: labels["name"]},
		{Name: "amount", Title: labels["amount"]},
		{Name: "shelf", Title: text("Shelf", "Полка"), Column: "shelf_id", LookUp: []string{"name"}},
		{Name: "active"},
		{Name: "pin", Sensitive: true},
	},
	Missing: tasks.Missing{Set: map[string]any{"active": false}}, Filters: []string{"active"}, Undo: true,
}

const allStock = `SELECT string_agg(concat_ws('|', code, name, amount, shelf_id, active), ' ' ORDER BY code) FROM stock`

func storekeeper(locale string) tasks.Actor {
	user := ana
	user.Roles, user.Locale = []string{"stock"}, locale
	return user
}

func TestATablesModesAndCountsAreInAClerksWords(t *testing.T) {
	parallel(t)
	s := newStack(t)
	b := s.signIn(storekeeper("en"))
	b.click("button", "Import")
	b.upload("list.csv", "code,amount,shelf\nS1,10,Tools\nS2,25,Gardne\nS4,40,tools\n")
	b.see("label", "Only update Rows that exist are updated")
	b.click("label", "Replace the whole list")
	b.see(".dialog-foot", "A dry run first shows which rows would go.")
	b.seeNo(".dialog-foot button", "Import")
	b.audit("table-modes")
	b.click(".dialog-foot .primary", "Dry run")
	b.see(".banner", "1 saved row is not in the file.")
	b.see(".figures", "Added (if imported) 1 Updated (if imported) 0 Unchanged (if imported) 1 Not in the file (if imported) 1")
	b.see("[data-action=missing]", "Would be taken off the list: not in the file 1 row Code Active S3 Before: Yes → After: No")
	b.screenshot("table-dry-run")

	// The corrected list is still the complete list.
	b.click("button", "Correct the rows here")
	b.click("[role=group] button", "Garden")
	b.seeNo("button", "Import for real")
	b.click(".dialog-foot .primary", "Dry run")
	b.see("[data-action=missing]", "S3")
	b.click("button", "Import for real")
	b.see(".banner.success", "1 saved row is not in the file.")
	b.see(".figures", "Added 1 Updated 1 Unchanged 1 Not in the file 1")
	b.see(".facts", "Replace the whole list The file is the complete list.")
	s.wantValue("S1|Saw|10|1|t S2|Rake|25|2|t S3|Hoe|30|2|f S4|40|1|t", allStock)
	b.press(kb.Escape)
	b.visit("#/finished")
	b.see("main .task", "Added: 1 · Updated: 1 · Unchanged: 1 · Not in the file: 1")

	// A filter that is left alone filters nothing.
	b.click("button", "Export")
	b.click(".dialog-foot button", "Export")
	b.see(".banner", "4 rows exported")
	b.press(kb.Escape)
	b.click("button", "Export")
	b.fill("active", "No")
	b.click(".dialog-foot button", "Export")
	b.see(".banner", "1 row exported")
}

func TestASyncThatWouldRemoveMostRowsSaysHowToGoOn(t *testing.T) {
	parallel(t)
	s := newStack(t)
	user := storekeeper("ru")
	const file = "code\nS1\n"
	id := s.importFile(user, "stock.import", "list.csv", file, object{"params": object{"mode": "sync"}})
	s.await(id, tasks.StatusFailed, 0)
	b := s.signIn(user)
	b.visit("#/failed?task=" + id)
	b.see(".banner.danger", "Допустимо отсутствующих строк")
	b.until(`!probe.find(".banner", "allow_missing") && probe.all(".ways button").length === 1`)
	b.screenshot("table-too-many-missing")
	b.click(".ways button", "")
	b.upload("list.csv", file)
	b.see("label", "Заменить весь список Файл — это полный список.")
	b.fill("allow_missing", "2")
	b.click(".dialog-foot .primary", "Проверить")
	b.see("[data-action=missing]", "Будет убрано из списка: нет в файле 2 строки")
	b.click("button", "Выполнить импорт")
	b.see("[data-action=missing]", "Убрано из списка")
	b.see(".banner.success", "В файле нет 2 сохранённых строк.")
	s.wantValue("S1", `SELECT string_agg(code, ' ') FROM stock WHERE active`)
}

func TestATemplateListsTheTenantsOwnNames(t *testing.T) {
	parallel(t)
	s := newStack(t)
	b := s.signIn(storekeeper("en"))
	b.click("button", "Import")
	_, template := b.download("Excel template")
	archive, err := zip.NewReader(strings.NewReader(template), int64(len(template)))
	s.check(err)
	sheet, err := fs.ReadFile(archive, "xl/worksheets/sheet1.xml")
	s.check(err)
	if !strings.Contains(html.UnescapeString(string(sheet)), `<formula1>"Garden,Tools"</formula1>`) {
		t.Errorf("the template's sheet is %s", sheet)
	}
}
