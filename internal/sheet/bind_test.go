package sheet

import (
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// level is a number that is written as a word.
type level int

func (l *level) UnmarshalText(text []byte) error {
	switch string(text) {
	case "high":
		*l = 2
		return nil
	case "secret":
		return &tasks.Rejection{Code: "no_clearance", Message: tasks.Text{"en": "Not cleared."}}
	}
	return fmt.Errorf("unknown level %q", text)
}

type audit struct {
	By string `col:"by,sensitive" alias:"autor, автор"`
}

type everything struct {
	audit
	Small   int8                `col:"small,required"`
	Count   *uint64             `col:"count"`
	Ratio   float32             `col:"ratio"`
	Price   decimal.NullDecimal `col:"price,sensitive"`
	Day     sql.Null[time.Time] `col:"day,date"`
	Blood   string              `col:"blood" enum:"A+,A-,Sin dato"`
	Host    *netip.Addr         `col:"host"`
	Level   level               `col:"level"`
	Skipped string              `col:"-"`
	Plain   chan int
}

func TestColumns(t *testing.T) {
	binding, err := Bind(reflect.TypeFor[everything](), map[string]tasks.Text{"small": {"es": "Pequeño", "ru": "Малое"}, "a parameter": {"en": "Mode"}})
	must(t, err)
	var types []string
	for _, column := range binding.Columns() {
		types = append(types, column.Name+":"+column.Type)
	}
	equal(t, types, "by:text", "small:integer", "count:integer", "ratio:decimal", "price:decimal", "day:date", "blood:enum", "host:text", "level:text")
	file := mustScan(t, []byte("малое,Автор\n1,x\n"), Request{Columns: binding.Columns()})
	equal(t, file.lines(t), "x|1|||||||")

	_, err = scanFile(t, []byte("by\nx\n"), Request{Columns: binding.Columns()})
	wantFailure(t, err, "missing_column")
	if message := asFailure(err).Message.In("ru"); !strings.Contains(message, `"Малое" (small)`) {
		t.Errorf("%q does not give the column's title", message)
	}
}

func TestDecode(t *testing.T) {
	rows, rejections := importAs[everything](t, []byte(`by,small,count,ratio,price,day,blood,host,level
ana,-128,18446744073709551615,0.1,123456789012345678901.50,2024-05-04,a-,10.0.0.1,high
,0,,,,,SIN_DATO,,
,128
,1,-1
,1,,1e39
,1,,,12x
,1,,,,,A
,1,,,,,,,low
,1,,,,,,,secret
`), tasks.FileOptions{}, "Asia/Tokyo")
	want := []everything{{
		audit: audit{"ana"}, Small: -128, Count: new(uint64(1<<64 - 1)), Ratio: 0.1, Blood: "A-", Host: new(netip.MustParseAddr("10.0.0.1")), Level: 2,
		Price: decimal.NewNullDecimal(decimal.RequireFromString("123456789012345678901.50")),
		Day:   sql.Null[time.Time]{V: time.Date(2024, 5, 4, 0, 0, 0, 0, time.UTC), Valid: true},
	}, {Blood: "Sin dato"}}
	if !reflect.DeepEqual(rows, want) {
		t.Errorf("\n got %+v\nwant %+v", rows, want)
	}
	var got []string
	for _, e := range rejections {
		got = append(got, fmt.Sprint(e.Row, " ", e.Column, "=", e.Value, " ", e.Code))
	}
	equal(t, got, "4 small=128 out_of_range", "5 count=-1 out_of_range", "6 ratio=1e39 out_of_range", "7 price= invalid_number",
		"8 blood=A invalid_choice", "9 level=low invalid_value", "10 level=secret no_clearance")
	equal(t, list(rejections[5].Message.String()), `Not a valid value: unknown level "…"`)
}

func TestExplain(t *testing.T) {
	binding := bindTo[everything](t)
	file := mustScan(t, []byte("small;by;price;host\n7;Ana \"Luz\";1.234,50;a\x00"+strings.Repeat("я", 900)+"\n8;a;;\n"), Request{Columns: binding.Columns()})
	decoder, err := binding.Decoder(file.Plan)
	must(t, err)
	records := file.records(t, file.Start)

	e := decoder.Explain(&records[0], "price", "", tasks.Text{"en": `(7, Ana "Luz", 1234.5) "Ana \"Luz\"" ANA "LUZ" 1.234,50`})
	equal(t, list(fmt.Sprint(e.Row), e.Value, e.Code, e.Message.String()), "2", "", "rejected", `(7, …, …) "…" … …`)
	e = decoder.Explain(&records[1], "small", "c", tasks.Text{"en": "name a is taken"})
	equal(t, list(e.Value, e.Message.String()), "8", "name … is taken")

	e = decoder.Explain(&records[0], "host", "c\x00", tasks.Text{"en\x00": "\xFF\x00" + strings.Repeat("я", 5000)})
	throughJSON(t, &e)
	for _, text := range list(e.Value, e.Message.String()) {
		if !utf8.ValidString(text) || len(text) > maxMessage+10 || !strings.Contains(text, "яя") {
			t.Errorf("cannot store %d bytes of %.40q", len(text), text)
		}
	}
}

func TestFailuresKeepSensitiveValuesOut(t *testing.T) {
	for _, file := range list("born\n04/05/1980\n", "04/05/1980,x\n") {
		_, err := scanFile(t, []byte(file), Request{Columns: columnsOf("born:date*")})
		if asFailure(err) == nil || strings.Contains(err.Error(), "1980") {
			t.Errorf("got %v", err)
		}
	}
}

func TestBadStructs(t *testing.T) {
	tagged := func(tag string, sample any) reflect.Type {
		return reflect.StructOf([]reflect.StructField{
			{Name: "A", Type: reflect.TypeFor[string](), Tag: `col:"a"`},
			{Name: "B", Type: reflect.TypeOf(sample), Tag: reflect.StructTag(tag)},
		})
	}
	for want, row := range map[string]reflect.Type{
		"not a struct":       reflect.TypeFor[*audit](),
		"has no columns":     reflect.TypeFor[struct{ A string }](),
		"not a pointer":      reflect.TypeFor[struct{ *audit }](),
		"has no name":        tagged(`col:",required"`, ""),
		`option "requried"`:  tagged(`col:"b,requried"`, ""),
		"cannot be a column": tagged(`col:"b"`, []string{}),
		"needs a time.Time":  tagged(`col:"b,date"`, ""),
		"enum tag":           tagged(`col:"b" enum:"1"`, 0),
		"both answer":        tagged(`col:"b" alias:"A"`, ""),
		"needs a map":        tagged(`col:"*"`, ""),
	} {
		if _, err := Bind(row, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := errors.Join(bindTo[everything](t).Readable(), bindTo[everything](t).Writable()); err != nil {
		t.Error(err)
	}
	if bindTo[byCentre](t).Readable() == nil {
		t.Error("run-time columns were taken for an import")
	}
}

func TestAStructThatChangedIsRefused(t *testing.T) {
	type retyped struct {
		By int `col:"by"`
	}
	plan := mustScan(t, []byte("by\nx\n"), Request{Columns: bindTo[audit](t).Columns()}).Plan
	for _, binding := range []*Binding{bindTo[retyped](t), bindTo[everything](t)} {
		if _, err := binding.Decoder(plan); err == nil {
			t.Errorf("%v was taken for the plan of another struct", binding.row)
		}
	}
	layout, err := bindTo[everything](t).Layout(tasks.FileOptions{}, "", nil)
	must(t, err)
	if _, err := bindTo[audit](t).Encoder(layout); err == nil {
		t.Error("a struct was taken for a layout with other columns")
	}
}
