package browsertest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// retype replaces the text of the control that has the focus.
func (b *browser) retype(text string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent("a", chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.press(text)
}

func (b *browser) cellHolds(name, value string) {
	b.t.Helper()
	b.until(js(`probe.find(%s)?.value === %s`, `[name="`+name+`"]`, value))
}

func TestRejectedRowsAreCorrectedByKeyboard(t *testing.T) {
	parallel(t)
	s := newStack(t)
	const lines = `SELECT string_agg(concat_ws('|', code, name, center, trim_scale(amount)), ' ' ORDER BY code) FROM lines`
	id := s.importLines(ana, "budget.csv", "code;name;center;amount\nA1;Rent;CC01;8,25\n"+
		"A2;;CC01;plenty\nA3;Fuel;CC1;1\nA4;Ink;CC1;2\nA5;Tea;CC1;3\nA1;Again;CC01;4\nA6;Junk;CC01;-1\n")
	s.await(id, tasks.StatusCompletedWithErrors, 0)
	b := s.signIn(ana)
	b.visit("#/finished?task=" + id)
	b.click("button", "Correct the rows here")
	b.see("dialog", "The other rows are already saved")
	b.see("th", "Amount As in 1234,56")
	b.see("[data-row='4']", "Cost centre CC1 does not exist.")
	b.see("[role=status]", "Corrected: 0 · Left out: 1 · Not changed: 5")
	b.audit("fix")

	// A screen reader hears a cell's place, that it is bad, and why.
	b.until(`(({ariaLabel, ariaInvalid}, about) => ariaLabel === "Name, row 3" && ariaInvalid === "true" && about.innerText.includes("required"))(
		probe.find("[name='3.name']"), probe.find("#" + probe.find("[name='3.name']").getAttribute("aria-describedby")))`)

	b.press(kb.Enter)
	b.focusIsOn("Name, row 3")
	b.press("=" + markup + kb.Enter)
	b.focusIsOn("Amount, row 3")
	b.retype("1.500" + kb.Enter)
	b.focusIsOn("Cost centre, row 4")
	b.press(kb.Tab)
	b.focusIsOn("CC01") // the handler's suggestion
	b.press(kb.Enter)
	b.focusIsOn("Cost centre, row 4")
	b.press(kb.Tab)
	b.focusIsOn("Do the same in 2 more rows")
	b.press(kb.Enter)
	b.cellHolds("6.center", "CC01")
	b.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowDown)
	b.focusIsOn("Cost centre, row 8") // past the duplicate, which is left out
	b.click("[data-row='8'] [type=checkbox]", "")
	b.see("[role=status]", "Corrected: 4 · Left out: 2 · Not changed: 0")
	b.screenshot("fix-edited")

	// The edits outlast a reload, and a session that ends before they are sent.
	b.do(chromedp.Reload())
	b.cellHolds("3.amount", "1.500")
	b.tolerate("401")
	s.exec(`DELETE FROM center.passes`)
	b.click(".dialog-foot .primary", "Import")
	b.see("main", "You are signed out")
	b.open(s.url + "/auth/dev?token=" + s.token(ana))
	b.see("header", ana.Name)
	b.visit("#/finished?task=" + id)
	b.click("button", "Correct the rows here")
	b.cellHolds("3.name", "="+markup)
	s.wantValue("A1|Rent|CC01|8.25", lines)

	b.click("[name='6.center']", "")
	b.press(kb.Enter)
	b.focusIsOn("Import")
	b.press(kb.Enter)
	b.see(".banner.success", "4 rows imported")
	b.see("a", "The import that this file corrects")
	s.wantValue("A1|Rent|CC01|8.25 A2|="+markup+"|CC01|1500 A3|Fuel|CC01|1 A4|Ink|CC01|2 A5|Tea|CC01|3", lines)

	// Going back cannot import them twice.
	b.tolerate("409")
	b.visit("#/finished?fix=" + id)
	b.see("[role=alert]", "has already taken these rows")
	b.seeNo("button", "Import")
}

