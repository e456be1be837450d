package secrets

import (
	"strings"
	"sync"
	"unicode"
)

// topic is what some words speak of.
type topic int

const (
	noTopic topic = iota
	ofAccess
	ofKeys
	ofPasswords
)

var topicWords = [...]string{
	ofAccess: `login logins logon log sign signin auth authenticate authentication user username account admin root sudo
		ssh sftp ftp smtp vpn rdp wifi community encrypt encrypted decrypt usuario usuário utilisateur identifiant
		benutzer benutzername логин`,
	ofKeys:      "key apikey token secret bearer pass pwd pin hmac totp otp seed clé chave chiave schlüssel ключ токен",
	ofPasswords: passwordNouns + " sandinya passwordnya parolası parolasi psk creds credentials unlock",
}

var topicByWord = sync.OnceValue(func() map[string]topic {
	byWord := map[string]topic{}
	for t, list := range topicWords {
		for word := range strings.FieldsSeq(list) {
			byWord[word] = topic(t)
		}
	}
	return byWord
})

// unspacedNouns mean "password" in scripts that need no blank between words.
var unspacedNouns = strings.Fields("密钥 密码 密碼 口令 パスワード 비밀번호 비번 암호 รหัสผ่าน पासवर्ड")

// passwordSigns tell of a password, and are no single word.
var passwordSigns = append([]string{"p/w", "pre-shared", "protected with", "locked with"}, unspacedNouns...)

// topicOf returns the most telling topic that a text names.
func topicOf(text string) (most topic) {
	for _, sign := range passwordSigns {
		if strings.Contains(text, sign) {
			return ofPasswords
		}
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		most = max(most, topicByWord()[word])
	}
	return most
}
