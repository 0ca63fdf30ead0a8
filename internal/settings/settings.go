// Package settings completes a configuration struct from the environment.
package settings

import (
	"fmt"
	"reflect"

	"github.com/caarlos0/env/v11"
)

// Fill gives each zero field of config the value of the variable in its `env`
// tag, or else that of its `default` tag. It refuses a negative number, and a
// zero in place of a default.
func Fill[T any](config *T) error {
	var fallback T
	if err := env.ParseWithOptions(&fallback, env.Options{DefaultValueTagName: "default"}); err != nil {
		return fmt.Errorf("read settings from the environment: %w", err)
	}
	return merge(reflect.ValueOf(config).Elem(), reflect.ValueOf(fallback))
}

func merge(config, fallback reflect.Value) error {
	for i := range config.NumField() {
		field, value := config.Type().Field(i), config.Field(i)
		variable := field.Tag.Get("env")
		switch {
		case variable != "":
			if value.IsZero() {
				value.Set(fallback.Field(i))
			}
			if value.CanInt() && value.Int() < 0 {
				return fmt.Errorf("%s (%s) is %v; it cannot be negative", field.Name, variable, value)
			}
			if fallback := field.Tag.Get("default"); value.CanInt() && value.Int() == 0 && fallback != "" && fallback != "0" {
				return fmt.Errorf("%s (%s) is 0; give a positive value, or none for %s", field.Name, variable, fallback)
			}
		case field.IsExported() && value.Kind() == reflect.Struct:
			if err := merge(value, fallback.Field(i)); err != nil {
				return err
			}
		}
	}
	return nil
}
