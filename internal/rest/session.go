package rest

import "time"

type Info struct {
	Name         string `json:"name"`
	Status       string `json:"status"`
	Version      string `json:"version"`
	OIDC         bool   `json:"oidc"`
	MaxFileBytes int64  `json:"max_file_bytes"`
}

type Session struct {
	User      *SignedInUser `json:"user"`
	ExpiresAt *time.Time    `json:"expires_at"`
	SignIn    *string       `json:"sign_in"`
}

type SignedInUser struct {
	User

	Key      string   `json:"key"`
	Tenant   string   `json:"tenant"`
	Company  string   `json:"company"`
	Roles    []string `json:"roles"`
	Locale   string   `json:"locale"`
	TimeZone string   `json:"time_zone"`
	Admin    bool     `json:"admin"`
	Operator bool     `json:"operator"`
}
