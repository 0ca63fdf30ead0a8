package params_test

import (
	"encoding/json"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type filter struct {
	Name string   `json:"name"`
	Or   []filter `json:"or"`
}

type report struct {
	Period string          `json:"period" jsonschema:"required,pattern=^[0-9]{4}$"`
	Copies int             `json:"copies" jsonschema:"maximum=3"`
	Over   decimal.Decimal `json:"over"`
	Since  *time.Time      `json:"since"`
	Host   netip.Addr      `json:"host"`
	Filter filter          `json:"filter"`
}

func TestValidate(t *testing.T) {
	schema, err := params.Schema(reflect.TypeFor[report]())
	if err != nil {
		t.Fatal(err)
	}
	fromGo, _ := json.Marshal(report{Period: "2026"})
	for value, cause := range map[string]string{
		string(fromGo): "",
		`{"period":"2026","over":1.5,"filter":{"or":[{"name":"x"}]}}`: "",
		``:                                   "period",
		`[]`:                                 "a JSON object",
		`{"period":"26"}`:                    "period: it does not match the format ^[0-9]{4}$",
		`{"period":"2026","copies":4}`:       "copies",
		`{"period":"2026","copys":1}`:        "copys",
		`{"period":"2026","since":"monday"}`: "since",
		`{"period":"2026","filter":{"or":[{"name":1}]}}`: "filter.or.0.name",
		`{"period":"2026","filter":{"name":"a\u0000"}}`:  "NUL",
		`"` + strings.Repeat("x", params.MaxBytes) + `"`: "limit",
	} {
		refusal := params.Validate(schema, nil, json.RawMessage(value))
		if (refusal == nil) != (cause == "") || (refusal != nil && !strings.Contains(refusal.Error(), cause)) {
			t.Errorf("%.60s: got %v, want %q", value, refusal, cause)
		}
	}
}

type closing struct {
	Note   string `json:"note,omitempty"`
	Mode   string `json:"mode,omitempty" jsonschema:"enum=draft,enum=final,default=draft"`
	Period string `json:"period" jsonschema:"required,pattern=^[0-9]{4}$,example=2026"`
}

var labels = map[string]tasks.Text{"period": {"en": "Period", "es": "Periodo"}, "mode.final": {"es": "Definitivo"}}

func TestARefusalIsInTheUsersLanguageAndNamesTheLabel(t *testing.T) {
	schema, _ := params.Schema(reflect.TypeFor[closing]())
	got := params.Validate(schema, labels, json.RawMessage(`{"period":"26"}`)).Message.In("es-CO")
	if want := "Los parámetros no son válidos. «Periodo» (period): escríbalo como 2026."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheMainParameterIsTheRequiredOneOrElseTheFirstUnusualOne(t *testing.T) {
	schema, _ := params.Schema(reflect.TypeFor[closing]())
	for value, want := range map[string]string{
		`{"note":"late","period":"2026"}`: "Periodo: 2026",
		`{"mode":"final"}`:                "mode: Definitivo",
		`{"mode":"draft"}`:                "",
	} {
		if got := params.Main(schema, labels, json.RawMessage(value)).In("es"); got != want {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}
