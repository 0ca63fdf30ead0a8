package blob

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// maxPart keeps a part within a file name's 255 bytes, and a key of seven
// parts within S3's 1,024.
const maxPart = 128

// Key joins parts with slashes, escaping each so that different parts never
// give the same key, and none can traverse to another folder. Letters, digits, "-", "_"
// and inner dots stay as they are. The empty part is written "_".
func Key(parts ...string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = escape(part)
	}
	return strings.Join(escaped, "/")
}

func escape(part string) string {
	switch part {
	case "":
		return "_"
	case "_":
		return "%5F"
	}
	var out []byte
	for i, c := range []byte(part) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '.' && i > 0 {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	if len(out) > maxPart {
		// "~" is escaped everywhere else, so this cannot collide with another part.
		return fmt.Sprintf("%s~%x", out[:maxPart-1-2*sha256.Size], sha256.Sum256([]byte(part)))
	}
	return string(out)
}

// checkKey refuses a key that points outside the store, or into the folder's
// own staging area.
func checkKey(key string) error {
	unsafe := func(part string) bool { return part == "" || part[0] == '.' || strings.ContainsAny(part, "\\\x00") }
	if slices.ContainsFunc(strings.Split(key, "/"), unsafe) {
		return fmt.Errorf("object key %q was not made by blob.Key", key)
	}
	return nil
}
