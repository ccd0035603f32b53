// Package docs has no tests, which is normal.
package docs
