package action

import (
	"regexp"
	"slices"
	"strings"

	"nod/internal/lazy"
)

// What files of credentials typically hold. A search for the start of any of it would print a secret.
var (
	typicalVariables = strings.Fields(`ANTHROPIC_API_KEY AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AZURE_CLIENT_SECRET
		CLERK_SECRET_KEY CLOUDFLARE_API_TOKEN CLOUDINARY_API_SECRET DATABASE_URL DB_PASSWORD DEEPSEEK_API_KEY DISCORD_TOKEN
		FIREBASE_PRIVATE_KEY GEMINI_API_KEY GITHUB_TOKEN GOOGLE_API_KEY GOOGLE_CLIENT_SECRET GROQ_API_KEY HF_TOKEN JWT_SECRET
		MAILGUN_API_KEY MAIL_PASSWORD MONGODB_URI MONGO_URI MYSQL_ROOT_PASSWORD NEXTAUTH_SECRET NPM_TOKEN OPENAI_API_KEY
		OPENROUTER_API_KEY PAYPAL_CLIENT_SECRET PINECONE_API_KEY POSTGRES_PASSWORD RABBITMQ_PASSWORD REDIS_PASSWORD
		RESEND_API_KEY SENDGRID_API_KEY SENTRY_AUTH_TOKEN SLACK_BOT_TOKEN SMTP_PASSWORD STRIPE_SECRET_KEY
		STRIPE_WEBHOOK_SECRET SUPABASE_SERVICE_ROLE_KEY TELEGRAM_BOT_TOKEN TWILIO_AUTH_TOKEN`)
	typicalKeyStarts = strings.Fields(`sk_live_ sk_test_ rk_live_ sk- whsec_ ghp_ gho_ ghs_ github_pat_ glpat- xoxb-
		xoxp- xapp- AKIA AIzaSy eyJhbGci gsk_`)
	typicalSchemes = strings.Fields("postgres postgresql mysql redis rediss mongodb mongodb+srv amqp amqps smtp")

	telltale = lazy.Regexp(`(?:amqps?|mongodb|mysql|postgres(?:ql)?|rediss?|smtp|srv):\\?/|mongodb\W+srv|--BEGIN|` +
		`BEGIN.{1,3}(?:RSA|OPENSSH|EC|DSA|PGP|ENCRYPTED|PRIVATE)\b`)
	firstWord = lazy.Regexp(`[\w-]+`)
)

// minTellingBytes is how much of a secret's start a search must spell to be aimed at it.
const minTellingBytes = 3

// findsTypicalSecret takes a pattern, and the same without what is not spelled out.
func (s search) findsTypicalSecret(pattern, text string) bool {
	word := firstWord().FindString(text)
	anyCase := s.ignoresCase && !s.inSource
	startsKey := func(start string) bool {
		shared := min(len(word), len(start))
		isAlike := word[:shared] == start[:shared] || anyCase && strings.EqualFold(word[:shared], start[:shared])
		isMereWord := strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" && strings.Trim(start, "_-") != word
		return isAlike && (!isMereWord || strings.HasPrefix(word, "xox") || word == "akia")
	}
	startsVariable := func(name string) bool {
		start := word
		if anyCase {
			start = strings.ToUpper(word)
		}
		if !strings.Contains(start, "_") { // POST is not meant for POSTGRES, and in source code AWS is no variable.
			return !s.inSource && strings.HasPrefix(name, start+"_")
		}
		return strings.HasPrefix(name, start)
	}
	isTelling := len(word) >= minTellingBytes && !phrase().MatchString(text) &&
		(slices.ContainsFunc(typicalKeyStarts, startsKey) || slices.ContainsFunc(typicalVariables, startsVariable))
	return isTelling || telltale().MatchString(text) || findsLoginInURL(pattern)
}

func findsLoginInURL(pattern string) bool {
	if !strings.Contains(pattern, ":/") && !strings.Contains(pattern, `:\/`) {
		return false
	}
	pattern = strings.NewReplacer("(", "", ")", "").Replace(openCount().ReplaceAllString(pattern, "+"))
	compiled, err := regexp.Compile(strings.ReplaceAll(pattern, "{", `\{`))
	return err == nil && slices.ContainsFunc(typicalSchemes, func(scheme string) bool {
		return compiled.MatchString("QZ_J=" + scheme + "://qz:j7@zq")
	})
}
