// Package token signs the JWTs that the center accepts.
package token

import (
	"errors"
	"maps"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// defaultClaimsHeader marks the tokens of [Sign]. It is a header because an
// identity provider may let its users choose claims.
const defaultClaimsHeader = "taskcenter"

// HasDefaultClaims reports whether a verified token came from [Sign], so that the
// center's TASKS_CLAIM_* settings do not apply to it.
func HasDefaultClaims(token *jwt.Token) bool {
	return token.Method == jwt.SigningMethodHS256 && token.Header[defaultClaimsHeader] == true
}

// Sign makes an HS256 token for the actor, under the default claim names.
// Extra claims are added, but cannot replace the actor's, the audience or the
// expiry. The actor's attributes are left out.
func Sign(secret, audience string, actor tasks.Actor, ttl time.Duration, extra map[string]any) (string, error) {
	if secret == "" {
		return "", errors.New("a token cannot be signed with an empty secret; set TASKS_JWT_SECRET")
	}
	now := time.Now()
	claims := jwt.MapClaims{}
	maps.Copy(claims, extra)
	maps.Copy(claims, jwt.MapClaims{
		"aud": audience, "iat": now.Unix(), "exp": now.Add(ttl).Unix(), "sub": actor.ID, "tenant": actor.Tenant,
	})
	optional := map[string]string{"company": actor.Company, "name": actor.Name, "locale": actor.Locale, "zoneinfo": actor.TimeZone}
	for name, value := range optional {
		delete(claims, name)
		if value != "" {
			claims[name] = value
		}
	}
	delete(claims, "roles")
	if len(actor.Roles) > 0 {
		claims["roles"] = actor.Roles
	}
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, claims)
	token.Header[defaultClaimsHeader] = true
	return token.SignedString([]byte(secret))
}
