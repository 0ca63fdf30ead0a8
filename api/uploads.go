package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
)

// digestPattern finds the SHA-256 in an RFC 9530 Content-Digest.
var digestPattern = regexp.MustCompile(`sha-256=:([^:]*):`)

func (s *Server) upload(r *request) error {
	length, limits := bodyLength(r.Ctx), &s.config
	tooLarge, overQuota := errFileTooLarge.with(limits.MaxFileBytes), errUploadQuota.with(limits.MaxUploads, limits.MaxUploadedBytes)
	switch {
	case strings.HasPrefix(strings.ToLower(r.Get(fiber.HeaderContentType)), "multipart/"):
		return errMultipart
	case length > limits.MaxFileBytes:
		return tooLarge
	}
	release, err := s.takeStream(r)
	if err != nil {
		return err
	}
	defer release()

	reservation := store.Reservation{
		ID: newID(), Name: fileName(r.Query("filename")), By: r.actor(),
		LeastBytes: length, MostBytes: length, QuotaFiles: limits.MaxUploads, QuotaBytes: limits.MaxUploadedBytes,
	}
	if length < 0 {
		reservation.LeastBytes, reservation.MostBytes = 1, limits.MaxFileBytes
	}
	room, err := s.store.ReserveUpload(r.ctx, reservation)
	if errors.Is(err, store.ErrQuota) {
		return overQuota
	}
	if err != nil {
		return err
	}
	body := &bodyReader{request: r, deadline: func() time.Time { return time.Now().Add(limits.ClientTimeout) }, limit: room, tooLarge: tooLarge}
	if room < limits.MaxFileBytes {
		body.tooLarge = overQuota
	}
	digest := sha256.New()
	size, err := s.files.Put(r.noDeadline, store.UploadKey(reservation.ID), io.TeeReader(body, digest), length)
	sum := digest.Sum(nil)

	ctx, cancel := context.WithTimeout(r.noDeadline, requestTimeout)
	defer cancel()
	if err = cmp.Or(err, checkDigest(r, sum)); err == nil {
		err = s.store.CompleteUpload(ctx, reservation.ID, size, hex.EncodeToString(sum))
	}
	if err != nil {
		if err := s.store.DeleteUpload(ctx, reservation.ID, s.files); err != nil {
			s.logError(r, "a failed upload is left for retention to remove", err)
		}
		return err
	}
	return r.Status(http.StatusCreated).JSON(rest.Upload{ID: reservation.ID, Name: reservation.Name, Size: size, SHA256: hex.EncodeToString(sum)})
}

func checkDigest(r *request, sum []byte) error {
	match := digestPattern.FindStringSubmatch(r.Get("Content-Digest"))
	if match == nil {
		return nil
	}
	if promised, err := base64.StdEncoding.DecodeString(match[1]); err != nil || !bytes.Equal(promised, sum) {
		return errDigest
	}
	return nil
}

// fileName keeps what a name says, without its folders, control characters and
// marks that turn text around. A long one is cut before its extension.
func fileName(given string) string {
	name := strings.TrimSpace(strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) {
			return -1
		}
		return c
	}, given[strings.LastIndexAny(given, `/\`)+1:]))
	if strings.Trim(name, ".") == "" {
		return "upload"
	}
	if letters := []rune(name); len(letters) > maxNameLength {
		extension := []rune(path.Ext(name))
		extension = extension[:min(len(extension), 10)]
		return string(letters[:maxNameLength-len(extension)]) + string(extension)
	}
	return name
}

func (s *Server) deleteUpload(r *request) error {
	id := r.Params("id")
	if _, err := s.store.Upload(r.ctx, id, r.actor()); err != nil {
		return notFoundAs(err, errNoUpload)
	}
	err := s.store.DeleteUpload(r.ctx, id, s.files)
	if errors.Is(err, store.ErrUploadInUse) {
		return errUploadInUse
	}
	if err != nil {
		return err
	}
	return r.SendStatus(http.StatusNoContent)
}
