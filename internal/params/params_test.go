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
		`[]`:                                 "want object",
		`{"period":"26"}`:                    "period: '26' does not match",
		`{"period":"2026","copies":4}`:       "copies",
		`{"period":"2026","copys":1}`:        "copys",
		`{"period":"2026","since":"monday"}`: "since",
		`{"period":"2026","filter":{"or":[{"name":1}]}}`: "filter.or.0.name",
		`{"period":"2026","filter":{"name":"a\u0000"}}`:  "NUL",
		`"` + strings.Repeat("x", params.MaxBytes) + `"`: "limit",
	} {
		refusal := params.Validate(schema, json.RawMessage(value))
		if (refusal == nil) != (cause == "") || (refusal != nil && !strings.Contains(refusal.Error(), cause)) {
			t.Errorf("%.60s: got %v, want %q", value, refusal, cause)
		}
	}
}