func TestCorrectionsApplyToTheWholeFileWhereNothingWasSaved(t *testing.T) {
	parallel(t)
	s := newStack(t)
	b := s.signIn(ana)
	open := func(definition, file string, options object, status tasks.Status) {
		t.Helper()
		id := s.importFile(ana, definition, "data.csv", file, object{"options": options})
		s.await(id, status, 0)
		b.visit("#/finished?task=" + id)
		b.click("button", "Correct the rows here")
		b.see("dialog", "applied to the original file, and all of it is imported")
	}

	// A dry run's correction is a dry run, and can be corrected again under the same row numbers.
	open("lines.import", flawedLines("D"), object{"dry_run": true}, tasks.StatusCompletedWithErrors)
	b.click("[data-row='11'] [type=checkbox]", "")
	b.fill("21.amount", "2")
	b.click(".dialog-foot .primary", "Dry run")
	b.see(".banner", "98 rows would be imported · 1 would be rejected")
	s.wantValue("0", `SELECT count(*) FROM lines`)
	b.click("button", "Correct the rows here")
	b.fill("31.amount", "3")
	b.click("button", "Import for real")
	b.see(".banner.success", "99 rows imported")
	s.wantValue("99 2 3", `SELECT concat_ws(' ', count(*), sum(amount) FILTER (WHERE code = 'D00019'), sum(amount) FILTER (WHERE code = 'D00029')) FROM lines`)

	open("journal.import", "code,name,amount\nJ1,Good,1\nJ2,Bad,x\nJ3,Bad,y\n", nil, tasks.StatusFailed)
	b.fill("3.amount", "9")
	b.click("button", "Discard my edits")
	b.click("button", "Yes, discard them all")
	b.cellHolds("3.amount", "x")
	b.fill("3.amount", "2")
	b.click("[data-row='4'] [type=checkbox]", "")
	b.click(".dialog-foot .primary", "Import")
	b.see(".banner.success", "2 rows imported")
	s.wantValue("J1=1 J2=2", `SELECT string_agg(code || '=' || amount, ' ' ORDER BY code) FROM lines WHERE code LIKE 'J%'`)

	// A complete list goes in whole again, though its good rows were saved.
	open("products.import", "code,since\nP1,\nP2,soon\nP3,never\n", nil, tasks.StatusCompletedWithErrors)
	b.fill("3.since", "2026-05-04")
	b.click("[data-row='4'] [type=checkbox]", "")
	b.see(".banner.warning", "counts as no longer on it")
	b.click(".dialog-foot .primary", "Import")
	b.see(".banner.success", "2 rows imported")
	s.wantValue("P1 P2", `SELECT string_agg(code, ' ' ORDER BY code) FROM products WHERE active`)
}

func TestGroupsEnumerationsAndSecretsInTheGrid(t *testing.T) {
	parallel(t)
	s := newStack(t)
	user := ana
	user.Locale = "ru"
	id := s.importFile(user, "orders.import", "orders.csv", "number,item,state,pin\n"+
		"1,nut,open,1111\n,bolt,ajar,2222\n2,cap,open,3333\n3,,open,4444\n,pin,closed,5555\n4,,open,6666\n,rod,open,7777\n", object{})
	s.await(id, tasks.StatusCompletedWithErrors, 0)
	b := s.signIn(user)
	b.look(darkPhone)
	b.visit("#/finished?fix=" + id)
	b.fill("3.state", "Закрыт")
	b.fill("3.pin", "9999")
	b.click("[data-row='5'] [type=checkbox]", "") // the first row, which alone has the number
	b.click("[data-row='7'] [type=checkbox]", "")
	b.click("button", "Исключить всю группу")
	b.see("[role=status]", "Исправлено: 1 · Исключено: 3 · Без изменений: 2")
	b.audit("dark-phone-fix")
	b.until(`probe.find("[name='2.pin']").value === "" && !JSON.stringify(sessionStorage).includes("9999")`)
	b.click(".dialog-foot .primary", "")
	b.see(".banner.success", "3 строки")
	s.wantValue("1:bolt:closed:9999 1:nut:open:1111 2:cap:open:3333 3:pin:closed:5555",
		`SELECT string_agg(concat_ws(':', number, item, state, pin), ' ' ORDER BY number, item) FROM orders`)
}

func TestTheGridTakesAThousandRowsAndNoMore(t *testing.T) {
	parallel(t)
	s := newStack(t)
	spoilt := func(prefix string, rows int) string {
		var file strings.Builder
		file.WriteString("code,name,amount\n")
		for i := range rows {
			fmt.Fprintf(&file, "%s%d,Line,plenty\n", prefix, i)
		}
		id := s.importLines(ana, prefix+".csv", file.String())
		s.await(id, tasks.StatusCompletedWithErrors, 0)
		return id
	}
	most, tooMany := spoilt("A", 1000), spoilt("B", 1001)
	user := ana
	user.Locale = "es"
	b := s.signIn(user)
	b.visit("#/finished?task=" + tooMany)
	b.see(".ways", "solo se pueden corregir hasta 1000 filas")
	b.see("button", "Descargar")
	b.seeNo("button", "Corregir las filas aquí")

	b.visit("#/finished?fix=" + most)
	b.click("[name='26.amount']", "")
	b.press(kb.Enter)
	b.see("nav", "26–50 de 1000")
	b.retype("7")
	b.click("button", "Hacer lo mismo en 999 filas más")
	b.until(`probe.all(".grid tbody").length === 25`)
	b.click(".dialog-foot .primary", "Importar")
	b.see(".banner.success", "1000 filas importadas")
	s.wantValue("7000", `SELECT sum(amount) FROM lines`)

	var first struct{ Editable bool }
	if s.call(ana, http.MethodGet, "tasks/"+most, nil, &first); first.Editable {
		t.Error("the rows can be edited again after their correction")
	}
}
