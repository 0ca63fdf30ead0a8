package browsertest

import (
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
)

// importForm opens a fresh form, and uploads a file.
func (b *browser) importForm(definition, name, content string) {
	b.t.Helper()
	b.visit("#/")
	b.seeNo("dialog", "")
	b.visit("#/?new=import&definition=budget/" + definition)
	b.upload(name, content)
}

func TestChoicesForOneFileDoNotHarmTheNext(t *testing.T) {
	parallel(t)
	s := newStack(t)
	b := s.signIn(ana)
	const applied = "Your choices from last time were applied"
	wantImported := func(code, want string) {
		t.Helper()
		b.click(".dialog-foot button", "Import")
		b.see(".banner.success", "1 row imported")
		s.wantValue(want, `SELECT name || '=' || trim_scale(amount) FROM lines WHERE code = $1`, code)
	}

	b.importForm("lines.import", "january.csv", "code;name;Valor\nA1;Papel;7\n")
	b.fill("mapping.amount", "Valor")
	wantImported("A1", "Papel=7")

	// The mapping outlasts another encoding.
	b.importForm("lines.import", "february.csv", "code;name;Valor\nA2;Papeler\xeda;1,500\n")
	b.fill("encoding", "Western (Windows-1252)")
	b.see("p", applied+": Column matching.")
	b.fill("decimal", "Comma (1234,56)")
	b.see("td", "1.5")
	wantImported("A2", "Papelería=1.5")

	// The encoding and the decimal mark stay with their file.
	b.importForm("lines.import", "march.csv", "code,name,Valor\nA3,Papelería,\"1,500\"\n")
	b.see("p", applied+": Column matching.")
	wantImported("A3", "Papelería=1500")

	b.importForm("lines.import", "april.csv", "code,name,Valor\nA4,Papel,4\n")
	b.click("button", "Start afresh")
	b.seeNo("th", "Amount")
	b.seeNo("p", applied)

	// A corrected workbook is read from the sheet that was chosen.
	workbook := func(amount string) string {
		return string(xlsxtest.Book{Sheets: []xlsxtest.Sheet{
			{Name: "Draft", Rows: xlsxtest.Row("code", "name") + xlsxtest.Row("B1", "Draft")},
			{Name: "Final", Rows: xlsxtest.Row("code", "name", "Total") + xlsxtest.Row("B1", "Final", amount)},
		}}.Bytes())
	}
	b.importForm("lines.import", "budget.xlsx", workbook("plenty"))
	b.see(".warned:has([name=sheet])", "others have the import's columns too")
	b.fill("sheet", "Final")
	b.fill("mapping.amount", "Total")
	b.see("mark", "plenty")
	b.click("button", "Dry run")
	b.click("button", "Upload corrected file")
	b.upload("budget.xlsx", workbook("8"))
	b.see("p", applied+": Column matching, Sheet.")
	b.screenshot("correcting-a-dry-run")
	wantImported("B1", "Final=8")

	// Every bad cell of a row is shown, and the row counts once.
	b.importForm("lines.import", "bad.csv", "code,name,amount\n,,plenty\nC1,Good,1\n")
	b.until(`probe.all("mark").length === 3 && probe.all(".notes .danger").length === 3`)
	b.screenshot("three-reasons")
	b.click(".dialog-foot button", "Import")
	b.see(".banner", "1 rejected")
	b.until(`probe.all(".reason h3").map((title) => title.innerText).sort().join() === "Amount,Code,Name"`)
}

func TestThePagesLanguageStandsInForTheTokensLocale(t *testing.T) {
	parallel(t)
	s := newStack(t)
	user := ana
	user.Locale = ""
	b := s.signIn(user)
	b.click("[popovertarget=account]", "")
	b.fill("language", "Español")

	b.visit("#/?new=import&definition=budget/lines.import")
	if _, template := b.download("Plantilla CSV"); !strings.Contains(template, "Code;Name") {
		t.Errorf("the template is %q, without a Spanish file's semicolons", template)
	}
	b.upload("presupuesto.csv", "code;name;amount\nA1;Papel;1.500\nA2;Renta;250.000\n")
	b.see("td", "250000")
	b.click(".dialog-foot button", "Importar")
	b.see(".banner.success", "2 filas importadas")
	s.wantValue("1500 250000", `SELECT string_agg(trim_scale(amount)::text, ' ' ORDER BY code) FROM lines`)

	// Colombia's usual way to write this date is 4/05/2026.
	user.Locale = "es-CO"
	b = s.signIn(user)
	b.importForm("products.import", "productos.csv", "code;since\nP1;04/05/2026\n")
	b.see("td", "4 de may")
}
