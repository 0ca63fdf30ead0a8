package sheet

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type limited struct {
	Name  string          `col:"name" maxlen:"3"`
	Price decimal.Decimal `col:"price" min:"-0.5" max:"99.99" scale:"2"`
	Count int             `col:"count" min:"1"`
	Day   time.Time       `col:"day,date" max:"2024-12-31"`
}

func TestLimitTags(t *testing.T) {
	columns := *throughJSON(t, new(bindTo[limited](t).Columns()))
	for row, want := range map[string]string{
		"ñúя,1.50,1,2024-12-31": "ñúя|1.5|1|2024-12-31", ",1.500,,": "|1.5||", ",-0.5,,": "|-0.5||", ",99.99,,": "|99.99||",
		"abcd,,,": "2!too_long", ",1.999,,": "2!too_many_decimals", ",0.30000000000000004,,": "2!too_many_decimals",
		",100,,": "2!out_of_range", ",-0.51,,": "2!out_of_range", ",1e30,,": "2!out_of_range", ",,0,": "2!out_of_range", ",,,2025-01-01": "2!out_of_range",
	} {
		file := mustScan(t, []byte("name,price,count,day\n"+row), Request{Columns: columns})
		equal(t, file.lines(t), want)
		if rejection := file.read(t)[0].Error; rejection != nil {
			checkLanguages(t, rejection.Message)
		}
	}
}

func TestScaleForgivesOnlyFloatNoise(t *testing.T) {
	type cell struct {
		Price float64 `col:"price"`
	}
	data, _ := export(t, []cell{{0.30000000000000004}, {0.09999999999999432}, {99.99000000000001}, {1.999}, {1.0 / 3}, {1.0000000001}}, tasks.FileOptions{Format: tasks.FormatXLSX}, "")
	equal(t, mustScan(t, data, Request{Columns: bindTo[limited](t).Columns()}).lines(t),
		"|0.3||", "|0.1||", "|99.99||", "5!too_many_decimals", "6!too_many_decimals", "7!too_many_decimals")
}

func TestBadLimitTags(t *testing.T) {
	for tag, example := range map[string]any{
		`maxlen:"0"`: "", `maxlen:"x"`: "", `maxlen:"3"`: 0, `scale:"-1"`: 0.0, `scale:"2"`: "", `min:"1"`: "",
		`min:"1,500"`: 0, `max:"NaN"`: 0.0, `min:"2" max:"1"`: 0, `max:"2024-01-01"`: time.Time{},
	} {
		row := reflect.StructOf([]reflect.StructField{{Name: "A", Type: reflect.TypeOf(example), Tag: reflect.StructTag(`col:"a" ` + tag)}})
		name, _, _ := strings.Cut(tag, ":")
		if _, err := Bind(row, nil); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s on %T: %v", tag, example, err)
		}
	}
}

func TestAllReasonsOfARow(t *testing.T) {
	data := []byte("name,price,count,day\nabcd,x,0,2024-01-01")
	_, rejections := importAs[limited](t, data, tasks.FileOptions{}, "")
	file := mustScan(t, data, Request{Columns: bindTo[limited](t).Columns()})
	if len(rejections) != 1 || !reflect.DeepEqual(&rejections[0], file.read(t)[0].Error) {
		t.Fatalf("the run gave %+v, and the preview %+v", rejections, file.read(t)[0].Error)
	}
	report := string(file.rejectedFile(t, "en", rejections...))
	var got []string
	for _, reason := range append(rejections[:1:1], rejections[0].Also...) {
		got = append(got, reason.Column+"="+reason.Value+" "+reason.Code)
		if reason.Row != 2 || !strings.Contains(report, reason.Column+": "+reason.Message.String()) {
			t.Errorf("%+v is not in %s", reason, report)
		}
	}
	equal(t, got, "name=abcd too_long", "price=x invalid_number", "count=0 out_of_range")
}

func TestEnumerationLabels(t *testing.T) {
	type row struct {
		Kind string `col:"kind" enum:"in,out,other"`
	}
	binding, err := Bind(reflect.TypeFor[row](), map[string]tasks.Text{
		"kind.in": {"es": "Ingreso", "ru": "Доход", "fr": "Divers"}, "kind.out": {"es": "Gasto común", "fr": "In"}, "kind.other": {"fr": "Divers"},
	})
	must(t, err)
	file := mustScan(t, []byte("kind\nIngreso\nдоход\nGASTO COMUN\nin\nDivers"), Request{Columns: *throughJSON(t, new(binding.Columns()))})
	equal(t, file.lines(t), "in", "in", "out", "in", "6!invalid_choice")
	equal(t, list(file.read(t)[4].Error.Message.In("es")), `No es uno de los valores permitidos: "Ingreso", "Gasto común", "Divers".`)
}

func TestUsersBackticksAreNoOptions(t *testing.T) {
	_, err := scanFile(t, []byte("`sheet`,b`\n1,2"), Request{Columns: columnsOf("a!")})
	wantFailure(t, err, "missing_column", "`mapping`", "ˋsheetˋ")
}
