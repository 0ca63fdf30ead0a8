package auth

import (
	"encoding/json"
	"strings"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Claims names the claims that describe a user. A name with dots that is not a
// claim itself is a path, as in "realm_access.roles".
type Claims struct {
	User, Tenant, Company, Name, Roles, Locale, TimeZone string
	// Attributes are copied to the actor's attributes, under their own names.
	Attributes []string
}

// defaultClaims are the names that token.Sign uses.
var defaultClaims = Claims{User: "sub", Tenant: "tenant", Company: "company", Name: "name", Roles: "roles", Locale: "locale", TimeZone: "zoneinfo"}

// ClaimError names a claim that is missing, is not text, or has several values.
type ClaimError struct {
	Claim         string
	SeveralValues bool
}

func (e *ClaimError) Error() string {
	if e.SeveralValues {
		return "claim " + e.Claim + " has several values, and must have one"
	}
	return "claim " + e.Claim + " is missing or is not text"
}

func (c Claims) actor(claims map[string]any) (tasks.Actor, error) {
	var actor tasks.Actor
	for _, field := range []struct {
		claim    string
		into     *string
		required bool
	}{
		{c.User, &actor.ID, true}, {c.Tenant, &actor.Tenant, true}, {c.Company, &actor.Company, false},
		{c.Name, &actor.Name, false}, {c.Locale, &actor.Locale, false}, {c.TimeZone, &actor.TimeZone, false},
	} {
		var ok bool
		value := lookUp(claims, field.claim)
		// An unreadable company is an error, and must not be treated as no company.
		if *field.into, ok = asText(value); !ok || (field.required && *field.into == "") {
			values, _ := value.([]any)
			return tasks.Actor{}, &ClaimError{Claim: field.claim, SeveralValues: len(values) > 1}
		}
	}
	switch roles := lookUp(claims, c.Roles).(type) {
	case string:
		actor.Roles = strings.FieldsFunc(roles, func(r rune) bool { return r == ' ' || r == ',' || r == 0 })
	case []any:
		for _, item := range roles {
			if role, _ := asText(item); role != "" {
				actor.Roles = append(actor.Roles, role)
			}
		}
	}
	for _, name := range c.Attributes {
		if value, _ := asText(lookUp(claims, name)); value != "" {
			if actor.Attributes == nil {
				actor.Attributes = map[string]string{}
			}
			actor.Attributes[name] = value
		}
	}
	return actor, nil
}

func lookUp(claims map[string]any, name string) any {
	if value, ok := claims[name]; ok {
		return value
	}
	outer, inner, _ := strings.Cut(name, ".")
	if nested, ok := claims[outer].(map[string]any); ok {
		return lookUp(nested, inner)
	}
	return nil
}

// asText accepts numbers, which many providers use for ids, and an array of one
// value. It refuses NUL, which an owner's database could not store.
func asText(value any) (text string, ok bool) {
	switch value := value.(type) {
	case nil:
		return "", true
	case []any:
		if len(value) == 1 {
			return asText(value[0])
		}
		return "", len(value) == 0
	case json.Number:
		return value.String(), true
	case string:
		if !strings.ContainsRune(value, 0) {
			return value, true
		}
	}
	return "", false
}
