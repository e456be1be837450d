package session

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

const (
	digestBytes   = 18
	digestChars   = digestBytes * 4 / 3
	standInPrefix = "masked-id:"
)

// HashID is a fixed-length name for an id, short enough for a button to carry. An id and its
// stand-in have the same.
func HashID(id string) string {
	if IsStandIn(id) {
		return id[len(standInPrefix):]
	}
	sum := sha256.Sum256([]byte(id))
	return base64.RawURLEncoding.EncodeToString(sum[:digestBytes])
}

// IsStandIn reports whether id is what StoredID gives for one that holds a secret.
func IsStandIn(id string) bool {
	return strings.HasPrefix(id, standInPrefix) && len(id) == len(standInPrefix)+digestChars
}

// StoredID is the id of a session, a call or a question as nod keeps and shows it. One that holds
// a secret gets a stand-in, which finds the same thing.
func StoredID(id string, mask func(string) string) string {
	if mask(id) == id {
		return id
	}
	return standInPrefix + HashID(id)
}

func sameID(a, b string) bool {
	return a == b || (IsStandIn(a) != IsStandIn(b) && HashID(a) == HashID(b))
}
