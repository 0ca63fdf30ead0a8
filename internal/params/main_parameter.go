package params

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	orderedmap "github.com/pb33f/ordered-map/v2"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// ranked maps a schema's text to its []candidate.
var ranked sync.Map

// candidate is a parameter that could tell one run from another.
type candidate struct {
	name, usual string
	required    bool
}

// Main describes the parameter that tells a run from others of its definition:
// the first required one, or else the first that differs from its default. It
// returns nil where there is none.
func Main(schema json.RawMessage, labels map[string]tasks.Text, value json.RawMessage) tasks.Text {
	candidates := candidatesOf(schema)
	if len(candidates) == 0 {
		return nil
	}
	document, _ := parse(value)
	values, _ := document.(map[string]any)
	for _, c := range candidates {
		label := labels[c.name]
		if len(label) == 0 {
			label = tasks.Text{"en": c.name}
		}
		switch value := values[c.name].(type) {
		case bool:
			if value && c.usual != "true" {
				return label
			}
		case string, json.Number:
			text := fmt.Sprintf("%.80s", value)
			if text == "" || (!c.required && (text == c.usual || text == "0")) {
				continue
			}
			shown := labels[c.name+"."+text]
			if len(shown) == 0 {
				shown = tasks.Text{"en": text}
			}
			return join([]tasks.Text{label, shown}, ": ")
		}
	}
	return nil
}

func candidatesOf(schema json.RawMessage) []candidate {
	if cached, ok := ranked.Load(string(schema)); ok {
		candidates, _ := cached.([]candidate)
		return candidates
	}
	var described struct {
		Required   []string
		Properties *orderedmap.OrderedMap[string, json.RawMessage]
	}
	var required, optional []candidate
	if json.Unmarshal(schema, &described) == nil && described.Properties != nil {
		for name, encoded := range described.Properties.FromOldest() {
			var property struct {
				Default   any
				Format    string
				WriteOnly bool
			}
			switch {
			case json.Unmarshal(encoded, &property) != nil || property.WriteOnly || property.Format == "password":
			case slices.Contains(described.Required, name):
				required = append(required, candidate{name: name, required: true})
			default:
				optional = append(optional, candidate{name: name, usual: fmt.Sprint(property.Default)})
			}
		}
	}
	candidates := slices.Concat(required, optional)
	ranked.Store(string(schema), candidates)
	return candidates
}
