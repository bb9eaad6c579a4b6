package scenario

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/btexec/btexec/pkg/source"
)

// Find returns the given files, and the YAML files at any depth in the given directories.
func Find(paths ...string) (files []string, err error) {
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		before := len(files)
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
			if ext := filepath.Ext(path); err == nil && !d.IsDir() && (ext == ".yaml" || ext == ".yml") {
				files = append(files, filepath.Join(root, path))
			}
			return err
		})
		if err != nil {
			return nil, source.Pos{File: root}.Errorf("%v", err)
		}
		if len(files) == before {
			return nil, source.Pos{File: root}.Errorf("the directory has no .yaml file")
		}
	}
	return files, nil
}
