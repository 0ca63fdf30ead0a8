package api

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var (
	datedImport = wire.Definition{
		Name: "dated.import", Kind: tasks.KindImport, Roles: []string{"budget"}, AllowsDryRun: true, ParamsSchema: noParams,
		Columns: []sheet.Column{
			{Name: "code", Type: sheet.TypeText, Required: true, MaxLength: 40}, {Name: "amount", Type: sheet.TypeDecimal, Min: "0"},
			{Name: "day", Type: sheet.TypeDate},
		},
	}
	wholeImport = wire.Definition{
		Name: "whole.import", Kind: tasks.KindImport, Roles: []string{"budget"}, ParamsSchema: noParams,
		Columns: datedImport.Columns, WholeFile: true, MaxErrors: new(int64(5)),
	}
)

func (c *center) ownerOfImports() *owner {
	o := c.owner()
	o.leave("first")
	o.beat(wire.Heartbeat{WorkerID: "second", Definitions: []wire.Definition{datedImport, wholeImport}, Health: &wire.Health{}})
	return o
}

// importer previews and launches dated.import as one user.
type importer struct {
	caller

	actor tasks.Actor
}

func (c *center) importer(id, locale string) importer {
	actor := ana
	actor.ID, actor.Locale = id, locale
	return importer{c.as(actor), actor}
}

func (i importer) ask(content string, fields object) *reply {
	i.t.Helper()
	request := object{"service": "budget", "definition": datedImport.Name}
	maps.Copy(request, fields)
	return i.post("uploads/"+i.upload("f", content)+"/preview", request)
}

func (i importer) preview(content string, options object) *reply {
	i.t.Helper()
	return i.ask(content, object{"options": options}).is(http.StatusOK)
}

// launch previews first, with no options, as a user who has yet to choose does.
func (i importer) launch(content string, options object) {
	i.t.Helper()
	id := i.upload("f", content)
	request := object{"service": "budget", "definition": datedImport.Name}
	i.post("uploads/"+id+"/preview", request).is(http.StatusOK)
	request["upload_id"], request["options"] = id, options
	i.post("tasks", request).is(http.StatusAccepted)
}

// workbook takes each sheet as a name and then lines of CSV.
func workbook(sheets ...string) string {
	var book xlsxtest.Book
	for _, text := range sheets {
		lines := strings.Split(text, "\n")
		rows := each(lines[1:], func(line string) string { return xlsxtest.Row(strings.Split(line, ",")...) })
		book.Sheets = append(book.Sheets, xlsxtest.Sheet{Name: lines[0], State: "visible", Rows: strings.Join(rows, "")})
	}
	return string(book.Bytes())
}

