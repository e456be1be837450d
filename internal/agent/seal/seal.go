// Package seal readies text that may hold secrets for the store. Such a text is stored masked, with
// the original encrypted behind it. Whoever has the key gets the original back, and anyone else,
// such as a nod that restores a backup under other settings, still gets the masked text.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"nod/internal/secrets"
)

// mark stands between a masked text and its encrypted original.
const mark = "\x00sealed:"

const keyBytes = 32

// Sealer is safe for concurrent use.
type Sealer struct {
	masker *secrets.Masker
	keys   []cipher.AEAD
}

// New returns a sealer that seals under the first of some long random secrets, and opens under any.
func New(scanner *secrets.Scanner, keySecrets ...string) (*Sealer, error) {
	if len(keySecrets) == 0 {
		return nil, errors.New("there is no key to seal the conversations with")
	}
	s := &Sealer{}
	for _, secret := range keySecrets {
		derived, err := hkdf.Key(sha256.New, []byte(secret), nil, "nod conversation", 2*keyBytes)
		if err != nil {
			return nil, fmt.Errorf("derive the conversations' key: %w", err)
		}
		block, _ := aes.NewCipher(derived[:keyBytes]) // It fails only on a key of another size.
		key, _ := cipher.NewGCMWithRandomNonce(block) // It fails only on another cipher.
		if s.keys = append(s.keys, key); s.masker == nil {
			s.masker = scanner.Keyed(derived[keyBytes:])
		}
	}
	return s, nil
}

// A secret goes unnoticed behind an escape, as in a quoted text or a result in JSON.
var unescaper = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`)

// Text returns the stored form of a text, which is the text itself if it holds no secret.
func (s *Sealer) Text(plain string) string {
	masked := s.masker.Mask(plain)
	if unescaped := unescaper.Replace(masked); unescaped != masked {
		if again := s.masker.Mask(unescaped); again != unescaped {
			masked = again
		}
	}
	return s.behind(masked, plain)
}

// JSON is Text for a document, which stays valid when it is masked.
func (s *Sealer) JSON(plain string) string {
	if masked, found := s.masker.MaskJSON([]byte(plain)); found {
		return s.behind(string(masked), plain)
	}
	return s.behind(plain, plain)
}

// Whole is Text for what is of no use once it is masked. Without the key it opens as nothing.
func (s *Sealer) Whole(plain string) string { return s.behind("", plain) }

func (s *Sealer) behind(masked, plain string) string {
	if masked == plain && !strings.Contains(plain, mark) {
		return plain
	}
	return masked + mark + base64.RawStdEncoding.EncodeToString(s.keys[0].Seal(nil, nil, []byte(plain), nil))
}

// Open returns the original of a stored text or, if no key fits, the masked one.
func (s *Sealer) Open(stored string) string {
	at := strings.LastIndex(stored, mark)
	if at < 0 {
		return stored
	}
	sealed, _ := base64.RawStdEncoding.DecodeString(stored[at+len(mark):]) // If it is damaged, no key fits.
	for _, key := range s.keys {
		if plain, err := key.Open(nil, nil, sealed, nil); err == nil {
			return string(plain)
		}
	}
	return stored[:at]
}
