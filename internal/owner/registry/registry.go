// Package registry checks a service's definitions and fills in their defaults.
package registry

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Definitions are a service's definitions, by name.
type Definitions map[string]*Definition

// New checks a service and its definitions.
func New(service tasks.Service, config tasks.Config) (Definitions, error) {
	if !validName.MatchString(service.Name) {
		return nil, fmt.Errorf("service %q: %s", service.Name, nameRule)
	}
	definitions := make(Definitions, len(service.Definitions))
	for _, typed := range service.Definitions {
		erased, err := seam.Erase(typed)
		if erased == nil {
			return nil, fmt.Errorf("service %s: %w", service.Name, err)
		}
		def := &Definition{Definition: erased}
		switch {
		case err != nil:
		case definitions[def.Name] != nil:
			err = errors.New("the service has two definitions of that name")
		default:
			err = def.complete(config)
		}
		if err != nil {
			return nil, fmt.Errorf("definition %q: %w", def.Name, err)
		}
		definitions[def.Name] = def
	}
	return definitions, nil
}

// Catalog describes the definitions, by name.
func (d Definitions) Catalog() []wire.Definition {
	catalog := make([]wire.Definition, 0, len(d))
	for _, name := range slices.Sorted(maps.Keys(d)) {
		catalog = append(catalog, d[name].Entry)
	}
	return catalog
}