func TestRememberedChoices(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	c.ownerOfImports()
	const code, amount = "rows.0.values.code", "rows.0.values.amount"
	latin, total := object{"encoding": "windows-1252"}, object{"amount": "total"}
	mapped := object{"mapping": total}

	t.Log("an encoding comes back only for a file that needs one")
	user := c.importer("encoding", "")
	user.launch("code,amount\nPapeler\xeda,1\n", latin)
	user.preview("code,amount\nPapelería,1\n", nil).has(code, "Papelería", "remembered", nil)
	user.launch("code,amount\nPapelería,1\n", nil)
	user.preview("code,amount\nA\xf1o,1\n", nil).has(code, "Año", "remembered", latin)
	user.preview("code,amount\n\xc4\xe0,1\n", object{"encoding": "windows-1251"}).has(code, "Да", "remembered", nil)

	t.Log("so do a decimal mark and a date order, and a locale never does")
	user = c.importer("conventions", "en-US")
	const foreign = "code;amount;day\nA;1,500;03/04/2026\nB;8,25;25/04/2026\n"
	user.launch(foreign, object{"decimal": ",", "date_order": "dmy", "locale": "es"})
	user.preview("code,amount,day\nA,\"1,500\",03/04/2026\n", nil).has(amount, "1500", "rows.0.values.day", "2026-03-04", "remembered", nil)
	user.preview("code;amount;day\nA;1,500;2026-03-04\nB;8,25;\n", nil).has(amount, "1.5", "rows.0.values.day", "2026-03-04", "remembered", object{"decimal": ","})
	user.preview(foreign, nil).has(amount, "1.5", "rows.0.values.day", "2026-04-03", "remembered", object{"decimal": ",", "date_order": "dmy"})

	t.Log("a mapping holds in any encoding, and under the options that are given")
	user = c.importer("mapping", "")
	user.launch("code,total\nA,1\n", object{"mapping": total, "dry_run": true})
	user.preview("code,total\nA\xf1o,2\n", nil).has("problem.code", "bad_encoding", "remembered", mapped)
	user.preview("code,total\nA\xf1o,2\n", latin).has(code, "Año", amount, "2", "remembered", mapped)
	user.preview("Total;CODE\n2.500;A\n", object{"locale": "es"}).has(amount, "2500", "remembered", mapped)
	user.preview("code,total\nA,2\n", object{"mapping": object{"day": nil}}).has(amount, "2", "remembered", mapped)
	user.preview("code,total\nA,2\n", object{"mapping": object{"amount": nil}}).has("mapping", object{"code": 1}, "remembered", nil)
	user.ask("code,total\nA,2\n", object{"ignore_remembered": true}).has("mapping", object{"code": 1}, "remembered", nil)
	user.preview("code,total,note\nA,1,\n", nil).has("remembered", nil)
	c.importer("another", "").preview("code,total\nA,1\n", nil).has("remembered", nil)
	user.launch("code,total\nA,1\n", nil)
	user.preview("code,total\nA,1\n", nil).has("remembered", nil)

	t.Log("also where the accent is in the header")
	number := object{"code": "Número"}
	user.launch("N\xfamero,amount\nA,1\n", object{"mapping": number, "encoding": "windows-1252"})
	user.preview("N\xfamero,amount\nB,2\n", nil).has(code, "B", "remembered", object{"mapping": number, "encoding": "windows-1252"})
	user.preview("Número,amount\nAño,2\n", nil).has(code, "Año", "remembered", object{"mapping": number})

	t.Log("a position holds for the same order, and a header row while the header is there")
	user = c.importer("places", "")
	placed := object{"mapping": object{"code": 1, "amount": 2}, "header_row": 2}
	user.launch("Report\nsku,total\nA,1\n", placed)
	user.preview("Report\nsku,total\nB,2\n", nil).has(code, "B", "remembered", placed)
	user.preview("sku,total\nB,2\nC,3\n", nil).has(code, "B", "total", 2, "remembered", object{"mapping": placed["mapping"]})
	user.preview("Report\ntotal,sku\n2,B\n", nil).has("remembered", nil)

	t.Log("a sheet holds with its mapping, whatever becomes of the others")
	user = c.importer("sheets", "")
	second := object{"sheet": "Data", "mapping": total}
	user.launch(workbook("Old\ncode,amount\nOLD,1", "Data\ncode,total\nA,x"), object{"sheet": "Data", "mapping": total, "dry_run": true})
	next := workbook("Old\ncode,amount,note\nOLD,1,", "Data\ncode,total\nA,2")
	user.preview(next, nil).has(code, "A", amount, "2", "remembered", second)
	user.preview(next, mapped).has(code, "A", "remembered", object{"sheet": "Data"})
	user.preview(next, object{"sheet": "Old"}).has(code, "OLD", "remembered", nil)
	user.preview(workbook("Old\ncode,amount\nOLD,1", "Data\nname,phone\nAna,5"), nil).has(code, "OLD", "remembered", nil)
	user.preview("code,total\nA,3\n", nil).has(amount, "3", "remembered", mapped)

	t.Log("choices stored with no headers serve by the same rules")
	user = c.importer("upgraded", "en-US")
	for headers, options := range map[string]string{
		"code,total":  `{"locale":"es","encoding":"windows-1252","decimal":",","mapping":{"amount":"total","gone":"x"}}`,
		"amount,code": `{"sheet":"Data","mapping":{"amount":"total"}}`,
	} {
		key := store.KeyOf(slices.Concat([]string{store.UserKey(user.actor), "budget", datedImport.Name, "unordered"}, strings.Split(headers, ","))...)
		_, err := c.pool.Exec(t.Context(), `INSERT INTO center.mappings (key, options) VALUES ($1, $2::text::json)`, key, options)
		must(t, err)
	}
	user.preview("code,total\nPapelería,\"1,500\"\n", nil).has(code, "Papelería", amount, "1500", "remembered", mapped)
	user.preview(workbook("Old\ncode,amount\nOLD,1", "Data\ncode,total\nA,2"), nil).has(code, "A", "remembered", second)
	user.preview("code,amount\nA,1\n", nil).has(amount, "1", "remembered", nil)

	t.Log("a launch with no preview, of a file larger than what is read of it")
	byID := object{"mapping": object{"code": "id"}}
	big := user.upload("big.csv", "id,text\n"+strings.Repeat("1,\""+strings.Repeat("x", 5000)+"\"\n", 250))
	testenv.Eventually(t, "the options are remembered", func() bool {
		user.post("tasks", object{"service": "budget", "definition": datedImport.Name, "upload_id": big, "options": byID}).is(http.StatusAccepted)
		return asJSON(user.preview("id,text\n1,x\n", nil).at("remembered")) == asJSON(byID)
	})

	t.Log("a token with no locale takes the template's")
	user = c.importer("spanish", "")
	template := string(user.get("definitions/budget/dated.import/template?locale=es").is(http.StatusOK).body)
	user.preview(template+"A;1.500;\r\nB;250.000;\r\n", object{"locale": "es"}).has("options.delimiter", ";", "rows.*.values.amount", []string{"1500", "250000"})
}

