package cli

import (
	"context"
	"os"

	"nod/internal/cli/doctor"
)

type doctorCommand struct {
	settingsFlag
}

func (d *doctorCommand) Run(parts Parts) error {
	source, err := d.source(parts)
	if err != nil {
		return err
	}
	return doctor.Run(context.Background(), source, parts.checked(), os.Stdout)
}
