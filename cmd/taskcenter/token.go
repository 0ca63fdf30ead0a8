package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// secretFile is where `dev` keeps its JWT secret, under --dir.
const secretFile = "jwt-secret"

// userFlags takes its defaults from the command that embeds it.
type userFlags struct {
	User     string   `default:"${user}" help:"The user's id."`
	Tenant   string   `default:"demo" help:"The user's tenant."`
	Company  string   `default:"${company}" help:"The user's company."`
	Name     string   `help:"The user's name, as the UI shows it."`
	Role     []string `default:"${role}" aliases:"roles" placeholder:"${role_hint}" help:"The user's roles. Repeat it, or use commas."`
	Locale   string   `help:"The user's locale, such as es-CO."`
	TimeZone string   `help:"The user's time zone, such as America/Bogota."`
}

func (f *userFlags) Validate() error {
	if f.User == "" || f.Tenant == "" {
		return errors.New("a token needs --user and --tenant")
	}
	if _, err := language.Parse(f.Locale); err != nil && f.Locale != "" {
		return fmt.Errorf("--locale %q is not a language tag such as es-CO", f.Locale)
	}
	if _, err := time.LoadLocation(f.TimeZone); err != nil {
		return fmt.Errorf("--time-zone %q is not an IANA name such as America/Bogota", f.TimeZone)
	}
	return nil
}

func (f *userFlags) actor() tasks.Actor {
	return tasks.Actor{Tenant: f.Tenant, Company: f.Company, ID: f.User, Name: f.Name, Roles: f.Role, Locale: f.Locale, TimeZone: f.TimeZone}
}

type tokenCommand struct {
	userFlags `kong:"embed,set='user=',set='company=',set='role=',set='role_hint=ROLE'"`

	TTL       time.Duration `default:"24h" help:"How long the token lasts."`
	Audience  string        `env:"TASKS_AUDIENCE" default:"taskcenter" help:"The audience that the center expects."`
	Issuer    string        `env:"TASKS_ISSUER" help:"The issuer that the center expects, if any."`
	JWTSecret string        `env:"TASKS_JWT_SECRET" placeholder:"SECRET" help:"The center's secret. Without it, that of 'taskcenter dev' is used."`
	Dir       string        `default:".taskcenter" help:"The --dir of 'taskcenter dev'."`
}

func (c *tokenCommand) Run() error {
	secret := c.JWTSecret
	if secret == "" {
		kept, err := os.ReadFile(filepath.Join(c.Dir, secretFile))
		if err != nil {
			return fmt.Errorf("there is no secret to sign with: set TASKS_JWT_SECRET, or give the --dir of 'taskcenter dev' (%w)", err)
		}
		secret = strings.TrimSpace(string(kept))
	}
	claims := map[string]any{}
	if c.Issuer != "" {
		claims["iss"] = c.Issuer
	}
	signed, err := token.Sign(secret, c.Audience, c.actor(), c.TTL, claims)
	if err != nil {
		return err
	}
	stdout.line("%s", signed)
	return nil
}