func TestPreviewChecksAFileAsItsLaunchWould(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.ownerOfImports(), c.importer("ana", "en-US")
	ended := func(status tasks.Status, options tasks.FileOptions, progress tasks.Progress) object {
		task := in(status, tasks.Task{
			ID: newID(), Service: "budget", Definition: datedImport.Name, Kind: tasks.KindImport, Actor: user.actor, CreatedAt: now(),
			Source: o.file("f.xlsx", "x"), Options: options, Progress: progress,
		})
		o.emit(task, wire.Event{})
		return object{"corrects": task.ID}
	}
	dryRun := ended(tasks.StatusCompletedWithErrors, tasks.FileOptions{
		DryRun: true, Sheet: "Data", Mapping: map[string]tasks.ColumnRef{"amount": {Header: "total"}}, Decimal: ",", Encoding: "windows-1252",
	}, tasks.Progress{Total: 3, Succeeded: 2, Rejected: 1})

	user.ask(workbook("Old\ncode,total\nOLD,1", "Data\ncode,total\nA,1.500\nB,2\nC,3"), dryRun).has(
		"rows.0.values", object{"code": "A", "amount": "1500"}, "remembered", object{"sheet": "Data", "mapping": object{"amount": "total"}, "decimal": ","})
	user.ask("code,total\nAño,1\nB,2\nC,3\n", dryRun).has("rows.0.values.code", "Año")
	user.ask("code,total\nC,3\n", dryRun).has("problem.code", "whole_file_needed")
	c.importer("bob", "").ask("code\nA\n", dryRun).is(http.StatusNotFound)
	user.ask("code\nA\n", object{"corrects": dryRun["corrects"], "definition": wholeImport.Name}).fails(422, "invalid_request", datedImport.Name)
	cancelled := ended(tasks.StatusCancelled, tasks.FileOptions{}, tasks.Progress{Total: 100, Succeeded: 29, Rejected: 1})
	user.ask("code\nA\n", cancelled).fails(http.StatusConflict, "rows_unread", "70")

	const rejectedRows = "code,amount,Source row,Rejection reason\nA,1,2,Bad\n"
	user.ask(rejectedRows, nil).has("problem", nil)
	user.ask(rejectedRows, object{"definition": wholeImport.Name}).has("problem.code", "whole_file_needed")
	user.get("definitions").has("items.*.whole_file", []bool{false, true}, "items.0.max_errors", nil, "items.1.max_errors", 5,
		"items.0.columns.0.max_length", 40, "items.0.columns.1.min", "0", "items.0.columns.2.min", nil)
}
