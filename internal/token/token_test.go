package token_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestSign(t *testing.T) {
	actor := tasks.Actor{Tenant: "acme", ID: "ana", Name: "Ana", Roles: []string{"budget"}, Locale: "es", TimeZone: "America/Lima"}
	signed, err := token.Sign("secret", "taskcenter", actor, time.Hour, map[string]any{"task": "7", "sub": "bob", "company": "other"})
	if err != nil {
		t.Fatal(err)
	}
	claims := jwt.MapClaims{}
	_, err = jwt.ParseWithClaims(signed, claims, func(*jwt.Token) (any, error) { return []byte("secret"), nil }, jwt.WithValidMethods([]string{"HS256"}))
	if err != nil {
		t.Fatal(err)
	}
	issued := claims["iat"].(float64)
	want := jwt.MapClaims{
		"aud": "taskcenter", "iat": issued, "exp": issued + 3600, "sub": "ana", "tenant": "acme", "name": "Ana",
		"roles": []any{"budget"}, "locale": "es", "zoneinfo": "America/Lima", "task": "7",
	}
	if !reflect.DeepEqual(claims, want) {
		t.Errorf("got %v, want %v", claims, want)
	}
	if _, err := token.Sign("", "taskcenter", actor, time.Hour, nil); err == nil {
		t.Error("an empty secret was accepted")
	}
}
