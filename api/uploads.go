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

// incoming is a file that is to become an upload.
type incoming struct {
	name string
	// length is -1 where it is not known.
	length int64
	// open returns the content, which must fail with tooLarge past limit bytes.
	open func(limit int64, tooLarge error) io.Reader
}

func (s *Server) upload(r *request) error {
	length := bodyLength(r.Ctx)
	switch {
	case strings.HasPrefix(strings.ToLower(r.Get(fiber.HeaderContentType)), "multipart/"):
		return errMultipart
	case length > s.config.MaxFileBytes:
		return errFileTooLarge.with(s.config.MaxFileBytes)
	}
	upload, err := s.storeUpload(r, incoming{fileName(r.Query("filename")), length, func(limit int64, tooLarge error) io.Reader {
		return &bodyReader{request: r, deadline: func() time.Time { return time.Now().Add(s.config.ClientTimeout) }, limit: limit, tooLarge: tooLarge}
	}}, func(sum []byte) error { return checkDigest(r, sum) })
	if err != nil {
		return err
	}
	return r.Status(http.StatusCreated).JSON(upload)
}

// storeUpload stores a file within the caller's quota, unless checkSum refuses its SHA-256.
func (s *Server) storeUpload(r *request, file incoming, checkSum func([]byte) error) (*rest.Upload, error) {
	limits := &s.config
	tooLarge, overQuota := errFileTooLarge.with(limits.MaxFileBytes), errUploadQuota.with(limits.MaxUploads, limits.MaxUploadedBytes)
	release, err := s.takeStream(r)
	if err != nil {
		return nil, err
	}
	defer release()

	reserving, cancel := context.WithTimeout(r.noDeadline, requestTimeout)
	defer cancel()
	reservation := store.Reservation{
		ID: newID(), Name: file.name, By: r.actor(),
		LeastBytes: file.length, MostBytes: file.length, QuotaFiles: limits.MaxUploads, QuotaBytes: limits.MaxUploadedBytes,
	}
	if file.length < 0 {
		reservation.LeastBytes, reservation.MostBytes = 1, limits.MaxFileBytes
	}
	room, err := s.store.ReserveUpload(reserving, reservation)
	if errors.Is(err, store.ErrQuota) {
		return nil, overQuota
	}
	if err != nil {
		return nil, err
	}
	if room < limits.MaxFileBytes {
		tooLarge = overQuota
	}
	digest := sha256.New()
	size, err := s.files.Put(r.noDeadline, store.UploadKey(reservation.ID), io.TeeReader(file.open(room, tooLarge), digest), file.length)
	sum := digest.Sum(nil)

	ctx, cancel := context.WithTimeout(r.noDeadline, requestTimeout)
	defer cancel()
	if err = cmp.Or(err, checkSum(sum)); err == nil {
		err = s.store.CompleteUpload(ctx, reservation.ID, size, hex.EncodeToString(sum))
	}
	if err != nil {
		if err := s.store.DeleteUpload(ctx, reservation.ID, s.files); err != nil {
			s.logError(r, "a failed upload is left for retention to remove", err)
		}
		return nil, err
	}
	return &rest.Upload{ID: reservation.ID, Name: reservation.Name, Size: size, SHA256: hex.EncodeToString(sum)}, nil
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
