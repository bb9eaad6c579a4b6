package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const packageScheme, fileScheme = "package://", "file://"

// Locate returns the file that a path names. package://NAME/a.xml is in the share directory of a
// package on AMENT_PREFIX_PATH, and file:///a.xml is /a.xml. Any other path is returned as it is.
func Locate(path string) (string, error) {
	rest, inPackage := strings.CutPrefix(path, packageScheme)
	if !inPackage {
		return strings.TrimPrefix(path, fileScheme), nil
	}
	name, inside, _ := strings.Cut(rest, "/")
	prefixes := filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH"))
	var known []string
	for _, prefix := range prefixes {
		share := filepath.Join(prefix, "share", name)
		if _, err := os.Stat(share); err == nil && name != "" {
			return filepath.Join(share, inside), nil
		}
		packages, _ := os.ReadDir(filepath.Join(prefix, "share")) // only for the suggestion
		for _, entry := range packages {
			known = append(known, entry.Name())
		}
	}
	hint := Suggest(name, known)
	if hint == "" {
		hint = "; source the workspace that has it"
	}
	return "", fmt.Errorf("the package %q is not on AMENT_PREFIX_PATH%s", name, hint)
}

// Beside returns a path that one file gives for another, as seen from the working directory.
func Beside(file, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, packageScheme) || strings.HasPrefix(path, fileScheme) {
		return path
	}
	if located, err := Locate(file); err == nil {
		file = located
	}
	return filepath.Join(filepath.Dir(file), path)
}

// YAMLFiles returns paths with each directory replaced by the YAML files in it, in order of name.
// Any other path stays, for ReadFile to read or report.
func YAMLFiles(paths []string) (files []string, err error) {
	var errs Errors
	for _, path := range paths {
		dir, _ := Locate(path)
		entries, err := os.ReadDir(dir)
		if err != nil {
			files = append(files, path)
			continue
		}
		before := len(files)
		for _, entry := range entries {
			extension := strings.ToLower(filepath.Ext(entry.Name()))
			if (extension == ".yaml" || extension == ".yml") && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
		if len(files) == before {
			errs.Addf(Pos{File: path}, "the directory has no .yaml file")
		}
	}
	return files, errs.Err()
}
