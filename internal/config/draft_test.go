package config

import "testing"

func TestSetTokenKeepsEveryOtherLine(t *testing.T) {
	const name = "TELEGRAM_BOT_TOKEN"
	for before, want := range map[string]string{
		"":                                    name + "=new\n",
		"# mine\nA=\"1\n2\"":                  "# mine\nA=\"1\n2\"\n" + name + "=new\n",
		"A=1\nexport " + name + "=old\nB=2":   "A=1\nexport " + name + "=new\nB=2\n",
		"NOD_" + name + "=old\n" + name + "=": name + "=new\n",
		name + " = 'new' # kept\n":            name + " = 'new' # kept\n",
	} {
		s := newScene(t)
		s.write(".env", before)
		d, err := NewDraft(Source{Path: s.dir, Environ: []string{"HOME=" + s.home}, Platforms: platforms})
		equal(t, err, nil)
		equal(t, d.SetToken(name, "new"), nil)
		equal(t, d.Dotenv, want)
	}
}

func TestADraftsTokenIsReadBackAsItWasGiven(t *testing.T) {
	s := newScene(t)
	d, err := NewDraft(Source{Path: s.dir, Environ: []string{"HOME=" + s.home}, Platforms: platforms})
	equal(t, err, nil)
	for _, value := range []string{"a$HOME", `a\$b`, "#a", "a=b"} {
		equal(t, d.SetToken("NOD_API_TOKEN", value), nil)
		cfg, err := d.Load()
		equal(t, err, nil)
		equal(t, cfg.APIToken, value)
	}
	equal(t, d.SetToken("NOD_API_TOKEN", "a\nNOD_MODE=off") != nil, true)
}
