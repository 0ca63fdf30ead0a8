package api

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const problemStyle = `:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
main { max-width: 32em; margin: 15vh auto 0; padding: 0 1em; }`

var (
	problemPage = template.Must(template.New("problem").Parse(`<!doctype html>
<html lang="{{.Language}}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}}</title>
<link rel="icon" href="data:,">
<style>` + problemStyle + `</style>
<main><h1>{{.Title}}</h1><p>{{.Detail}}</p><p><a href="{{.Link}}">{{.Action}}</a></p></main>
</html>`))
	problemStyleDigest = sha256.Sum256([]byte(problemStyle))
	problemPolicy      = "default-src 'none'; img-src data:; frame-ancestors 'none'; style-src 'sha256-" +
		base64.StdEncoding.EncodeToString(problemStyleDigest[:]) + "'"

	pageLanguage = tasks.Text{"en": "en", "es": "es", "ru": "ru"}
	pageTitle    = tasks.Text{"en": "Task Center", "es": "Centro de tareas", "ru": "Центр задач"}
	openCenter   = tasks.Text{"en": "Open the Task Center", "es": "Abrir el Centro de tareas", "ru": "Открыть Центр задач"}
	signInAction = tasks.Text{"en": "Sign in", "es": "Iniciar sesión", "ru": "Войти"}
	signInHere   = tasks.Text{
		"en": "You are signed out. Sign in to open this page.",
		"es": "No ha iniciado sesión. Iníciela para abrir esta página.",
		"ru": "Вы не вошли в систему. Войдите, чтобы открыть эту страницу.",
	}
	signInElsewhere = tasks.Text{
		"en": "You are signed out. Sign in through your application, or open your sign-in link again, and then come back to this page.",
		"es": "No ha iniciado sesión. Iníciela desde su aplicación o abra de nuevo su enlace de acceso, y luego vuelva a esta página.",
		"ru": "Вы не вошли в систему. Войдите через своё приложение или снова откройте ссылку для входа, а затем вернитесь на эту страницу.",
	}
	errDevLink = problem(http.StatusUnauthorized, "invalid_token",
		"This sign-in link no longer works. Run “taskcenter dev” again, and open the link that it prints.",
		"Este enlace de acceso ya no funciona. Ejecute «taskcenter dev» de nuevo y abra el enlace que muestra.",
		"Эта ссылка для входа больше не действует. Запустите «taskcenter dev» заново и откройте выведенную ссылку.")
)

// wantsPage reports whether a browser is opening the address. The API itself
// always answers in JSON, since some HTTP libraries ask for HTML by default.
func (s *Server) wantsPage(r *request) bool {
	return !strings.HasPrefix(r.Path(), s.config.PathPrefix+apiRoot) &&
		r.Accepts("application/problem+json", fiber.MIMEApplicationJSON, fiber.MIMETextHTML) == fiber.MIMETextHTML
}

// sendProblemPage shows a problem to a person, with a link to where they can go on.
func (s *Server) sendProblemPage(r *request, answer *problemError) {
	detail, action, link := answer.detail, openCenter, s.config.PathPrefix+"/"
	if errors.Is(answer, errSignedOut) {
		detail = signInElsewhere
		if s.oidc != nil {
			detail, action, link = signInHere, signInAction, link+"auth/login?return_to=admin/queues"
		}
	}
	language := pageLanguage.In(r.locale())
	r.Set(fiber.HeaderContentType, fiber.MIMETextHTMLCharsetUTF8)
	r.Set(fiber.HeaderContentSecurityPolicy, problemPolicy)
	r.Set(fiber.HeaderReferrerPolicy, "no-referrer") // the address may hold a token
	// The response is written to memory, which cannot fail.
	_ = problemPage.Execute(r.Status(answer.status), map[string]string{
		"Language": language, "Title": pageTitle.In(language), "Detail": detail.In(language), "Action": action.In(language), "Link": link,
	})
}
