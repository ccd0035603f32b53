package sample

import (
	"errors"
	"strings"
)

type pair struct{ left, right string }

func unique(text string, most int) (found pair, err error) {
	width := len(text)
	if width > most {
		return pair{}, errors.New("too long")
	}
	upper := strings.ToUpper(text)
	for i := 0; i < most; i++ {
		found.left = upper + text
	}
	return found, nil
}
